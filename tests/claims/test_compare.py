import json
from pathlib import Path

import pytest

from memconsole.claims import updates
from memconsole.claims.compare import compare, equivalent
from memconsole.claims.split import Claim, split
from memconsole.ml.cross_encoders import entailment

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "data/rewrites.jsonl").read_text().splitlines()]


def no_judge(pairs):
    raise AssertionError(f"the judge was asked about {pairs}")


def support(claim, *texts, judge=entailment):
    return compare([(split(claim)[0], texts)], judge)[0]


def test_every_damaging_rewrite_is_stopped_and_most_faithful_ones_pass():
    asked = [
        (case["id"], claim, case[other])
        for case in CASES
        for side, other in (("before", "after"), ("after", "before"))
        for text in case[side]
        for claim in split(text)
    ]
    found = compare([(claim, texts) for _, claim, texts in asked], entailment)
    stopped = {name for (name, _, _), result in zip(asked, found, strict=True) if not result.kept}
    faithful = {case["id"] for case in CASES if case["faithful"]}
    assert {case["id"] for case in CASES} - faithful - stopped == set()
    assert len(faithful - stopped) >= 0.85 * len(faithful)


def test_the_same_sentence_needs_no_model():
    found = support("Run `make lint` first.", "Something else.", "Be kind. **Run** make lint first", judge=no_judge)
    assert (found.verdict, found.where) == ("kept", (1,))


@pytest.mark.parametrize(
    ("after", "verdict", "missing"),
    [
        ("Invoices go to Mira on Fridays.", "weakened", ("PDF",)),
        ("Invoices go to Mara as PDF on Fridays.", "changed", ("Mira",)),
        ("The cat is asleep.", "lost", ()),
    ],
)
def test_a_verdict_says_what_is_missing(after, verdict, missing):
    found = support("Invoices go to Mira as PDF on Fridays.", after, judge=no_judge)
    assert (found.verdict, found.missing) == (verdict, missing)


def test_a_likeness_of_topic_is_not_sameness():
    pair = (
        "Tove said that choirs bring people together and create goodwill.",
        "Tove values the bond created by being around people who share a love of choirs.",
    )
    assert equivalent([pair], entailment) == [False]


def test_sentences_about_others_do_not_add_up_to_a_claim():
    texts = ["Our contact at Birch Surf is Tova Hale.", "Ivo Brandt signs the contracts at Cedar Dental."]
    assert not support("The contracts at Birch Surf are signed by Tova Hale.", *texts).kept


def test_in_other_languages_only_the_same_sentence_counts():
    assert support("她喜欢绿茶。", "她喜欢绿茶。", judge=no_judge).kept
    assert not support("Marta vive en una casa grande.", "En una casa grande vive Marta.", judge=no_judge).kept


def test_code_must_stay_exactly():
    assert not support("```\nrm -r build\n```", "```\nrm -r  dist\n```", judge=no_judge).kept


def test_claims_carry_their_heading_list_parent_and_subject():
    text = "# Ops\nDr. Ruiz runs `a.b()` daily. She is on call.\n\n- **Backups**:\n  - Kept for a week"
    assert split(text) == (
        Claim("Dr. Ruiz runs `a.b()` daily.", "Ops"),
        Claim("She is on call.", "Ops › Dr. Ruiz"),
        Claim("Backups:", "Ops"),
        Claim("Kept for a week", "Ops › Backups"),
    )


def test_a_dot_in_a_command_or_a_name_ends_no_sentence():
    assert len(split("Run ls -l . Before that, build ASP.NET and `a. B` too.")) == 1


def test_an_update_takes_only_the_claim_that_it_is_about():
    old = "The office is in Graz. The office opens at 9. Parking is free."
    assert updates.remainder(old, "The office opens at 8.", entailment) == "The office is in Graz. Parking is free."
