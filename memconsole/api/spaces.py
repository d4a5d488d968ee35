"""Routes for a space as a whole: its name, its policy, its ledger and what waits for people."""

from django.http import HttpRequest

from consolidation import runs
from memconsole.access import keys
from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import PAGE, Json, SpaceRouter, first_page, key_of, page, parse_cursor
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import ConflictPolicy, Mode
from memconsole.erasure import deleting
from memconsole.evaluation import admission
from memconsole.schemas.inputs import Body
from memconsole.store import spaces
from memconsole.store.models import Space
from reviews import queues

router = SpaceRouter()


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
    return page(keys.spaces_of(key_of(request)), cursor)


@router.put("/{space}", response=replies.Space)
def put_space(request: HttpRequest, space: str, body: SpaceIn) -> Space:
    """Creates the space, which takes a key for every space, or changes its policy, which takes an admin's."""
    key = key_of(request)
    if key.every_space:
        keys.require_role(key, KeyRole.AGENT)
        spaces.find_or_create(space, body.mode or Mode.MANAGED, automatic_runs=body.automatic_runs is not False)
    with spaces.locked(keys.space_for(key, space, KeyRole.AGENT)) as found:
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
    return keys.space_for(key, space, KeyRole.READ)


@router.route("GET", "", KeyRole.READ, replies.Space)
def get_space(caller: Caller) -> Space:
    """The space's policy and size."""
    return caller.space


@router.route("PATCH", "", KeyRole.ADMIN, replies.Space)
def rename_space(caller: Caller, body: NameIn) -> Space:
    """Renames the space, which takes an admin's key. Its keys go on working, under the new address."""
    return spaces.rename(caller.space, body.name)


@router.route("DELETE", "", KeyRole.ADMIN, replies.Space)
def delete_space(caller: Caller, body: DeletionIn) -> Space:
    """Deletes the space and all that it holds, for good, which takes an admin's key. Returns it as it was."""
    deleting.delete_space(caller.space, body.confirm)
    return caller.space


@router.route("GET", "/ledger", KeyRole.READ, replies.Page[replies.Changeset])
def list_ledger(caller: Caller, cursor: str | None = None) -> Json:
    """Every changeset that landed, and what it did to each memory."""
    return page(caller.space.changesets.prefetch_related("entries"), cursor)


@router.route("GET", "/reviews", KeyRole.READ, replies.Page[replies.ReviewItem])
def list_reviews(caller: Caller, cursor: str | None = None) -> Json:
    """What waits for a person. No key can decide on it."""
    items = queues.open_items(caller.space, after=parse_cursor(cursor) if cursor else None, limit=PAGE + 1)
    return first_page(items, lambda item: {"id": item.id, "queue": item.queue.name, "memory_ids": item.memory_ids})
