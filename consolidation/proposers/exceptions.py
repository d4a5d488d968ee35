"""Exceptions and their rules. Linking them changes neither, and recall then returns the one with the other."""

from uuid import UUID

from consolidation.proposers.nominees import Pair
from memconsole.core.vocabulary import MemoryType
from memconsole.engine.relate.contradiction import RANKED_CLAIMS
from memconsole.engine.relate.exceptions import is_exception
from memconsole.store.models import Memory
from memconsole.text.split import split


def find(pairs: list[Pair], memories: dict[UUID, Memory]) -> list[Pair]:
    return [
        (rule, exception)
        for pair in pairs
        for rule, exception in (pair, pair[::-1])
        if _excepts(memories[exception], memories[rule])
    ]


def _excepts(exception: Memory, rule: Memory) -> bool:
    narrow, general = split(exception.text), split(rule.text)
    if rule.type == MemoryType.EPISODE or max(len(narrow), len(general)) > RANKED_CLAIMS:
        return False
    return any(is_exception(ours, theirs) for ours in narrow for theirs in general)
