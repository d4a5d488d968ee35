"""A claim in its place, and the spelling under which reformatting leaves it the same."""

import re
import textwrap
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from memconsole.core.notes import ScopeKey
from memconsole.core.text import split_heading
from memconsole.text.split import Claim, facts, split

_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "\u200b": "", "\ufe0f": ""})
_CODE_SPAN = re.compile(r"`([^`]+)`")
_EMPHASIS = re.compile(r"(?<![\w*/.])(\*{1,3}|_{1,3})(?=[^\s*_./])(.{1,500}?)(?<=[^\s*_/])\1(?![\w*/])")
_ESCAPE = re.compile(r"\\([_*#\[\]<>|.()+!-])|\\$|<(https?://[^\s<>]+)>")
_PAUSE = re.compile(r"(?:^|[.;:!。]+(?: |$)| ?— ?| (?:--?|–) )([A-Z](?![A-Z\d_]))?")


@dataclass(frozen=True, eq=False)
class Placed:
    claim: Claim
    holder: Hashable  # the note or passage that it is in
    whole: str  # that one's text
    heading: str
    scope: ScopeKey  # claims are compared only within one
    record: str  # the id of its record, in a format that has ids
    bound: bool  # its heading is its subject, as an entity's name is, so under another it says something else

    @cached_property
    def spelling(self) -> str:
        if self.claim.is_code:
            first, _, rest = self.claim.text.partition("\n")
            return "\n".join(line.rstrip() for line in (first, *textwrap.dedent(rest).split("\n")) if line.strip())
        return spelling(self.claim.text)

    @cached_property
    def place(self) -> tuple[ScopeKey, str]:
        return self.scope, self.claim.context.casefold()

    def is_beside(self, other: "Placed") -> bool:
        """Under one heading, or in one record. A memory with neither has no places."""
        if self.record and other.record:
            return self.record == other.record
        ours, theirs = ("".join(one.claim.labels[-1:]).casefold() for one in (self, other))
        return bool(ours) and ours == theirs


P = TypeVar("P", bound=Placed)


def placed(
    notes: Iterable[tuple[Hashable, str]],
    scope: ScopeKey | None = None,
    claims_of: Callable[[str], Sequence[Claim]] = facts,
) -> list[Placed]:
    """The claims of some notes of one scope. Each note is its id and its text."""
    return [
        Placed(claim, holder, text, split_heading(text)[0], scope or ScopeKey(), "", bound=False)
        for holder, text in notes
        for claim in claims_of(text)
    ]


def supporting(notes: Iterable[tuple[Hashable, str]], scope: ScopeKey | None = None) -> list[Placed]:
    """All in them that can bear a claim out. A title need not be kept, but a claim may have become one."""
    return placed(notes, scope, split)


def first_copies(claims: Sequence[P]) -> dict[P, P]:
    """Finds for each claim the first that says the same in the same place. What holds for one copy holds for all."""
    first: dict[Hashable, P] = {}
    return {one: first.setdefault((one.place, one.claim, one.record), one) for one in claims}


def spelling(text: str) -> str:
    """The text without emphasis, backticks, the stops between clauses, and the capital that follows one."""
    # Code is set aside, since every character of it counts.
    spans = iter(_CODE_SPAN.findall(text))
    text = _CODE_SPAN.sub("\0", text).translate(_TYPOGRAPHY)
    text = _EMPHASIS.sub(r"\2", _ESCAPE.sub(lambda found: found[1] or found[2] or "", text))
    cells = text.split("; ")
    if len(cells) > 1 and "\0" not in text and all(": " in cell for cell in cells):  # a table's row, in any order
        text = "; ".join(sorted(cells, key=str.casefold))
    text = _PAUSE.sub(lambda pause: f" {(pause[1] or '').lower()}", text)
    return " ".join(re.sub("\0", lambda _: next(spans, ""), text).split())
