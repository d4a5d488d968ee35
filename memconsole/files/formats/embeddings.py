"""Leaving out the vectors of an export. They fit only the model that made them, and would fill a note's metadata."""

import re
from typing import Any

from memconsole.files.formats.mapping import Fields, spelling

# Under any other name, a list of numbers is a vector from this length. Small embedders give 256 and more.
DIMENSIONS = 128

_NAME = re.compile("embedding|vector")
_NUMBERS = re.compile(r"[\[{(]?[\d\s,;.eE+-]+[\]})]?")
_FRACTION = re.compile(r"\d\.\d")


def without(fields: Fields, dropped: set[str]) -> Fields:
    """The fields less the vectors at any depth, whose names are added to `dropped`."""
    kept = {}
    for name, value in fields.items():
        if _is_vector(name, value):
            dropped.add(name)
        else:
            kept[name] = without(value, dropped) if isinstance(value, dict) else value
    return kept


def _is_vector(name: str, value: Any) -> bool:
    least = 2 if _NAME.search(spelling(name)) else DIMENSIONS
    if isinstance(value, str):  # as a table or pgvector writes one
        return bool(_NUMBERS.fullmatch(value)) and len(_FRACTION.findall(value)) >= least
    if not isinstance(value, list) or not value:
        return False
    if isinstance(value[0], list):
        return _is_vector(name, value[0])
    is_numbers = all(isinstance(number, int | float) for number in value)
    return is_numbers and len(value) >= least and (least < DIMENSIONS or any(isinstance(n, float) for n in value))
