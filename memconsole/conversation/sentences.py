"""A turn as sentences. It is read as Markdown, so a line break alone ends none."""

import re
from dataclasses import dataclass
from itertools import pairwise

from memconsole.core.text import split_heading
from memconsole.text.split import Claim, located
from memconsole.text.tokens import Kind, tokenize

# Prose is wrapped at about 72 columns. A log's line that is shorter was not wrapped.
WRAPPED_CHARS = 60

_QUOTATION = re.compile(r"\s*>")
_BLOCK = re.compile(r"\s|[-*+|`]|\d+[.)] ")  # Markdown itself says where these start
# How a pasted letter opens: a mail header, a mail program's own line, or a salutation.
_LETTER = re.compile(
    r"(?:From|Subject): \S|-{2,} ?\w[\w ]* ?-{2,}$|On .{6,100} wrote:$|(?:Dear|Hi|Hello)\b[^.!?,]{0,40},$"
)


@dataclass(frozen=True)
class Sentence:
    claim: Claim
    is_quoted: bool  # by its form: in a quotation, or in a letter
    ends_block: bool

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("!").endswith(("?", "？"))


def sentences(text: str, *, is_log: bool = False) -> list[Sentence]:
    text = _with_paragraphs(text, is_log=is_log)
    lines = split_heading(text)[1].split("\n")
    found = located(text) if text.strip() else []
    # A salutation on the first line is the speaker's own.
    letter = next((n for n, line in enumerate(lines) if _LETTER.match(line) and (n or line[-1] != ",")), len(lines))
    following = [line for _, line in found[1:]] + [-1] * bool(found)
    return [
        Sentence(claim, line >= letter or _is_a_quotation(claim.text, lines[line]), ends_block=line != next_line)
        for (claim, line), next_line in zip(found, following, strict=True)
    ]


def _is_a_quotation(sentence: str, line: str) -> bool:
    is_in_quotes = sentence[0] in '"“«' and sentence.rstrip(".")[-1:] in '"”»'
    return is_in_quotes or _QUOTATION.match(line) is not None


def _with_paragraphs(text: str, *, is_log: bool) -> str:
    """Adds an empty line wherever a line break ends a sentence, as it does in a chat with no full stops."""
    lines = text.split("\n")
    result = lines[:1]
    for line, following in pairwise(lines):
        if line.strip() and following.strip() and _is_a_break(line.rstrip(), following, is_log=is_log):
            result.append("")
        result.append(following)
    return "\n".join(result)


def _is_a_break(line: str, following: str, *, is_log: bool) -> bool:
    if bool(_QUOTATION.match(line)) != bool(_QUOTATION.match(following)):
        return True
    if _BLOCK.match(following) or _QUOTATION.match(following):
        return False
    if line.endswith(":") or _LETTER.match(line) or _LETTER.match(following):
        return True
    before, after = tokenize(line), tokenize(following)
    if not before or not after or line[-1] in ".!?":
        return is_log
    is_unfinished = before[-1].kind in (Kind.FUNCTION, Kind.QUALIFIER) or line[-1] in ",;"
    if is_log:
        return not (following[0].islower() and (is_unfinished or len(line) >= WRAPPED_CHARS))
    starts_afresh = following[0].isupper() and after[0].kind not in (Kind.NAME, Kind.IDENTIFIER)
    return starts_afresh and not is_unfinished and len(line) < WRAPPED_CHARS
