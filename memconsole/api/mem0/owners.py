"""The users, agents, apps and runs that have memories. Mem0 calls them entities, which means something else here."""

from django.db.models import Count, Max, Min, Q

from memconsole.api.common import Json
from memconsole.api.mem0 import rows
from memconsole.core.vocabulary import State
from memconsole.store.models import Space

KINDS = {name.removesuffix("_id"): name for name in rows.IDENTITIES}
_PARTS = ("scope__user", "scope__agent", "scope__project", *(f"metadata__{name}" for name in rows.IN_PROJECT))


def listed(space: Space) -> list[Json]:
    """Every owner, even one whose writes are all in quarantine, so that deleting every user passes none over."""
    stored = space.memories.filter(state__in=[State.CURRENT, State.QUARANTINED])
    current = Count("pk", filter=Q(state=State.CURRENT))
    groups = stored.values_list(*_PARTS).annotate(total=current, first=Min("created_at"), last=Max("created_at"))
    found: dict[tuple[str, str], Json] = {}
    for user, agent, project, app, run, total, first, last in groups:
        names = (user, agent, project if app is None and run is None else app, run)
        for kind, name in zip(KINDS, names, strict=True):
            if not (name and isinstance(name, str)):
                continue
            new = {"id": name, "name": name, "type": kind, "total_memories": 0, "created_at": first, "updated_at": last}
            owner = found.setdefault((kind, name), new)
            owner["total_memories"] += total
            owner["created_at"], owner["updated_at"] = min(owner["created_at"], first), max(owner["updated_at"], last)
    return [found[identity] for identity in sorted(found)]
