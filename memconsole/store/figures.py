"""Totals that take a scan of the space. For a large one a worker keeps them ready, so that no page has to wait.

They are kept in Redis, and hold numbers and ids, never text. Without a worker they expire, and pages count again.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from django.core.cache import cache
from redis.exceptions import RedisError

from memconsole.store.models import Space

LARGE = 5_000  # memories
KEPT_SECONDS = 600

Figure = TypeVar("Figure")


def may_lag(space: Space) -> bool:
    return space.size >= LARGE


def of(space: Space, count: Callable[[Space], Figure]) -> Figure:
    """Returns the worker's count, or else counts now. It is for pages alone, since it may lag."""
    found = kept(space, count)
    return count(space) if found is None else found


def kept(space: Space, count: Callable[[Space], Figure]) -> Figure | None:
    """The worker's last count, if the space is large and there is one."""
    with suppress(RedisError):
        if may_lag(space):
            return cache.get(_key(space, count))
    return None


def recount(space: Space, counts: Iterable[Callable[[Space], Any]]) -> None:
    cache.set_many({_key(space, count): count(space) for count in counts}, KEPT_SECONDS)


def _key(space: Space, count: Callable[[Space], Any]) -> str:
    return f"figures:{space.pk}:{count.__module__}.{count.__name__}"
