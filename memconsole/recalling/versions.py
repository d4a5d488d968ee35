"""One memory through its versions. Text is immutable here, and Mem0's client expects an id that outlives an edit."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet

from memconsole.store.models import Entry, Memory, Succession


def _main_line() -> QuerySet[Succession]:
    """A memory that was split goes on in the first of its parts."""
    siblings = Succession.objects.filter(predecessor=OuterRef("predecessor"), successor__lt=OuterRef("successor"))
    return Succession.objects.filter(~Exists(siblings))


def later(memory_id: UUID) -> list[UUID]:
    """The memory and its later versions, in order."""
    line = [memory_id]
    while link := _main_line().filter(predecessor=line[-1]).exclude(successor__in=line).first():
        line.append(link.successor_id)
    return line


def earlier(ids: Iterable[UUID]) -> dict[UUID, list[UUID]]:
    """Each memory's versions, from the first to itself. What was folded into a memory is no version of it."""
    lines = {memory_id: [memory_id] for memory_id in ids}
    growing = list(lines.values())
    while growing:
        links = _main_line().filter(
            successor__in=[line[0] for line in growing], successor__revision=F("changeset__revision")
        )
        oldest = dict(links.order_by("-predecessor").values_list("successor", "predecessor"))
        growing = [line for line in growing if line[0] in oldest and oldest[line[0]] not in line]
        for line in growing:
            line.insert(0, oldest[line[0]])
    return lines


def history(memory: Memory) -> QuerySet[Entry]:
    """The ledger's entries for the memory, for all that it replaced, and for all that replaced it."""
    family = {memory.id}
    for near, far in (("predecessor", "successor"), ("successor", "predecessor")):
        frontier = {memory.id}
        while frontier:
            frontier = set(Succession.objects.filter(**{f"{near}__in": frontier}).values_list(far, flat=True)) - family
            family |= frontier
    return Entry.objects.filter(memory__in=family).select_related("memory", "changeset")
