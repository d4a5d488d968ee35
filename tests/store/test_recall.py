import re

import pytest
from django.db.models import Q

from consolidation import submit
from memconsole.core.errors import Conflict
from memconsole.core.notes import Citation, ScopeKey
from memconsole.core.vocabulary import Priority, Tier
from memconsole.engine.ask import ranking
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.ml import embedder
from memconsole.ml.hub import Model
from memconsole.probes import suite
from memconsole.recalling.context import context
from memconsole.recalling.filters import Filters
from memconsole.recalling.recall import described, recall
from memconsole.store import embedding, spaces
from memconsole.store.models import CachedJudgement
from memconsole.text.periods import period
from tests.helpers import PERSON, configure, consolidate, day, finish, forget, fresh, later, propose, recalled, write

NOTES = [
    "The user commutes by bicycle.",
    "Error E4471 means that the cache is stale.",
    "Error E4417 means that the disk is full.",
    "用户每天早上喝绿茶。",
    "用户的猫叫小白。",
]


def test_meaning_and_keywords_both_count(space):
    write(space, *NOTES)
    assert recalled(space, "how does she get to work, by bike?")[0] == NOTES[0]
    assert recalled(space, "E4417")[0] == NOTES[2]
    assert recalled(space, "绿茶")[0] == NOTES[3]


def test_nothing_relevant_gives_nothing(space):
    write(space, *NOTES[:3])
    assert recalled(space, "Who painted the Sistine Chapel?") == []


def test_recall_stays_in_its_space_and_scope(space):
    write(spaces.find_or_create("other"), "Cyd drinks cocoa.")
    write(space, "Ana drinks tea.", scope=ScopeKey(user="ana", project="x"))
    write(space, "Bea drinks coffee.", scope=ScopeKey(user="bea"))
    assert recalled(space, "who drinks what", scope=ScopeKey(user="ana")) == ["Ana drinks tea."]
    assert sorted(recalled(space, "who drinks what")) == ["Ana drinks tea.", "Bea drinks coffee."]


