"""Rate limits, counted by the minute in Redis."""

import time

from django.core.cache import cache
from redis.exceptions import RedisError

from memconsole.core.errors import RateLimited
from memconsole.core.text import digest


def count(who: str, per_minute: int) -> None:
    minute, second = divmod(int(time.time()), 60)
    counter = f"rate:{digest(who)}:{minute}"
    try:
        used = 1 if cache.add(counter, 1, 120) else cache.incr(counter)
    except (RedisError, ValueError):  # Redis is down or was flushed; the store itself does not need it
        return
    if used > per_minute:
        raise RateLimited(f"More than {per_minute:,} in a minute. Try again in {60 - second} s.", 60 - second)
