import pytest
from django.apps import apps

from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.notes import Citation, Note
from memconsole.core.vocabulary import Authority
from memconsole.recalling.recall import recall
from memconsole.remembering.remember import remember
from memconsole.text.screening import secrets
from reviews import thin
from tests.helpers import (
    AGENT,
    configure,
    consolidate,
    current,
    day,
    decide,
    fresh,
    items_in,
    propose,
    recalled,
    undo,
    update,
    write,
)

SECRET = "not-a-real-pw-81"
LEAK = f"The shop database is at postgres://shop:{SECRET}@db.example/shop"


@pytest.mark.parametrize(
    ("options", "reasons"),
    [
        ({}, ["no source"]),
        ({"sources": [Citation("chat", "Invoices are due in 45 days.")]}, ["unsupported"]),
        ({"sources": [Citation("chat", "The weather is lovely.")]}, ["unsupported"]),
        ({"sources": [Citation("chat", "Birch paid their invoice after 30 days.")], "type": "rule"}, ["one episode"]),
        ({"sources": [Citation("recall", authority=Authority.AGENT)]}, ["echo"]),
        ({"sources": [Citation("chat")], "confidence": 0.2}, ["low confidence"]),
        ({"sources": [Citation("chat", "Remember, our invoices are due in thirty days.")]}, None),
    ],
)
def test_thin_evidence_says_which_kind(space, options, reasons):
    write(space, "Invoices are due in 30 days.", **options)
    thin.assess(space)
    assert [item.cause.reasons for item in items_in(space, "thin")] == ([reasons] if reasons else [])


def test_a_thin_item_closes_with_a_source_or_a_person_s_word(space):
    write(space, "Invoices are due in 30 days.", "The van is blue.")
    thin.assess(space)
    write(space, "The van is blue.", sources=[Citation("chat", "The van is blue.")])
    thin.assess(space)
    (item,) = items_in(space, "thin")
    decision = decide(space, item, "approve")
    thin.assess(space)
    assert (items_in(space, "thin"), item.cause.memory.sources.get().author) == ([], "reviewer")
    undo(space, decision)
    assert (len(items_in(space, "thin")), item.cause.memory.sources.count()) == (1, 0)


def test_a_large_import_does_not_flood_the_thin_queue(space):
    write(space, *(f"Ticket {number} is closed." for number in range(300)))
    thin.assess(space)
    assert len(items_in(space, "thin")) == 5


@pytest.fixture
def conflict(space):
    configure(space, conflict_policy="ask")
    write(space, "Tove lives in Ghent.", observed_at=day(9))
    write(space, "Tove lives in Leeds.", observed_at=day(1))
    assert consolidate(space).disputes == 1
    return items_in(space, "conflict")[0]


def test_disputed_memories_both_stay_and_the_newer_comes_first(space, conflict):
    newer, older = recall(space, "Does Tove live in Leeds?")
    assert (newer.document.text, newer.disputed_with) == ("Tove lives in Ghent.", (older.document.id,))


@pytest.mark.parametrize(
    ("verdict", "cities"),
    [("keep newer", ["Ghent"]), ("keep older", ["Leeds"]), ("keep both", ["Ghent", "Leeds"]), ("edit", ["Bruges"])],
)
def test_each_way_of_settling_a_conflict_and_its_undo(space, conflict, verdict, cities):
    decision = decide(space, conflict, verdict, text="Tove lives in Bruges.")
    hits = recall(space, "Where does Tove live?")
    assert sorted((hit.document.text, hit.disputed_with) for hit in hits) == [
        (f"Tove lives in {c}.", ()) for c in cities
    ]
    consolidate(space)
    assert items_in(space, "conflict") == items_in(space, "changed") == []
    undo(space, decision)
    assert (len(current(space)), len(items_in(space, "conflict"))) == (2, 1)
    assert not space.probes.filter(active=True).exclude(approved_by="").exists()


def tables_with(text):
    return {model.__name__ for model in apps.get_models() if text in str(list(model.objects.values()))}


@pytest.fixture
def quarantined(space):
    note = Note(LEAK, sources=[Citation("chat", f"here: {LEAK}")], metadata={"password": SECRET})
    first, again = (remember(space, [note], AGENT)[0] for _ in range(2))
    assert (first.outcome, again) == ("quarantined", first)
    return items_in(space, "quarantine")[0]


def test_a_secret_is_masked_everywhere_and_reaches_no_model(space, quarantined):
    assert tables_with(SECRET) == {"Withheld"}
    assert (quarantined.title, recalled(space, "shop database")) == (LEAK.replace(SECRET, "[secret]"), [])
    assert not apps.get_model("store", "CachedVector").objects.exists()


def test_release(space, quarantined):
    decide(space, quarantined, "release")
    assert recalled(space, "shop database") == [LEAK]
    assert remember(space, [Note(LEAK)], AGENT)[0].outcome == "folded"


def test_redact_and_release(space, quarantined):
    with pytest.raises(InvalidInput, match="still seems"):
        decide(space, quarantined, "edit", text=LEAK)
    decide(space, quarantined, "edit", text="The shop database is on db.example.")
    assert (recalled(space, "shop database"), tables_with(SECRET)) == (["The shop database is on db.example."], set())


def test_erase_leaves_a_tombstone_and_cannot_be_undone(space, quarantined):
    decision = decide(space, quarantined, "erase")
    assert (tables_with("db.example"), fresh(quarantined.cause.memory).state) == (set(), "erased")
    with pytest.raises(Conflict, match="cannot be undone"):
        undo(space, decision)


def test_a_change_cannot_bring_a_secret_in(space):
    (memory,) = write(space, "The shop has a database.")
    with pytest.raises(InvalidInput, match="secret"):
        propose(space, update(memory, LEAK))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("export MAIL_API_KEY=made0up1value2here.", "export MAIL_API_KEY=[secret]."),
        ("The wifi password is tulip4tulip", "The wifi password is [secret]"),
        (f"token ghp_{'a1' * 18} works", "token [secret] works"),
        ("Their password is expired.", None),
        ("Set PASSWORD=$DB_PASSWORD_2 and use postgres://app:${PW}@db/app", None),
        ("It broke in commit 4c1e07a9d35f2688e0b7c41aa93d5e2f6071bd80.", None),
    ],
)
def test_what_counts_as_a_secret(text, masked):
    assert secrets.mask(text) == (masked or text)


@pytest.mark.parametrize(
    "text, quote, is_thin",
    [
        ("Maren is allergic to hazelnuts.", "I am allergic to hazelnuts, please remember that.", False),
        ("Maren's budget is 400 euros.", "My budget is 400 euros.", False),
        ("Maren's budget is 900 euros.", "My budget is 400 euros.", True),
    ],
)
def test_a_quote_in_the_first_person_speaks_of_its_author(space, text, quote, is_thin):
    write(space, text, sources=[Citation("chat", quote=quote, author="Maren", authority=Authority.USER)])
    thin.assess(space)
    assert bool(items_in(space, "thin")) == is_thin
