"""Named locks that end with their connection to PostgreSQL, so a process that is killed keeps none.

A block that holds one must not close its connection: a pooled one would go back with the lock still on it.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.db import DatabaseError, connection

_NUMBER = "hashtextextended(%s, 0)"


@contextmanager
def _holding(take: str, give_back: str, name: str) -> Iterator[bool]:
    is_ours = _ask(f"{take}({_NUMBER})", name) is not False  # those that wait return nothing
    try:
        yield is_ours
    finally:
        if is_ours and connection.connection:  # a connection that was lost has taken its locks with it
            with suppress(DatabaseError):
                _ask(f"{give_back}({_NUMBER})", name)


# Yields whether the lock is ours for the block. It never waits.
tried = partial(_holding, "pg_try_advisory_lock", "pg_advisory_unlock")
# Waits for the lock. Unlike a row's lock, it needs no open transaction.
exclusive = partial(_holding, "pg_advisory_lock", "pg_advisory_unlock")
# Any number can hold it at once. It only shows `is_held` that one of them is alive.
shared = partial(_holding, "pg_advisory_lock_shared", "pg_advisory_unlock_shared")


def is_held(name: str) -> bool:
    held = "SELECT classid::bigint << 32 | objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND granted"
    return _ask(f"{_NUMBER} IN ({held})", name)


def _ask(expression: str, name: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {expression}", [name])
        return cursor.fetchone()[0]