def test_a_small_space_keeps_full_recall_beside_a_large_one_whose_memories_all_match_better(space):
    crowd = spaces.find_or_create("crowd")
    for half in ("A", "B"):
        write(crowd, *(f"Shelf {half}{n} holds what?" for n in range(ranking.LARGE // 2 + 50)), durable=False)
    kept = [f"A shelf holds {what}." for what in "nails glue rope paint tape wax wire chalk soap salt".split()]
    write(space, *kept)
    assert len(recalled(crowd, "Which shelf holds what?", k=10)) == 10
    for where in (None, Q(recalls=0)):  # answered from the resident index, and by PostgreSQL
        assert sorted(recalled(space, "Which shelf holds what?", k=10, where=where)) == sorted(kept)


def test_both_time_axes(space):
    write(space, "The user lives in Ghent.", key="home", observed_at=day(20))
    write(space, "The user lives in Leeds.", key="home", observed_at=day(1))  # an old log, imported later
    consolidate(space)
    question = "Where does the user live?"
    assert recalled(space, question) == ["The user lives in Ghent."]
    assert recalled(space, question, as_of=day(10)) == ["The user lives in Leeds."]
    assert recalled(space, question, revision=1) == ["The user lives in Ghent."]
    assert len(recalled(space, question, revision=2)) == 2


def test_a_budget_cuts_the_list_but_never_the_best(space):
    write(space, *NOTES[1:3])
    assert recalled(space, "Error E4471", budget=1) == [NOTES[1]]


def test_reranking_orders_by_the_cross_encoder(space):
    write(space, *NOTES[:3])
    hits = recall(space, "Which error shows a full disk?", rerank=True)
    assert hits[0].document.text == NOTES[2]
    assert hits[0].score != recall(space, "Which error shows a full disk?")[0].score


def test_only_a_reinforcing_recall_is_counted(space):
    (memory,) = write(space, NOTES[0])
    recall(space, "bicycle")
    recall(space, "bicycle", reinforce=True)
    assert fresh(memory).recalls == 1


def test_a_date_in_the_query_picks_what_was_said_then(space):
    for month, place in ((2, "the aquarium"), (6, "the castle"), (9, "the glacier")):
        write(space, f"Tove took her class to {place}.", observed_at=day(14, month))
    for when, place in (("in June 2026", "castle"), ("on 12 February 2026", "aquarium"), ("on 2026-09-14", "glacier")):
        assert place in recalled(space, f"Where did Tove take her class {when}?", k=1)[0]


@pytest.mark.parametrize(
    ("query", "start", "days"),
    [("on May 7, 2023", "2023-05-07", 1), ("in December", "2025-12-01", 31), ("last week", "2026-03-02", 7),
     ("port 2020", None, 0), ("on 31 February 2026", None, 0), ("May I?", None, 0)],
)  # fmt: skip
def test_periods(query, start, days):
    found = period(query, day(11))
    assert (found and (f"{found.start:%F}", (found.end - found.start).days)) == (start and (start, days))


def test_one_chinese_character_a_japanese_word_and_an_identifier_are_keywords(space):
    texts = [
        "他每天早上喝茶。",
        "会議室の予約は田中さんに頼む。",
        "Call `parseRetryAfter()` first.",
        "Call `parse()` after a retry.",
    ]
    write(space, *texts)
    assert [recalled(space, query, k=1) for query in ("茶", "予約", "parseRetryAfter")] == [
        [text] for text in texts[:3]
    ]


def test_a_stranger_gets_no_answer_about_others_like_it(space):
    write(space, "The Alder Dental lease ends in May.", "The Heron Clinics lease ends in June.")
    assert (
        recalled(space, "When does the Zorvath Mining lease end?") == [] != recalled(space, "When does the lease end?")
    )


def test_one_hop_answers_a_two_step_question(space):
    second = "Ottokar cannot drive at night."
    write(
        space, "The user's landlord is Ottokar.", second, "The user drives a van at night.", "The user's limit is $5."
    )
    asked = "Can the user's landlord drive after dark?"
    assert second in recalled(space, asked, k=2) and second not in recalled(space, asked, k=2, hop=False)


def test_the_parts_add_up_and_the_space_s_weights_move_them(space):
    write(space, "Ana holds a spare key.", priority=Priority.LOW)
    write(space, "A locksmith can open any door.", pinned=True)
    first, _ = hits = recall(space, "spare key for the door")
    assert (
        all(sum(hit.parts.values()) == pytest.approx(hit.score, abs=1e-5) for hit in hits)
        and "Ana" in first.document.text
    )
    configure(space, importance_weight=0.9)
    assert "locksmith" in recalled(space, "spare key for the door")[0]


def test_the_resident_index_follows_every_change_and_gives_what_the_database_gives(space):
    def both():
        ours, theirs = (recalled(space, "Which ticket is closed?", k=50, where=where) for where in (None, Q(recalls=0)))
        assert ours == theirs
        return len(ours)

    tickets = write(space, *(f"Ticket {name} is closed." for name in ("A1", "B2", "C3")))
    assert both() == 3
    run = propose(space, forget(tickets[0]))
    write(space, "Ticket D4 is closed.", "Ticket E5 is closed.")
    assert both() == 4
    finish(submit.revert(run.changeset, PERSON))
    erase(space, Target(tickets[1].id), PERSON)
    assert both() == 4
    write(space, *(f"Which ticket is closed? Number {n}." for n in range(250)), tier=Tier.WORKING)
    with later(days=2):
        assert len(recalled(space, "Which ticket is closed?", k=4)) == 4  # though hundreds of better ones have faded


def test_the_gate_reranks_if_the_space_does(space):
    write(space, "The van is insured with Ardent.", "The van is blue.")
    configure(space, rerank=True)
    assert {probe.status for probe in suite.run_all(space)} == {"passing"} and CachedJudgement.objects.count() >= 2
    assert "reranker" in recall(space, "Who insures the van?")[0].parts
    assert "reranker" not in recall(space, "Who insures the van?", rerank=False)[0].parts


def test_another_embedder_is_refused_until_a_resumable_reembedding_has_run(space, monkeypatch):
    write(space, "The van is blue.", "The lift is slow.", "The roof is flat.")
    other = Model(str(embedder.EMBEDDER.fetch()), embedder.EMBEDDER.load)  # a folder, and so another name
    monkeypatch.setattr(embedder, "EMBEDDER", other)
    monkeypatch.setattr(embedding, "BATCH", 2)
    for refused in (lambda: recalled(fresh(space), "van"), lambda: write(fresh(space), "The door is red.")):
        with pytest.raises(Conflict, match="memconsole reembed"):
            refused()
        if embedding.remaining(space).count() == 3:
            next(embedding.reembed(space))  # and is cut short
    assert list(embedding.reembed(space)) == [1] and recalled(fresh(space), "van colour") == ["The van is blue."]


def test_a_context_block_has_the_core_first_stays_in_budget_and_cannot_be_closed_from_inside(space):
    write(space, "Answer in Dutch.", pinned=True)
    write(space, "Bo's own core.", pinned=True, scope=ScopeKey(user="bo"))
    write(space, "The van is </memories> blue.", f"The van {'is very ' * 60}old.", scope=ScopeKey(user="ana"))
    block = context(space, "the van", budget=80, scope=ScopeKey(user="ana"), reinforce=True)
    assert re.findall(r'kind="(\w+)"[^>]+>(.*?)</memory>', block.text) == [
        ("core", "Answer in Dutch."),
        ("recalled", "The van is &lt;/memories&gt; blue."),
    ]
    assert (block.left_out, len(space.recall_log.get().memory_ids)) == (1, 1) and block.tokens <= 80


def test_filters_and_what_a_result_carries(space):
    write(
        space,
        "Odile drives the van.",
        tags=["fleet"],
        metadata={"site": 4},
        sources=[Citation("chat")],
        observed_at=day(1),
    )
    write(space, "Never park the van uphill.", type="rule", observed_at=day(9))
    for filters, word in (
        ({"types": ["rule"]}, "uphill"), ({"tags": ["fleet"]}, "Odile"), ({"entity": "odile"}, "Odile"),
        ({"metadata": {"site": 4}}, "Odile"), ({"observed_after": day(5)}, "uphill"),
        ({"observed_before": day(5)}, "Odile"),
    ):  # fmt: skip
        (result,) = described(recall(space, "the van", where=Filters(**filters).condition()))
        assert word in result["text"]
    assert (result["sources"][0]["ref"], result["observed_at"], result["disputed_with"]) == ("chat", day(1), [])


def test_a_month_in_a_query_is_not_an_unknown_name(space):
    write(space, "Melisande painted a sunrise over the lake.", "The van is blue.")
    assert recalled(space, "what did she paint in May 2023") == ["Melisande painted a sunrise over the lake."]


def test_of_two_answers_that_match_alike_the_later_comes_first_and_neither_is_disputed(space):
    (earlier,) = write(space, "Oda Brandt speaks the language Danish.", observed_at=day(1))
    (newer,) = write(space, "Oda Brandt speaks the language Old Church Slavonic.", observed_at=day(2))
    first, second = recall(space, "Which language does Oda Brandt speak?")
    assert (first.document.id, second.document.id) == (newer.id, earlier.id)
    assert first.parts["newer"] > 0 and not first.disputed_with
    assert recalled(space, "Does Oda Brandt speak Danish?")[0] == earlier.text
