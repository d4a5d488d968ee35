"""Writing memories, and pinning them."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile

from memconsole.core import limits
from memconsole.core.errors import Conflict, ModelUnavailable
from memconsole.core.notes import Note, check_count, check_observed
from memconsole.core.vocabulary import Actor, Protection, Reason
from memconsole.engine.relate import acts
from memconsole.probes import cloze, writing
from memconsole.probes.landing import land
from memconsole.store import clock, quarantine, spaces, usage
from memconsole.store.cache import Models
from memconsole.store.change import Amendment, Change
from memconsole.store.commit import commit
from memconsole.store.models import Memory, Space
from memconsole.store.writes import Write, Written
from memconsole.text import entities
from memconsole.text.keywords import keywords
from memconsole.text.split import split


def remember(
    space: Space,
    notes: list[Note],
    actor: Actor,
    reason: Reason = Reason.WRITE,
    *,
    limit: int = limits.MEMORIES_PER_WRITE,
    along: Callable[[Space], None] | None = None,
) -> list[Written]:
    """Stores all the notes or none. On return they can be recalled, and have their first probes.

    `along` is called in the same transaction.
    """
    spaces.require_managed(space)
    check_count(notes, "memories", limit)
    for note in notes:
        check_observed(note.observed_at, clock.now())
    own_probes = [writing.own_contents(note) for note in notes]
    harmless = [note for note in notes if not quarantine.kinds(note)]  # no model sees a known secret
    models, texts = Models(space), [note.text for note in harmless]
    with _parsing_meanwhile(harmless):
        vectors, told = models.embeddings(texts), secrets_in(texts, models)
    notes = [replace(note, secrets=told[note.text]) if note.text in told else note for note in notes]

    with spaces.locked(space) as locked:
        write = Write(locked, notes, vectors, reason)
        attached = {written.id: own for written, own in zip(write.results, own_probes, strict=True) if own}
        land(locked, write.change, actor=actor, reason=reason, own_probes=attached)
        usage.count_intake(locked, Counter(written.outcome for written in write.results))
        if along:
            along(locked)
    return write.results


def secrets_in(texts: list[str], models: Models) -> dict[str, list[str]]:
    """What the classifier finds, for each text that tells a secret. No vector of such a text stays."""
    if not texts:
        return {}
    try:
        told = {text: found for text, found in acts.secrets_in(texts, models).items() if found}
    except ModelUnavailable:  # a write that only the patterns have screened is better than a lost one
        return {}
    models.forget_vectors([*told, *(claim.text for text in told for claim in split(text))])
    return told


@contextmanager
def _parsing_meanwhile(notes: list[Note]) -> Iterator[None]:
    """Parses notes on another thread until the block ends. That fills the caches which the write will read."""
    ended = threading.Event()

    def parse() -> None:
        for note in takewhile(lambda _: not ended.is_set(), notes):
            keywords(note.text)
            entities.names(note.text)
            if note.durable:
                cloze.write(note.text, writing.PROBES_PER_MEMORY)

    with ThreadPoolExecutor(1) as helper:
        helper.submit(parse)  # the write meets any error again, and raises it
        try:
            yield
        finally:
            ended.set()


def pin(memory: Memory, actor: Actor, *, pinned: bool) -> None:
    """Unpinning removes any protection, including one that was recognised on write."""
    with spaces.locked(memory.space) as locked:
        memory.refresh_from_db()
        if not memory.is_current:
            raise Conflict(f"This memory is {memory.state}, and only a current one can be pinned or unpinned.")
        amendment = Amendment(memory.id, Reason.PIN, sets={"protection": Protection.PINNED if pinned else ""})
        commit(locked, Change(amendments=[amendment]), actor=actor, reason=Reason.PIN)
