"""The engine's clean-up, on a space: memories as it sees them, and its cuts as operations."""

from collections.abc import Callable, Iterable, Sequence
from uuid import UUID

from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Reason
from memconsole.engine.ask.ranking import Document, Hit, Query
from memconsole.engine.propose import cleaning, conflicts, neighbours
from memconsole.engine.propose.cuts import Clash, Cut
from memconsole.engine.propose.neighbours import Likeness, NoteView, Pair
from memconsole.store import entities
from memconsole.store.cache import Models
from memconsole.store.models import Dispute, Memory, Space
from memconsole.text import editing
from memconsole.text.split import facts

_TRAITS = ("revision", "key", "protection", "type", "tier", "authority", "confidence", "inferred")


def nominate(
    new: Iterable[Document], search: Callable[[Sequence[Query]], list[list[Hit]]], models: Models
) -> list[Pair]:
    return neighbours.nominate(new, search, entities.aliases_of(models.space), models)


def closest(pairs: Sequence[Pair], new: set[UUID], models: Models) -> list[Likeness]:
    memories = Memory.objects.filter(pk__in={memory_id for pair in pairs for memory_id in pair})
    notes = {memory.id: _view(memory) for memory in memories}
    return neighbours.closest(pairs, new, notes, entities.aliases_of(models.space), models)


def clashes(pairs: Sequence[Pair], new: set[UUID], models: Models) -> list[Clash]:
    return conflicts.find(cleaning.read(closest(pairs, new, models), entities.aliases_of(models.space), models))


def can_cut(cut: Cut) -> bool:
    return _rest(cut) is not None


def operation(cut: Cut) -> Operation:
    rest = _rest(cut)
    given = [cut.note.id], [rest] if rest else []
    if not cut.clash:
        waits = "It may say what the other does, in other words." if cut.is_offer else ""
        return Operation(Op.REWRITE, *given, into=cut.keeper.id, waits=waits)
    if cut.keeper.last_observed_at >= cut.note.last_observed_at:
        return Operation(Op.UPDATE, *given, into=cut.keeper.id, judge=cut.clash.confirmed_by)
    return Operation(Op.FORGET, *given, into=cut.keeper.id, judge=cut.clash.confirmed_by, policy=Reason.OVERRULE)


def dispute(space: Space, clash: Clash) -> Dispute:
    how = Dispute.ANNOUNCED if clash.is_announced else "they cannot both be true now"
    return Dispute(space=space, older_id=clash.older.id, newer_id=clash.newer.id, how=how)


def _rest(cut: Cut) -> str | None:
    return editing.giving_way(cut.note.text, cut.claims) if cut.clash else editing.without(cut.note.text, cut.claims)


def _view(memory: Memory) -> NoteView:
    traits = {name: getattr(memory, name) for name in _TRAITS}
    return NoteView(memory.id, memory.text, facts(memory.text), memory.observed_at, memory.last_observed_at, **traits)
