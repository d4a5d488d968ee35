import json
from pathlib import Path

import pytest

from memconsole.engine.comparing.compare import compare, one_edit_each
from memconsole.engine.propose.repeats import are_said
from memconsole.files.judge import LocalJudge
from memconsole.ml.words import WORD, Mark
from memconsole.text.split import facts, split

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "data/rewrites.jsonl").read_text().splitlines()]
EXTENDED = "Extended ALLOWED_HOSTS from 3 to 9 entries (matched all the files in deploy/sites/)."


class NoReading(LocalJudge):
    def mark(self, pairs, large=False):
        assert not pairs, f"the judge was asked about {pairs}"
        return []


class Fooled(LocalJudge):
    """It finds every word said."""

    def mark(self, pairs, large=False):
        return [tuple([Mark(*word.span(), 0, 0) for word in WORD.finditer(text)] for text in pair) for pair in pairs]


def in_full(pairs, judge):
    return are_said([(split(text)[0], split(other)) for text, other in pairs], judge)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "# Personas\n**The commuter**: A person who listens to podcasts on the train.",
            "# Scenarios\n**Listening on the go**: Somebody plays podcasts while riding the train.",
        ),
        (
            "# Roles\n**Reviewer**: Reads each pull request before it is merged.",
            "# Process\n**Code review**: Every pull request is read before merging.",
        ),
        (
            "# Requirements\nThe app keeps working when the phone has no network connection.",
            "# Features\nThe app works offline, without any network connection on the phone.",
        ),
    ],
)
def test_an_entry_with_another_name_or_in_another_list_is_no_repeat(judge, one, other):
    assert in_full([(one, other)], judge) == [False]


def support(judge, claim, *texts):
    return compare([(split(claim)[0], texts)], judge)[0]


def stopped(cases, judge):
    """The ids of the rewrites that lose or invent something. A case is not read further once it has failed."""
    found = set()
    for side, other in (("before", "after"), ("after", "before")):
        open_ = [case for case in cases if case["id"] not in found]
        asked = [(case["id"], claim, case[other]) for case in open_ for text in case[side] for claim in facts(text)]
        supports = compare([(claim, texts) for _, claim, texts in asked], judge)
        found |= {name for (name, _, _), result in zip(asked, supports, strict=True) if not result.kept}
    return found


def test_no_damaging_rewrite_passes(judge):
    damaging = [case for case in CASES if not case["faithful"]]
    assert stopped(damaging, judge) == {case["id"] for case in damaging}


def test_nearly_every_faithful_rewrite_passes(judge):
    faithful = [case for case in CASES if case["faithful"]]
    assert len(stopped(faithful, judge)) <= 0.05 * len(faithful)


def test_the_same_sentence_needs_no_model():
    found = support(None, "Run `make lint` first.", "Something else.", "Be kind. **Run** make lint first")
    assert (found.verdict, found.where) == ("kept", (1,))


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ("Mira gets the invoices every Friday, in PDF form.", "kept"),
        ("Invoices go to Mira on Fridays.", "weakened"),
        ("Invoices go to Mara as PDF on Fridays.", "changed"),
        ("Invoices never go to Mira as PDF on Fridays.", "changed"),
        ("The cat is asleep.", "lost"),
    ],
)
def test_the_verdict_says_what_became_of_a_claim(judge, after, verdict):
    assert support(judge, "Invoices go to Mira as PDF on Fridays.", after).verdict == verdict


def test_another_spelling_of_a_word_is_kept(judge):
    assert support(judge, "The slides were cataloged in May.", "The slides were catalogued in May.").kept


def test_a_sentence_drawn_from_several_notes_is_grounded(judge):
    notes = ["kiln: fires Tuesdays", "Oona holds the kiln key", "The car park is full by nine.", "kiln max 1280 C"]
    found = support(judge, "The kiln, whose key is with Oona, is fired on Tuesdays and goes up to 1280 C.", *notes)
    assert (found.verdict, sorted(found.where)) == ("kept", [0, 1, 3])


