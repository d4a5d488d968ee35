import pytest
from django.core.management import call_command
from django.db import DatabaseError, connection

from memconsole.core.notes import ScopeKey
from memconsole.store.models import Changeset, Entry
from tests.helpers import consolidate, propose, update, write


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("UPDATE store_memory SET text = 'Other.'", "Cannot update"),
        ("DELETE FROM store_memory", "Cannot delete"),
        ("UPDATE store_memory SET state = 'retired'", "only through the ledger"),
        ("UPDATE store_memory SET valid_until = now() + interval '1 day'", "window_ends_after_it_opens"),
        ("UPDATE store_memory SET confidence = 2", "confidence_range"),
        ("UPDATE store_entry SET reason = 'pin'", "Cannot update or delete"),
        ("DELETE FROM store_entry", "Cannot update or delete"),
        ("UPDATE store_changeset SET actor = 'person:other'", "Cannot update or delete"),
        (
            "INSERT INTO store_succession (predecessor_id, successor_id, reason, changeset_id) "
            "SELECT a.id, b.id, 'fold', (SELECT id FROM store_changeset LIMIT 1) "
            "FROM store_memory a, store_memory b WHERE a.id < b.id",
            "across scopes",
        ),
        (
            "CREATE TEMP TABLE twin AS SELECT * FROM store_memory; UPDATE twin SET id = gen_random_uuid(); "
            "INSERT INTO store_memory SELECT * FROM twin",
            "one_current_twin",
        ),
    ],
    ids=lambda value: value[:40],
)
def test_the_database_itself_refuses(space, statement, complaint):
    write(space, "Likes tea.")
    write(space, "Likes tea.", scope=ScopeKey(user="ana"))
    with pytest.raises(DatabaseError, match=complaint), connection.cursor() as cursor:
        cursor.execute(statement)


def test_the_ledger_holds_no_text(space):
    memory, *_ = write(space, "Zebulon owns the boat.", "Zebulon has a hat.", "The hat is owned by Zebulon.")
    write(space, "Zebulon owns the boat.", tags=["zebulon"], key="zebulon")
    propose(space, update(memory, "Zebulon sold the boat."))
    consolidate(space)
    assert Entry.objects.count() > 4
    assert "zebulon" not in str([*Entry.objects.values(), *Changeset.objects.values()]).lower()


def test_the_migrations_match_the_models(space):
    call_command("makemigrations", "--check", "--dry-run")
