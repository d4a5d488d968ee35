"""Telling, with no model and no parser, that a write only adds. Most writes do."""

import re
from collections.abc import Iterator

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_HEADING = re.compile(r"(#{1,6}) ")
_ITEM = re.compile(r"(\s*)(?:[-*+]|\d+[.)]) ")
_FENCE = ("```", "~~~")


def only_adds(old: bytes, new: bytes) -> bool:
    """Every old line is still there, in order and under the same headings. A finished sentence may gain another."""
    remaining = _placed(new)
    return all(
        any(place == there and _carries_on(line, now) for there, now in remaining) for place, line in _placed(old)
    )


def _carries_on(line: str, now: str) -> bool:
    return now == line or (line.endswith((".", "!", "?")) and now.startswith(f"{line} "))


def _placed(content: bytes) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each line, with all that governs it: its headings, its list's lead-in, the items above it, and a code fence."""
    above: dict[int, str] = {}  # by rank: headings, then the lead-in, then list items by their indentation
    lead_in, fence = 7, ""
    for line in _COMMENT.sub("", content.decode("utf-8-sig", errors="surrogateescape")).splitlines():
        text = line.strip()
        if not text:
            continue
        heading, item = _HEADING.match(line), _ITEM.match(line)
        rank = len(heading[1]) if heading else lead_in + 1 + len(item[1]) if item else lead_in
        is_outer = not fence and (item or not line[0].isspace())
        if is_outer:
            above = {higher: label for higher, label in above.items() if higher < rank}
        yield (*above.values(), fence), text
        if is_outer and (heading or item or text.rstrip("*").endswith(":") or text.startswith("**")):
            above[rank] = text
        if text.startswith(_FENCE):
            fence = "" if fence else text
