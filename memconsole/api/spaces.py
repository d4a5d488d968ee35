"""Routes for a space as a whole: its name, its policy, its ledger and what waits for people."""

from django.http import HttpRequest
from ninja import Router

from consolidation import runs
from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import PAGE, Body, Json, key_of, open_space, page, parse_cursor
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import ConflictPolicy, Mode
from memconsole.erasure import deleting
from memconsole.evaluation import admission
from memconsole.store import spaces
from memconsole.store.models import Changeset, Space
from reviews import queues

router = Router()


class SpaceIn(Body):
    mode: Mode | None = None
    automatic_runs: bool | None = None
    conflict_policy: ConflictPolicy | None = None
    use_llm: bool | None = None
    local_llm: bool | None = None
    admission: bool | None = None


class NameIn(Body):
    name: str


class DeletionIn(Body):
    confirm: str
    """The space's name."""


@router.get("", response=replies.Page[replies.Space])
def list_spaces(request: HttpRequest, cursor: str | None = None) -> Json:
    """The spaces that the key opens."""
    return page(keys.spaces_of(key_of(request)), cursor, _shown)


@router.put("/{space}", response=replies.Space)
def put_space(request: HttpRequest, space: str, body: SpaceIn) -> Json:
    """Creates the space, which takes a key for every space, or changes its policy, which takes an admin's."""
    key = key_of(request)
    if key.every_space:
        keys.require_role(key, KeyRole.AGENT)
        spaces.find_or_create(space, body.mode or Mode.MANAGED, automatic_runs=body.automatic_runs is not False)
    with spaces.locked(open_space(request, space, KeyRole.AGENT)) as found:
        changes = {name: value for name, value in body if value not in (None, getattr(found, name))}
        if changes:
            keys.require_role(key, KeyRole.ADMIN)
        if "mode" in changes and found.revision:
            raise Conflict(f"{found} already holds memories, so it stays {found.mode}.")
        Space.objects.filter(pk=found.pk).update(**changes)
        if "admission" in changes:
            admission.set_policy(found, changes["admission"])
    if changes.get("automatic_runs") is False:
        runs.cancel_automatic(found, key.actor)
    return get_space(request, space)


@router.get("/{space}", response=replies.Space)
def get_space(request: HttpRequest, space: str) -> Json:
    """The space's policy and size."""
    return _shown(open_space(request, space, KeyRole.READ))


@router.patch("/{space}", response=replies.Space)
def rename_space(request: HttpRequest, space: str, body: NameIn) -> Json:
    """Renames the space, which takes an admin's key. Its keys go on working, under the new address."""
    return _shown(spaces.rename(open_space(request, space, KeyRole.ADMIN), body.name))


@router.delete("/{space}", response=replies.Space)
def delete_space(request: HttpRequest, space: str, body: DeletionIn) -> Json:
    """Deletes the space and all that it holds, for good, which takes an admin's key. Returns it as it was."""
    found = open_space(request, space, KeyRole.ADMIN)
    deleting.delete_space(found, body.confirm)
    return _shown(found)


def _shown(space: Space) -> Json:
    return {name: getattr(space, name) for name in replies.Space.model_fields}


@router.get("/{space}/ledger", response=replies.Page[replies.Changeset])
def list_ledger(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """Every changeset that landed, and what it did to each memory."""

    def shown(changeset: Changeset) -> Json:
        entries = [
            {"memory_id": entry.memory_id, "kind": entry.kind, "reason": entry.reason, "state": entry.state}
            for entry in changeset.entries.all()
        ]
        facts = {name: getattr(changeset, name) for name in ("id", "revision", "at", "actor", "reason", "size")}
        return {**facts, "entries": entries}

    return page(open_space(request, space, KeyRole.READ).changesets.prefetch_related("entries"), cursor, shown)


@router.get("/{space}/reviews", response=replies.Page[replies.ReviewItem])
def list_reviews(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """What waits for a person. No key can decide on it."""
    found = open_space(request, space, KeyRole.READ)
    items = queues.open_items(found, after=parse_cursor(cursor) if cursor else None, limit=PAGE + 1)
    return {
        "items": [{"id": item.id, "queue": item.queue.name, "memory_ids": item.memory_ids} for item in items[:PAGE]],
        "next_cursor": str(items[PAGE - 1].id) if len(items) > PAGE else None,
    }
