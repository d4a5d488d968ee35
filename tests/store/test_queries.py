"""Queries as agents really send them."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import Q

from memconsole.core.notes import ScopeKey
from memconsole.recalling.recall import recall
from memconsole.store import resident
from memconsole.store.models import IndexEntry
from memconsole.text import numbered
from tests.helpers import recalled, write

BOTH_INDEXES = pytest.mark.parametrize("where", [None, Q(type="fact")], ids=["resident", "postgres"])
LONG = (
    " ".join(f"Invoice batch {n} was checked and filed." for n in range(60))
    + " The fire extinguisher is under the stairs."
)


@pytest.mark.parametrize(("stored", "asked"), [("Søren", "Soren"), ("Zoe", "Zoë"), ("Łucja", "Lucja")])
def test_a_name_is_found_with_or_without_its_accents(space, stored, asked):
    write(space, f"{stored} waters the plants.", "Bram orders the milk.")
    assert recalled(space, f"Who is {asked}?") == [f"{stored} waters the plants."]


def test_a_question_in_a_long_prompt_is_answered_and_logged_alone(space):
    write(space, "Bram orders the milk.", "The lift is serviced in May.")
    trace = "  at com.example.Pool.take(Pool.java:88)\n" * 2_000
    (hit,) = recall(space, f"{trace}Who orders the milk?\n{trace}", k=1, reinforce=True)
    assert (hit.document.text, space.recall_log.get().query) == ("Bram orders the milk.", "Who orders the milk?")


@BOTH_INDEXES
def test_the_end_of_a_long_memory_is_found_by_meaning(space, where):
    write(space, LONG, *(f"Tap {n} in the yard is green." for n in range(3)))
    assert LONG in recalled(space, "Where is something to put out flames?", where=where)


def test_a_migration_gives_sentence_vectors_to_a_long_memory_that_has_none(space):
    write(space, LONG)
    IndexEntry.objects.update(sentences=None)
    question = "Where is something to put out flames?"
    assert recalled(space, question) == []
    import_module("memconsole.store.migrations.0016_one_shape").embed_sentences(apps, None)
    resident.drop(space)
    assert recalled(space, question) == [LONG]


def test_an_id_finds_its_memory_within_the_scope_that_is_asked(space):
    (wanted,) = write(space, "Bram orders the milk.", scope=ScopeKey(user="bram"))
    assert recalled(space, f"Show {str(wanted.id).upper()}") == ["Bram orders the milk."]
    assert recalled(space, str(wanted.id), scope=ScopeKey(user="ruta")) == []


def test_an_unknown_ticket_finds_no_other(space):
    write(space, "Ticket PAY-3310 was caused by a rounding error.", "Ticket APP-7781 was caused by a typo.")
    assert recalled(space, "What caused ticket PAY-7781?") == recalled(space, "PAY7781") == []
    for typed in ("What was PAY3310?", "status of pay3310"):
        assert recalled(space, typed) == ["Ticket PAY-3310 was caused by a rounding error."]
    assert recalled(space, "What caused ticket PAY-3310?") == ["Ticket PAY-3310 was caused by a rounding error."]


@pytest.mark.parametrize(
    ("query", "text", "is_another"),
    [
        ("Where is order 55120?", "Order 55210 went to Cork.", True),
        ("Where is order 55120?", "Order #55120 went to Cork.", False),
        ("What fixed #918?", "The fix for #981 was a retry.", True),
        ("Is INV20417 paid?", "INV20471 is paid.", True),
        ("Is the port 8080?", "It listens on port 9090.", False),
        ("Do we use SHA-256?", "We hash with SHA-512.", False),
        ("What happened in March 2024?", "We moved in March 2025.", False),
    ],
)
def test_another_number_is_another_thing_unless_it_is_a_value(query, text, is_another):
    is_about_another = numbered.others_than_in(query)
    assert bool(is_about_another and is_about_another(text)) == is_another


@BOTH_INDEXES
def test_include_wider_adds_the_scopes_that_leave_a_part_empty(space, where):
    scopes = {"tea": ScopeKey("ruta"), "cocoa": ScopeKey(), "milk": ScopeKey("sami"), "gin": ScopeKey("ruta", "", "b")}
    for drink, scope in scopes.items():
        write(space, f"The usual drink is {drink}.", scope=scope)
    options = {"scope": ScopeKey("ruta", "", "a"), "where": where}
    assert recalled(space, "usual drink", **options) == []
    wider = recalled(space, "usual drink", include_wider=True, **options)
    assert sorted(wider) == ["The usual drink is cocoa.", "The usual drink is tea."]


@pytest.mark.parametrize(
    "question",
    [
        "What do you recall about me?",
        "List all my memories",
        "What do you remember?",
        "tell me what you know about me",
        "Who is Ruta?",
    ],
)
def test_a_question_about_oneself_returns_what_matters_most_first(space, question):
    write(space, "Is allergic to wasps.", "Keeps bees.", scope=ScopeKey(user="ruta"))
    write(space, "Drives a tram.", scope=ScopeKey(user="sami"))
    assert recalled(space, question, scope=ScopeKey(user="ruta")) == ["Is allergic to wasps.", "Keeps bees."]


def test_a_question_about_one_side_of_oneself_is_an_ordinary_search(space):
    write(space, "Keeps bees.", "Drives a tram.")
    assert recalled(space, "What do you know about me and bees?") == ["Keeps bees."]
