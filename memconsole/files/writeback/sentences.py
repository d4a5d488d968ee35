"""Where a claim's sentence stands in the Markdown that it was read from, and edits of single sentences."""

import re
from collections.abc import Iterable

from memconsole.files.writeback.layout import Part, PartKind, Splice, spliced

_WORD = re.compile(r"[^\W_]+")
_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]|#+)\s+)?")
# What a sentence ends in after its last word: its stop, closing marks, and a symbol that stands alone.
_CLOSING = re.compile(r"[^\s<]*(?: [^\w\s<]+(?=\s|$))*")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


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
    text, first, wanted = part.text, body_start(part.text), words_of(sentence)
    found = list(_WORD.finditer(text, first))
    spelled = [word[0].casefold() for word in found]
    at = next((i for i in range(len(found)) if wanted and spelled[i : i + len(wanted)] == wanted), None)
    if at is None:
        return None
    start, stop = found[at].start() if at else first, found[at + len(wanted) - 1].end()
    while start > first and not text[start - 1].isspace():
        start -= 1
    closing = _CLOSING.match(text, stop)
    return start, closing.end() if closing else stop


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
