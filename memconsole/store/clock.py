"""The store's time, and ids that sort by it."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from uuid import UUID

_offset: ContextVar[timedelta] = ContextVar("offset", default=timedelta())


def now() -> datetime:
    return datetime.now(UTC) + _offset.get()


@contextmanager
def simulated(moment: datetime) -> Iterator[None]:
    """Lets time run on from `moment`, for this thread alone."""
    token = _offset.set(moment - datetime.now(UTC))
    try:
        yield
    finally:
        _offset.reset(token)


def new_id() -> UUID:
    """A version 7 UUID (RFC 9562) with sub-millisecond time, so that ordering by id is ordering by creation."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 10**6)
    fraction = nanoseconds * 4096 // 10**6
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | secrets.randbits(62))
