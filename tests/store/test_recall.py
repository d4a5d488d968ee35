from memconsole.actions.recall import recall
from memconsole.core.notes import ScopeKey
from memconsole.store import spaces
from tests.helpers import consolidate, day, fresh, recalled, write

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
