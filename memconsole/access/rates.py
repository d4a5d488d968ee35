"""Rate limits, counted by the minute in Redis."""

import time
from functools import cache

from django.core.cache import BaseCache, caches
from redis.exceptions import RedisError

from memconsole.core.errors import RateLimited
from memconsole.core.text import digest


@cache
def _counters() -> BaseCache:
    """Shared by all threads. Django's own is per request under ASGI, and would connect anew each time."""
    return caches.create_connection("default")


def count(who: str, per_minute: int) -> None:
    minute, second = divmod(int(time.time()), 60)
    counter = f"rate:{digest(who)}:{minute}"
    try:
        used = 1 if _counters().add(counter, 1, 120) else _counters().incr(counter)
    except (RedisError, ValueError):  # Redis is down or was flushed; the store itself does not need it
        return
    if used > per_minute:
        raise RateLimited(f"More than {per_minute:,} in a minute. Try again in {60 - second} s.", 60 - second)
