"""Whose turn it is at a model: somebody who is waiting for an answer goes ahead of background work."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

# A gate makes several short calls in a row. Background work stays away this long after each, or it would start a
# batch in every gap.
GRACE_SECONDS = 0.5
# Background work goes first after waiting this many times as long as its last turn took, which gives it a quarter.
PATIENCE, LEAST_PATIENCE_SECONDS = 3, 2.0

_is_background = ContextVar("is_background", default=False)


def is_background() -> bool:
    return _is_background.get()


@contextmanager
def background(is_so: bool = True) -> Iterator[None]:
    """Marks this thread's model calls as work that nobody is waiting for."""
    token = _is_background.set(is_so)
    try:
        yield
    finally:
        _is_background.reset(token)


class Turns:
    """A lock that goes to callers in the order in which they came, background work last until it is overdue."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets = count()
        self._is_taken = False
        self._reserved_until = self._taken_at = self._background_took = self._background_since = 0.0
        self.waiting: list[tuple[bool, int]] = []

    def __enter__(self) -> None:
        with self._changed:
            ticket = (is_background(), next(self._tickets))
            if is_background() and not self._has_background:
                self._background_since = time.monotonic()
            self.waiting.append(ticket)
            try:
                while self._is_taken or ticket != self._next():
                    self._changed.wait(GRACE_SECONDS)
            finally:
                self.waiting.remove(ticket)
            self._is_taken, self._taken_at = True, time.monotonic()

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_taken, now = False, time.monotonic()
            if is_background():
                self._background_took, self._background_since = now - self._taken_at, now
            elif self._has_background:
                self._reserved_until = now + GRACE_SECONDS
            self._changed.notify_all()

    @property
    def _has_background(self) -> bool:
        return any(is_behind for is_behind, _ in self.waiting)

    def _next(self) -> tuple[bool, int] | None:
        now, patience = time.monotonic(), max(PATIENCE * self._background_took, LEAST_PATIENCE_SECONDS)
        if self._has_background and now - self._background_since > patience:
            return min(ticket for ticket in self.waiting if ticket[0])
        first = min(self.waiting)
        return None if first[0] and now < self._reserved_until else first


def batches_by_length(lengths: Sequence[int], room: int) -> Iterator[list[int]]:
    """Positions for one turn each, shortest first. A batch is padded to its longest, and then fits in `room`."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[position] > room:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch
