"""PostgreSQL going away, and coming back."""

from typing import Any

import psycopg

# SQLSTATE classes: the connection failed, or the server is stopping or starting.
_GONE = ("08", "57P")


def is_outage(error: BaseException | None) -> bool:
    """Whether the database went away, in which case there is nothing wrong with what was asked of it."""
    cause = error if error is None or isinstance(error, psycopg.Error) else error.__cause__
    return isinstance(cause, psycopg.OperationalError) and (not cause.sqlstate or cause.sqlstate.startswith(_GONE))


def replace_dead_connections(connection: Any, **_: Any) -> None:
    """For `connection_created`. If one pooled connection has died they all have, so all are replaced at once.

    The pool's own check pauses twice as long after each dead one, and a request would time out at the seventh.
    """
    if connection.pool and not connection.is_usable():
        connection.close()
        connection.pool.check()
        connection.connect()
