"""Whose turn it is at a model: somebody who is waiting for an answer goes ahead of background work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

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
    """A lock that goes to callers in the order in which they came, background work last."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets = count()
        self._is_taken = False
        self.waiting: list[tuple[bool, int]] = []

    def __enter__(self) -> None:
        with self._changed:
            ticket = (is_background(), next(self._tickets))
            self.waiting.append(ticket)
            try:
                self._changed.wait_for(lambda: not self._is_taken and ticket == min(self.waiting))
            finally:
                self.waiting.remove(ticket)
            self._is_taken = True

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_taken = False
            self._changed.notify_all()
