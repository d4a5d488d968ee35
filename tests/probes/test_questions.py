import pytest

from memconsole.core.vocabulary import Priority
from memconsole.probes import from_queries, questions
from memconsole.remembering import probing
from memconsole.schemas.inputs import ProbeIn
from memconsole.text.split import Claim
from tests.helpers import AGENT, decide, items_in, recalled, write

FERRY = "Tickets are sold on board. The ferry leaves from Pier 4."


def ask(space, query, times):
    for _ in range(times):
        recalled(space, query, reinforce=True)
    space.refresh_from_db()


def test_a_query_that_keeps_finding_a_memory_is_proposed_once_for_the_sentence_that_it_wants(space):
    write(space, FERRY, "The bus pass expires in May.")
    ask(space, "Where does the ferry depart?", 3)
    ask(space, "bus pass", 2)
    (probe,) = from_queries.propose(space)
    assert (probe.question, probe.expected[0].text) == ("Where does the ferry depart?", "The ferry leaves from Pier 4.")
    (item,) = items_in(space, "new")
    decide(space, item, "reject")
    assert from_queries.propose(space) == []


def test_an_agent_is_handed_the_most_important_memory_that_lacks_a_question(space):
    (plain,) = write(space, FERRY)
    (pinned,) = write(space, "Billing is written in Kotlin.", pinned=True)
    (urgent,) = write(space, "The alarm code changes monthly.", priority=Priority.HIGH)
    assert [one["id"] for one in probing.without_questions(space, 5)["memories"]] == [pinned.id, urgent.id, plain.id]
    probing.add(space, ProbeIn(question="Which language is billing in?", answer="Kotlin", memory_id=pinned.id), AGENT)
    assert probing.without_questions(space, 1) == {"memories": [{"id": urgent.id, "text": urgent.text}], "total": 2}


@pytest.mark.parametrize(
    ("question", "fault"),
    [
        ("How often is the boiler looked at?", ""),
        ("When is it that the boiler is serviced by Varga?", "it copies the memory's wording"),
        ("Does Varga service the boiler in October?", "it gives its answer away"),
        ("What does this note say?", "it is no question that an agent would ask"),
    ],
)
def test_a_question_must_test_recall(question, fault):
    assert questions.fault(question, Claim("The boiler is serviced by Varga each October.")) == fault


@pytest.mark.parametrize(
    ("answer", "status"),
    [("14 days", "passing"), ("4", "failing"), ("Cork", "failing"), ("it is not 14 days", "failing")],
)
def test_the_expected_answer_must_be_in_what_supports_the_claim(space, answer, status):
    write(space, "Returns are taken for 14 days.", "Returns go to Cork.")
    asked = ProbeIn(question="How long are returns accepted?", answer=answer, claims=["Returns are taken for 14 days."])
    assert probing.add(space, asked, AGENT).status == status
