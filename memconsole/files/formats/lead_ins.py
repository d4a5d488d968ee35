"""Which line introduces which items. Without "Never do these:" above it, an item says the opposite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

# A longer line with no colon is a statement that lacks its full stop.
UNFINISHED_CHARS = 120
# Further from the list than this, "these" refers to something else.
POINTING_CHARS = 200

# Bullets and numbers that say nothing, and are left out of an item's text.
MARKER = re.compile(r"(?:[-*+]|\d{1,4}[.)]|\(\d{1,4}\))\s+|[•◦▪‣●○·]\s*")
# Letters, Roman numerals and symbols such as ❌ mark an item too, but may be part of what it says.
_SIGN = re.compile(r"(?:\(?(?:[a-zA-Z]|[ivx]{1,4})\)|(?:[a-z]|[ivx]{1,4})\.|\[[ xX]\]|[^\w\s#>|$§`]\ufe0f?)\s+\S")
_EMPHASIS = "*_ "
_BOLD_LABEL = re.compile(r"\*\*[^*\n]+[^*.!\n]\*\*")
_LABELLED = re.compile(r"[^:\n]{1,40}:[*_]*(?:\s|$)")
# The words by which an English sentence refers to what comes after it.
_POINTS_FORWARD = re.compile(r"\b(?:these|following|follows|below)\b", re.I)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")


def is_item(text: str) -> bool:
    return bool(MARKER.match(text) or _SIGN.match(text))


def unmarked(text: str) -> str:
    marker = MARKER.match(text)
    return text[marker.end() :] if marker else text


def ends_in_colon(text: str) -> bool:
    return text.rstrip(_EMPHASIS).endswith((":", "：", ":-"))


def is_open(text: str) -> bool:
    """Whether the text is incomplete without what follows it, be that a list or a paragraph."""
    return ends_in_colon(text) or bool(_BOLD_LABEL.fullmatch(text))


def leads_in(text: str) -> bool:
    """Whether the text introduces a list that stands under it: it is open, points forward, asks or is unfinished."""
    if is_open(text):
        return True
    last = text.rpartition("\n\n")[2].rstrip(_EMPHASIS)
    if not last or "\n" in last or is_item(last):
        return False
    if _points_forward(_SENTENCE_BREAK.split(last)[-1:]):
        return True
    is_finished = last.rstrip("\"'”’)`").endswith((".", "!", "。", "！")) and not last.endswith("...")
    return not is_finished and len(last) <= UNFINISHED_CHARS and not _LABELLED.match(last) and last[0] not in "`~<[! \t"


def leads_siblings(item: str, following: str) -> bool:
    """Whether an item introduces the next ones. "Pronouns:" above "Timezone: UTC" is only a blank in a form."""
    return ends_in_colon(item) and "\n" not in item and not _LABELLED.match(following)


def sentence_of(text: str) -> str:
    """The end of the text that introduces the list: its last sentence, or all from the one that points forward."""
    sentences = _SENTENCE_BREAK.split(text.rpartition("\n\n")[2])
    count = next((count for count in (3, 2) if _points_forward(sentences[-count:])), 1)
    return " ".join(sentences[-count:])


def announces(text: str) -> bool:
    """Whether it is so plainly a lead-in that it holds for whole lists or sections under it."""
    return ends_in_colon(text) and _points_forward([sentence_of(text)])


def _points_forward(sentences: Sequence[str]) -> bool:
    return sum(map(len, sentences)) <= POINTING_CHARS and bool(_POINTS_FORWARD.search(sentences[0]))


def as_heading(lead_in: str) -> str:
    words = " ".join(lead_in.replace("**", "").lstrip("> ").split())
    wrapped = re.fullmatch(r"([*_]+)(.+)\1[:：]?", words)
    return (wrapped[2] if wrapped else words).removesuffix(":-").rstrip(":： ")


@dataclass(frozen=True)
class Line:
    """A line of plain text, or a row that stands for one."""

    text: str  # with its bullet
    indent: int = 0
    after_gap: bool = False
    opens_section: bool = False  # no list runs on into it
    is_logged: bool = False  # a date stands where its bullet would

    @property
    def is_item(self) -> bool:
        return self.is_logged or is_item(self.text)

    @property
    def marking(self) -> tuple[bool, bool]:
        """What tells the items of one list from those of another: dates, numbers or bullets."""
        return self.is_logged, self.text[:1].isdigit() and not self.is_logged

    @property
    def body(self) -> str:
        return unmarked(self.text)


@dataclass
class _List:
    position: int  # of its lead-in
    lead_in: Line
    items: list[Line] = field(default_factory=list)

    def takes(self, line: Line) -> bool:
        if line.opens_section or line.indent < self.lead_in.indent:
            return False
        if line.indent > self.lead_in.indent:
            return True
        return self._goes_on_with(line) if self.items else self._opens_with(line)

    def _opens_with(self, line: Line) -> bool:
        if self.lead_in.is_item:
            is_another_day = self.lead_in.is_logged and line.is_logged
            return line.is_item and not is_another_day and leads_siblings(self.lead_in.body, line.body)
        if line.is_item:
            return True
        if ends_in_colon(line.text):  # "Dislikes:" above "Likes:" is an empty list, and no list of lists
            return announces(self.lead_in.text)
        return ends_in_colon(self.lead_in.text)

    def _goes_on_with(self, line: Line) -> bool:
        first = self.items[0]
        if first.indent > self.lead_in.indent or line.is_item != first.is_item:
            return False
        if self.lead_in.is_item and line.marking != first.marking:  # it goes on with the lead-in's own list
            return False
        if ends_in_colon(line.text) and (self.lead_in.is_item or not line.is_item):
            return ends_in_colon(first.text)
        is_spaced = line.is_item and all(item.after_gap for item in self.items[1:2])
        return is_spaced or not line.after_gap


def above(lines: Sequence[Line]) -> list[tuple[int, ...]]:
    """For each line, the positions of the lead-ins that it stands under, from the outermost."""
    found: list[tuple[int, ...]] = []
    lists: list[_List] = []
    for position, line in enumerate(lines):
        while lists and not lists[-1].takes(line):
            lists.pop()
        if lists:
            lists[-1].items.append(line)
        found.append(tuple(one.position for one in lists))
        if _may_lead_in(line, lines[position + 1 : position + 3]):
            lists.append(_List(position, line))
    return found


def _may_lead_in(line: Line, following: Sequence[Line]) -> bool:
    """Where each line is a note, few have a full stop. So without a colon it takes two marked items to show a list."""
    if "\n" in line.text:
        return False
    has_list = len(following) == 2 and all(one.is_item for one in following)
    return ends_in_colon(line.text) or (has_list and leads_in(line.text))
