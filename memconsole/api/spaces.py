"""Routes for a space as a whole: its policy, its ledger, its probes and what waits for people."""

from django.http import HttpRequest
from ninja import Router

from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.api.common import PAGE, Body, Json, key_of, open_space, page, parse_cursor
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import ConflictPolicy, Mode
from memconsole.probes.models import Probe, Status
from memconsole.store import spaces
from memconsole.store.models import Changeset, Space
from reviews import queues

router = Router()


class SpaceIn(Body):
    mode: Mode | None = None
    automatic_runs: bool | None = None
    conflict_policy: ConflictPolicy | None = None
    use_llm: bool | None = None


@router.put("/{space}")
def put_space(request: HttpRequest, space: str, body: SpaceIn) -> Json:
    key = key_of(request)
    if not key.space_id:
        keys.require_role(key, KeyRole.AGENT)
        spaces.find_or_create(space, body.mode or Mode.MANAGED, automatic_runs=body.automatic_runs is not False)
    with spaces.locked(open_space(request, space, KeyRole.AGENT)) as found:
        changes = {name: value for name, value in body if value not in (None, getattr(found, name))}
        if changes:
            keys.require_role(key, KeyRole.ADMIN)
        if "mode" in changes and found.revision:
            raise Conflict(f"{found} already holds memories, so it stays {found.mode}.")
        Space.objects.filter(pk=found.pk).update(**changes)
    return get_space(request, space)


@router.get("/{space}")
def get_space(request: HttpRequest, space: str) -> Json:
    found = open_space(request, space, KeyRole.READ)
    return {
        name: getattr(found, name)
        for name in ("name", "mode", "automatic_runs", "conflict_policy", "use_llm", "revision", "size")
    }


@router.get("/{space}/ledger")
def ledger(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    def shown(changeset: Changeset) -> Json:
        entries = [
            {"memory_id": entry.memory_id, "kind": entry.kind, "reason": entry.reason, "state": entry.state}
            for entry in changeset.entries.all()
        ]
        facts = {name: getattr(changeset, name) for name in ("id", "revision", "at", "actor", "reason", "size")}
        return {**facts, "entries": entries}

    return page(open_space(request, space, KeyRole.READ).changesets.prefetch_related("entries"), cursor, shown)


@router.get("/{space}/probes")
def probes(request: HttpRequest, space: str, status: Status | None = None, cursor: str | None = None) -> Json:
    """For admins alone, because an agent that proposes changes must not see the probes that judge them."""

    def shown(probe: Probe) -> Json:
        names = ("id", "memory_id", "kind", "question", "answer", "status", "surfaced", "weak", "author", "as_of")
        details = {"claims": [claim.text for claim in probe.expected], "approved": bool(probe.approved_by)}
        return {name: getattr(probe, name) for name in names} | details | {"why": probe.result.get("why", "")}

    found = open_space(request, space, KeyRole.ADMIN).probes.filter(active=True)
    return page(found.filter(status=status) if status else found, cursor, shown)


@router.get("/{space}/reviews")
def reviews(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    found = open_space(request, space, KeyRole.READ)
    items = queues.open_items(found, after=parse_cursor(cursor) if cursor else None, limit=PAGE + 1)
    return {
        "items": [{"id": item.id, "queue": item.queue.name, "memory_ids": item.memory_ids} for item in items[:PAGE]],
        "next_cursor": str(items[PAGE - 1].id) if len(items) > PAGE else None,
    }
