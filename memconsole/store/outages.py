"""PostgreSQL going away and coming back, and a full disk."""

import errno
import shutil
from typing import Any

import psycopg

from memconsole.launcher.home import Home

# SQLSTATE classes: the connection failed, or the server is stopping or starting.
_GONE = ("08", "57P")
# With less than this, PostgreSQL cannot begin another file of its log.
LEAST_FREE_BYTES = 32 * 2**20
FULL_DISK = "The disk is full, so nothing can be saved. Free some space, and try again."


def is_outage(error: BaseException | None) -> bool:
    """Whether the database went away, in which case there is nothing wrong with what was asked of it."""
    cause = error if error is None or isinstance(error, psycopg.Error) else error.__cause__
    return isinstance(cause, psycopg.OperationalError) and (not cause.sqlstate or cause.sqlstate.startswith(_GONE))


def has_lost_a_race(error: BaseException | None) -> bool:
    """Whether it collided with another transaction, as when its space is being deleted."""
    return isinstance(error and error.__cause__, psycopg.errors.ForeignKeyViolation | psycopg.errors.DeadlockDetected)


def disk_is_full() -> bool:
    """The data folder's. A database of your own may be on another disk, which shows only when a write fails."""
    path = Home.find().path
    return path.exists() and shutil.disk_usage(path).free < LEAST_FREE_BYTES


def is_from_a_full_disk(error: BaseException | None) -> bool:
    """A database that has filled its disk may also just stop."""
    for cause in (error, error and error.__cause__):
        if isinstance(cause, psycopg.errors.DiskFull) or (isinstance(cause, OSError) and cause.errno == errno.ENOSPC):
            return True
    return is_outage(error) and disk_is_full()


def replace_dead_connections(connection: Any, **_: Any) -> None:
    """Handles `connection_created`. If one pooled connection has died they all have, so all are replaced at once.

    The pool's own check pauses twice as long after each dead one, and a request would time out at the seventh.
    """
    if connection.pool and not connection.is_usable():
        connection.close()
        connection.pool.check()
        connection.connect()