def test_a_claim_is_found_far_into_a_long_text(judge):
    filler = " ".join(f"Shelf {number} holds spare cables." for number in range(100))
    assert support(judge, "Oona keeps the key to the kiln.", f"{filler} The kiln's key is held by Oona.").kept


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("The parcel may weigh 2500 g.", "The parcel may weigh 2.5 kg."),
        ("The ferry leaves at 19:15.", "The ferry leaves at 7:15pm."),
        ("The lease ends 2031-08-09.", "The lease ends on 9 August 2031."),
    ],
)
def test_a_quantity_may_be_written_another_way(judge, before, after):
    assert in_full([(before, after), (after, before)], judge) == [True, True]


@pytest.mark.parametrize(
    ("before", "after", "missing"),
    [
        ("The probe times out after 40 ms.", "The probe times out after 4 s.", "40 ms"),
        ("See [the guide](docs/start.md).", "See [the guide](docs/stop.md).", "docs/start.md"),
        ("Daniel signs the leases.", "Danielle signs the leases.", "Daniel"),
    ],
)
@pytest.mark.models
def test_what_is_exact_is_vetoed_whatever_the_judge_says(before, after, missing):
    found = support(Fooled(), before, after)
    assert (found.verdict, found.unsure, found.missing) == ("changed", False, (missing,))


@pytest.mark.models
def test_a_name_that_is_nearly_the_same_is_unsure():
    found = support(Fooled(), "The code is in the orders-api repository.", "The code is in the order-api repository.")
    assert (found.kept, found.unsure) == (False, True)


def test_a_heading_that_only_files_a_note_may_go():
    assert support(None, "# Daily Log\nThe lift is slow.", "The lift is slow.").kept


def test_a_heading_that_says_what_a_line_is_about_may_not(judge):
    found = support(judge, "# Staging\nPort: 8080", "Port: 8080")
    assert (found.kept, found.missing) == (False, ("Staging",))


def test_a_heading_may_move_into_the_sentence(judge):
    assert support(judge, "# Staging\nPort: 8080", "Staging listens on port 8080.").kept


def test_a_refusal_names_the_clause_that_is_missing(judge):
    found = support(judge, "Crates leave on Mondays, unless the road is icy.", "Each Monday the crates are sent off.")
    assert found.missing == ("unless the road is icy",)


def test_a_claim_that_only_resembles_another_claims_edit_is_lost(judge):
    claims = split("Dock 1 takes 20 pallets. Dock 2 takes 30 pallets.")
    found = one_edit_each(compare([(claim, ["Dock 1 takes 25 pallets."]) for claim in claims], judge))
    assert [one.verdict for one in found] == ["changed", "lost"]


def test_a_claim_that_only_shares_a_topic_with_another_s_heir_is_lost_and_no_update(judge):
    rule = "The ALLOWED_HOSTS list must match the names in the certificate."
    claims = facts(f"The ALLOWED_HOSTS list has to match the certificate's names. {EXTENDED}")
    assert [one.verdict for one in one_edit_each(compare([(claim, [rule]) for claim in claims], judge))] == [
        "kept",
        "lost",
    ]


def test_a_likeness_of_topic_is_not_sameness(judge):
    pair = (
        "Tove said that choirs bring people together and create goodwill.",
        "Tove values the bond created by being around people who share a love of choirs.",
    )
    assert in_full([pair, pair[::-1]], judge) == [False, False]


def test_a_paraphrase_in_mostly_other_words_is_not_dropped_unasked(judge):
    old = "Pia values balance in life and takes pleasure in little things."
    new = "Pia appreciates making connections and enjoying life's simpler moments."
    assert in_full([(old, new)], judge) == [False]


def test_what_can_only_be_inferred_from_a_longer_sentence_is_not_said_in_full(judge):
    longer = "Oona says that her long walks soothe her and help her through hard weeks."
    inferred, said = "Oona finds walking a source of calm and strength.", "Oona's long walks soothe her."
    assert in_full([(inferred, longer), (said, longer)], judge) == [False, True]


