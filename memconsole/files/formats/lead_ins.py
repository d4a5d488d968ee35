"""Which line introduces which items. Without "Never do these:" above it, an item says the opposite."""

import re
from collections.abc import Sequence

from memconsole.core.text import HEADING_SEPARATOR
from memconsole.files.formats.pieces import Piece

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
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\*\d\.)(?<!\*\d\d\.)\s+(?=[A-Z])")  # but not in "**2. Frontend**"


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


def under(*headings: str) -> str:
    return HEADING_SEPARATOR.join(filter(None, headings))


def marker_of(text: str) -> str:
    return ("number" if text[0].isdigit() else "bullet") if is_item(text) else ""


def among_lines(pieces: list[Piece]) -> list[Piece]:
    """Where each line is a note, few have a full stop. So without a colon it takes two marked items to show a list."""
    for at, piece in enumerate(pieces):
        has_list = sum(bool(one.marker) for one in pieces[at + 1 : at + 3]) == 2 and piece.marker in ("", "date")
        if "\n" not in piece.body and (ends_in_colon(piece.body) or (has_list and leads_in(piece.body))):
            piece.lead = piece.body
    return attached(pieces)


def attached(pieces: list[Piece]) -> list[Piece]:
    """Makes each lead-in the last heading of its items. One that says nothing else is then no piece itself."""
    kept: list[Piece] = []
    lists: list[list[Piece]] = []  # those that are open: each a lead-in and its items so far
    for piece in pieces:
        while lists and not _takes(lists[-1], piece):
            lists.pop()
        if lists:
            lead_in = lists[-1][0]
            if lead_in is kept[-1] and lead_in.lead.split() == lead_in.body.split():
                piece.taken = [*lead_in.taken, kept.pop()]
            piece.above = [*lead_in.above, lead_in]
            piece.headings[-1] = under(lead_in.headings[-1], as_heading(lead_in.lead))
            lists[-1].append(piece)
        kept.append(piece)
        lists += [[piece]] if piece.lead else []
    return kept


def _takes(listed: list[Piece], piece: Piece) -> bool:
    if piece.opens_section or piece.indent != listed[0].indent:
        return piece.indent > listed[0].indent and not piece.opens_section
    return _goes_on_with(piece, *listed[:3]) if len(listed) > 1 else _opens_with(piece, listed[0])


def _opens_with(piece: Piece, lead_in: Piece) -> bool:
    if lead_in.marker:  # "Pronouns:" above "Timezone: UTC" is only a blank in a form
        is_listed = piece.marker and not lead_in.marker == piece.marker == "date"
        return bool(is_listed) and ends_in_colon(lead_in.body) and not _LABELLED.match(piece.body)
    if not piece.marker and ends_in_colon(piece.body):  # "Dislikes:" above "Likes:" is an empty list
        return announces(lead_in.body)
    return bool(piece.marker) or ends_in_colon(lead_in.body)


def _goes_on_with(piece: Piece, lead_in: Piece, first: Piece, second: Piece | None = None) -> bool:
    if first.indent > lead_in.indent or bool(piece.marker) != bool(first.marker):
        return False
    if lead_in.marker and piece.marker != first.marker:  # it goes on with the lead-in's own list
        return False
    if _has_own_list(piece) and (lead_in.marker or not piece.marker):
        return _has_own_list(first)
    is_spaced = bool(piece.marker) and (not second or second.after_gap)
    return is_spaced or not piece.after_gap


def _has_own_list(piece: Piece) -> bool:
    return ends_in_colon(piece.body.partition("\n")[0])
