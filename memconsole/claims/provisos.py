"""A claim's exceptions and conditions, each with a sentence that overrides it.

The judge takes "X" to say "X unless Y" and "X if Y", and the reverse. But only a text that has the proviso contradicts
"X even if Y" or "X regardless of whether Y".
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memconsole.claims.split import Claim
from memconsole.claims.statements import statement
from memconsole.claims.words import absent, overlap, wording

MOST_WORDS = 0.5
_CLAUSE = r"(?i)(?:^|[:;—] )"
_EXCEPTION = re.compile(r"(?i)(?:^|[;—] )([^;—]*?)\b((?:(unless|except (?:if|when))|except(?: for)?)\b([^;—]*))")
_CONDITION = r"(?P<proviso>(?<!even )(?<!as )(?<!except )(?:only )?(?:if|when|whenever) (?P<case>[^,;—]+))"
_CONDITIONS = (
    re.compile(rf"{_CLAUSE}{_CONDITION}, (?P<rule>[^;—]+)"),
    re.compile(rf"{_CLAUSE}(?P<rule>[^:;—]+?),? {_CONDITION}"),
)


class Proviso(NamedTuple):
    text: str
    overridden: str

    @property
    def alone(self) -> str:
        """The proviso in a sentence without its rule, so that the judge compares nothing else."""
        return f"This is allowed {self.text}."


def exceptions(claim: str) -> Iterator[Proviso]:
    for found in _EXCEPTION.finditer(claim):
        text = found[2] if found[1] else found[2].partition(",")[0]  # one that comes first is followed by its rule
        yield Proviso(text.rstrip(". "), f"{found[1]}{'even if' if found[3] else 'including'}{found[4]}")


def provisos(claim: str, closest: str) -> Iterator[Proviso]:
    """The judge needs no help if `closest`, the sentence most like the claim, has a condition or joins its words."""
    yield from exceptions(claim)
    if "condition" not in wording(closest).qualifiers:
        for found in (found for pattern in _CONDITIONS for found in pattern.finditer(claim)):
            rule, case = found["rule"].rstrip(". "), found["case"].rstrip(". ")
            is_reworded = not absent(case, closest) and overlap(rule, closest) >= MOST_WORDS
            if not (is_reworded or _tells_a_time(found)):
                yield Proviso(found["proviso"].rstrip(". "), f"{rule} regardless of whether {case}.")


def _tells_a_time(found: re.Match[str]) -> bool:
    """Whether the clause tells a time, as "when she moved here" does."""
    said = statement(Claim(found["case"]))
    return found["proviso"].lower().startswith("when ") and said is not None and said.is_an_event