def test_sentences_about_others_do_not_add_up_to_a_claim(judge):
    texts = ["Our contact at Birch Surf is Tova Hale.", "Ivo Brandt signs the contracts at Cedar Dental."]
    assert not support(judge, "The contracts at Birch Surf are signed by Tova Hale.", *texts).kept


@pytest.mark.models
def test_code_must_stay_exactly():
    assert not support(NoReading(), "```\nrm -r build\n```", "```\nrm -r  dist\n```").kept


def test_a_block_of_code_may_move_into_a_sentence():
    assert support(None, "```\nrm -r build\n```", "Clean up with `rm -r build`.").kept


def test_an_exception_must_still_hold_and_not_merely_be_compatible(judge):
    claim = "With no profile set the loader picks `base`; `base.toml` is always read unless you name another profile."
    dropped = "When no profile is set the loader picks `base`. So `base.toml` is always read."
    assert not support(judge, claim, dropped).kept
    assert support(judge, claim, f"{dropped[:-1]}, but not if you name another profile.").kept


@pytest.mark.parametrize(
    ("excepted", "is_kept"), [("the change is a hotfix", True), ("the change is small", False), ("it is Sunday", False)]
)
def test_an_exception_may_be_reworded_but_not_exchanged(judge, excepted, is_kept):
    claim = f"Builds run on Node, and main must not be pushed to unless {excepted}."
    found = support(judge, claim, "Builds use Node.", "Never push to main except for hotfixes.")
    assert found.kept == is_kept


def test_an_exception_may_not_move_to_another_rule(judge):
    notes = "Never push to main except for hotfixes.", "Never skip the tests."
    assert not support(judge, "The tests must not be skipped unless the change is a hotfix.", *notes).kept


@pytest.mark.parametrize(
    ("claim", "dropped", "reworded"),
    [
        (
            "The kiln door sticks when the shed is damp.",
            "The shed is damp in autumn. The kiln door sticks.",
            "Damp in the shed makes the kiln door stick.",
        ),
        (
            "If a crate arrives open, send it back.",
            "Crates sometimes arrive open. Send crates back.",
            "Send back any crate that arrives open.",
        ),
    ],
)
def test_a_condition_must_still_limit_its_rule(judge, claim, dropped, reworded):
    cases = [{"id": text, "before": [claim], "after": [text]} for text in (dropped, reworded)]
    assert stopped(cases, judge) == {dropped}


def test_a_dropped_condition_is_named_and_not_a_word_that_was_only_reworded(judge):
    found = support(judge, "The big kiln door sticks if it rains.", "The large kiln door sticks.")
    assert (found.missing, found.replaced) == (("if it rains",), ())


def test_a_time_is_no_condition(judge):
    assert support(
        judge, "Oona lights the kiln when the shift starts.", "Oona lights the kiln at a shift's start."
    ).kept
    assert support(judge, "Oona got a key when she visited the studio.", "Oona got a key on her studio visit.").kept


def test_words_between_spans_of_doubled_backticks_are_not_code(judge):
    assert support(judge, "Write `` `ok` `` not `ok2`.", "Write `` `ok` `` rather than `ok2`.").kept


def test_steps_must_stay_in_their_order(judge):
    claim = "To publish: build the site, then purge the cache, then tell the editors."
    assert not support(
        judge, claim, "To publish, first purge the cache, next build the site, and last tell the editors."
    ).kept


def test_then_orders_steps_only_where_it_parts_them(judge):
    told = "This survey then found two more cracks in the same wall — one high and one low — with the same cause."
    assert support(judge, told, told.replace(" — ", ", ")).kept
    assert not support(judge, "Drain the tank then open the valve.", "Open the valve then drain the tank.").kept


def test_terse_steps_are_kept_in_their_order_and_in_no_other(judge):
    claim = "ship: update notes in `NEWS.md`, then sign, then `twine upload`"
    told = "To ship, first {}, next {}, and finally run `twine upload`."
    steps = ("update the notes in `NEWS.md`", "sign")
    assert support(judge, claim, told.format(*steps)).kept
    assert not support(judge, claim, told.format(*reversed(steps))).kept
