"""Rate limits, counted by the minute in Redis."""

import time
from functools import cache

import redis
from django.conf import settings

from memconsole.core.errors import RateLimited
from memconsole.core.text import digest


@cache
def _counters() -> redis.Redis:
    """Shared by all threads. Django's cache is per request under ASGI, and would connect anew each time."""
    return redis.Redis.from_url(settings.REDIS_URL)


def count(who: str, per_minute: int) -> None:
    minute, second = divmod(int(time.time()), 60)
    counter = f"memconsole:rate:{digest(who)}:{minute}"
    commands = _counters().pipeline(transaction=False)
    commands.incr(counter)
    commands.expire(counter, 120)
    try:
        used, _ = commands.execute()
    except redis.RedisError:  # the store itself does not need it
        return
    if used > per_minute:
        raise RateLimited(f"More than {per_minute:,} in a minute. Try again in {60 - second} s.", 60 - second)
