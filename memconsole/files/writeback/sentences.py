"""Where a claim's sentence stands in the Markdown that it was read from, and edits of single sentences."""

import re
from collections.abc import Iterable

from memconsole.files.writeback.layout import Part, PartKind, Splice, spliced
from memconsole.text.editing import span_of, words_of

_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]|#+)\s+)?")


def is_cut_from(short: str, full: str) -> bool:
    """Whether the one is the other with some words left out."""
    remaining = iter(words_of(full))
    return all(word in remaining for word in words_of(short))


def body_start(text: str) -> int:
    """Where the text begins, after its bullet or its heading marks."""
    marker = _MARKER.match(text)
    return marker.end() if marker else 0


def find(sentence: str, part: Part) -> tuple[int, int] | None:
    """The claim's span in the part's text. It matches by words, since a claim has no line breaks or bold marks."""
    if part.shape not in (PartKind.PARAGRAPH, PartKind.ITEM, PartKind.HEADING):
        return None
    first = body_start(part.text)
    span = span_of(sentence, part.text, first)
    return (first, span[1]) if span and not words_of(part.text[first : span[0]]) else span


def source(sentence: str, part: Part) -> str:
    """The sentence as its file has it, on one line."""
    span = find(sentence, part)
    text = " ".join(part.text[slice(*span)].split()) if span else sentence
    return text if text.count("**") % 2 == 0 else sentence


def without(sentences: Iterable[str], part: Part) -> str:
    """The part's text less those of the sentences that can be found in it and hold no half of a bold span."""
    cuts = []
    for start, stop in filter(None, (find(sentence, part) for sentence in sentences)):
        if part.text.count("**", start, stop) % 2 == 0:
            cuts.append(Splice(start, len(part.text) - len(part.text[stop:].lstrip()), ""))
    ending = part.text[len(part.text.rstrip()) :]
    return spliced(part.text, cuts).rstrip() + ending
