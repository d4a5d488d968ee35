"""What is plainly finished or expired: ticked off, struck out, or past the last day that it names."""

import re
from contextlib import suppress
from datetime import date

from dateutil import parser

from memconsole.core.text import split_heading
from memconsole.text.logs import DATE, is_dated

FEWEST = 3  # fewer are not worth a person's decision

_NEXT_ITEM = re.compile(r"^(?:[-*+]|\d+[.)]) +", re.M)
_DONE = re.compile(r"\[x\] (?!.*\[ \]).*|~~(?:(?!~~).)+~~\W*", re.I | re.S)
_LAST_DAY = re.compile(rf"(?:(?![.;] ).)+\b(?:until|expires(?: on)?):? ({DATE})\W*", re.I)


def is_over(text: str, today: date) -> bool:
    """Of a list, every item must be. So must whatever is under an item."""
    items = [item.strip() for item in _NEXT_ITEM.split(split_heading(text)[1].strip()) if item.strip()]
    return bool(items) and all(_DONE.fullmatch(item) or _has_expired(item, today) for item in items)


def _has_expired(item: str, today: date) -> bool:
    found = _LAST_DAY.fullmatch(item)
    with suppress(ValueError, OverflowError):
        return bool(found and is_dated(found[1]) and parser.parse(found[1]).date() < today)
    return False
