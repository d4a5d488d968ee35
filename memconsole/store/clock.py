"""The store's time, and ids that sort by it."""

import secrets
import time
from datetime import UTC, datetime
from uuid import UUID


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> UUID:
    """A version 7 UUID (RFC 9562) with sub-millisecond time, so that ordering by id is ordering by creation."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 10**6)
    fraction = nanoseconds * 4096 // 10**6
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | secrets.randbits(62))
