"""Supersessions that the writer asked for, by naming what a memory replaces or by reusing its key."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from consolidation.proposers.settled import Settled
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Reason, State
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.follow import patches
from memconsole.store.cache import Models
from memconsole.store.models import Memory, Space
from memconsole.store.writes import heirs_of


def propose(searcher: Searcher, models: Models, settled: Settled) -> list[Operation]:
    operations: dict[Memory, Operation] = {}
    for old, new in pairs(models.space):
        in_view = old.id in searcher.documents and new.id in searcher.documents
        if in_view and old not in operations and not settled.keeps_apart(old.id, new.id):
            rest = patches.remainder(old.text, new.text, models)
            # A key names the question that both answer, so what the newer does not patch goes too.
            is_whole = bool(old.key) and old.key == new.key and rest == ""
            operations[old] = Operation(Op.UPDATE, [old.id], [rest] if rest else [], into=new.id, is_whole=is_whole)
    return list(operations.values())


def pairs(space: Space) -> Iterator[tuple[Memory, Memory]]:
    """Each older memory, with the one that is to supersede it."""
    current = space.memories.filter(state=State.CURRENT).order_by("last_observed_at", "id")
    by_key = defaultdict(list)
    for memory in current.exclude(key=""):
        by_key[memory.scope_id, memory.key].append(memory)
    for versions in by_key.values():
        yield from pairwise(versions)
    naming = list(current.exclude(replaces=[]))
    named = space.memories.in_bulk({memory_id for memory in naming for memory_id in memory.replaces})
    for new in naming:
        for old in (named[memory_id] for memory_id in new.replaces):
            heirs, reasons = ([old], set()) if old.is_current else heirs_of(old)
            if reasons <= {Reason.FOLD}:  # its twin stands for it
                yield from ((heir, new) for heir in heirs if heir != new)
