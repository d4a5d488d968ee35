"""What is left of a source that gives the erased away, and that other memories still rest on."""

from collections.abc import Iterable
from uuid import uuid4

from memconsole.core.thresholds import RETOLD
from memconsole.erasure.trace import Trace
from memconsole.store.models import Source
from memconsole.text.split import split
from memconsole.text.words import overlap, shared


def sentences(quote: str) -> list[str]:
    return [claim.text for claim in split(quote)] if quote else []


def supporting(quote: str, trace: Trace, staying: Iterable[str]) -> list[str]:
    """Only what the memories that stay say too, since a sentence can be about a person without her name."""
    said = " ".join(staying)
    harmless = (one for one in sentences(quote) if not trace.shows_in(one))
    return [one for one in harmless if overlap(one, said) >= RETOLD and shared(one, trace.told) <= shared(one, said)]


def redact(source: Source, trace: Trace) -> None:
    """Once the erased memories no longer cite it."""
    left = supporting(source.quote, trace, source.memories.values_list("text", flat=True))
    if left != sentences(source.quote) or trace.shows_in(source.quote):
        source.quote = " ".join(left)
    source.ref, source.author = trace.redacted(source.ref), trace.redacted(source.author)
    source.digest = uuid4().hex  # the old one would confirm a guess at the text
    source.save()
