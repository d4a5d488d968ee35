"""Memory text: what is storable, when two texts are the same, and where the heading is."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from memconsole.core.errors import InvalidInput

HEADING_SEPARATOR = " › "
# How deep Markdown is read. A level of a list takes two, and the parser's own 20 would end at the eleventh.
NESTING = 150
CHARS_PER_TOKEN = 4  # a budget needs an estimate that is the same for every reader's tokenizer

Span = tuple[int, int]  # where a stretch of a text starts and ends

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Controls steer a terminal and are illegal in XML. The marks of direction make a line read as something else.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_HEADING = re.compile(r"#{1,6} ([^\n]+)\n+(?=.)")


def check_storable(value: str, field: str, limit: int) -> str:
    if len(value) > limit:
        raise InvalidInput(f"{field} has {len(value):,} characters, and the limit is {limit:,}.")
    if _UNSTORABLE.search(value):
        raise InvalidInput(f"{field} contains a NUL byte or a lone surrogate, which cannot be stored.")
    return value


def clean(value: str, field: str, limit: int) -> str:
    """Required text as it is stored: composed, with Unix line ends, plain spaces and no outer space."""
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", value).replace("\xa0", " ")).strip()
    if not text:
        raise InvalidInput(f"{field} is empty.")
    return check_storable(text, field, limit)


def digest(*parts: str) -> str:
    return hashlib.sha256("\x00".join(parts).encode()).hexdigest()


def text_digest(text: str) -> str:
    """Equal for exact repeats. Spacing between words does not count; indentation, which can be code, does."""
    return digest(re.sub(r"(?<=\S)[ \t]+", " ", text).replace(" \n", "\n"))


def split_heading(text: str) -> tuple[str, str]:
    """A memory carries its heading as a Markdown heading on its first line, so the text makes sense alone."""
    found = _HEADING.match(text)
    return (found[1].strip(), text[found.end() :]) if found else ("", text)


def with_heading(heading: str, body: str) -> str:
    return f"# {' '.join(heading.split())}\n{body}" if heading.strip() else body


def pieces(text: str, spans: Iterable[Sequence[int]]) -> Iterator[tuple[str, bool]]:
    """The whole text in stretches, each with whether it is one of the spans. These are in order and apart."""
    position = 0
    for start, end in spans:
        yield from ((text[position:start], False), (text[start:end], True))
        position = end
    yield text[position:], False


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def one_line(text: str, most_chars: int | None = None) -> str:
    """Memory text never starts a line of its own, where it could pass for the report's, or for a command to CI."""
    line = " ".join(harmless(text).split())
    return line if most_chars is None or len(line) <= most_chars else f"{line[: most_chars - 1].rstrip()}…"


def quoted(phrases: Iterable[str]) -> str:
    return ", ".join(f"“{phrase}”" for phrase in phrases)


def tokens_in(text: str) -> int:
    return math.ceil(len(text) / CHARS_PER_TOKEN)


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or f'{noun}s'}"
