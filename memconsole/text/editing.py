"""Finding a claim's sentence in the Markdown that it was read from, and editing single sentences of a note."""

import re
from collections.abc import Iterable, Mapping

from memconsole.core.text import Span, split_heading, with_heading
from memconsole.text.split import Claim, split

_WORD = re.compile(r"[^\W_]+")
# What a sentence ends in after its last word: its stop, closing marks, and a symbol that stands alone.
_CLOSING = re.compile(r"[^\s<]*(?: [^\w\s<]+(?=\s|$))*")
_EMPTY_ITEM = re.compile(r"(?m)^[ \t]*(?:(?:[-*+]|\d+[.)]) +)?\0[\0 \t]*(?:\n|\Z)")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def span_of(sentence: str, text: str, first: int = 0) -> Span | None:
    """It matches by words, since a claim has no line breaks or bold marks."""
    wanted, found = words_of(sentence), list(_WORD.finditer(text, first))
    spelled = [word[0].casefold() for word in found]
    at = next((i for i in range(len(found)) if wanted and spelled[i : i + len(wanted)] == wanted), None)
    if at is None:
        return None
    start, stop = found[at].start(), found[at + len(wanted) - 1].end()
    while start > first and not text[start - 1].isspace():
        start -= 1
    closing = _CLOSING.match(text, stop)
    return start, closing.end() if closing else stop


def edited(text: str, changes: Mapping[Claim, str]) -> str | None:
    """The note with other sentences in the place of some claims, and "" if that leaves nothing.

    None if a claim cannot be singled out, or if one that stays would read differently for what is cut.
    """
    wanted = [(claim, changes.get(claim, claim.text)) for claim in split(text) if changes.get(claim) != ""]
    if all(claim.is_title for claim, _ in wanted):
        return ""
    heading, body = split_heading(text)
    for claim, sentence in changes.items():
        at = body.find(claim.text)
        if not (span := (at, at + len(claim.text)) if at >= 0 else span_of(claim.text, body)):
            return None
        body = body[: span[0]] + (sentence or "\0") + body[span[1] :]
    text = with_heading(heading, re.sub(r"\0 ?| \0(?=\n|\Z)", "", _EMPTY_ITEM.sub("", body)).strip())
    if [claim.text for claim in split(text)] != [sentence for _, sentence in wanted]:
        return None
    pairs = zip(wanted, split(text), strict=True)
    is_alike = all(changes.values()) or all(old in changes or old.context == new.context for (old, _), new in pairs)
    return text if is_alike else None


def without(text: str, claims: Iterable[Claim]) -> str | None:
    return edited(text, dict.fromkeys(claims, ""))


def giving_way(text: str, newer: Mapping[Claim, str]) -> str | None:
    """The note less some claims. If what stays leans on them, their newer sentences take their place."""
    rest = without(text, newer)
    return edited(text, newer) if rest is None else rest
