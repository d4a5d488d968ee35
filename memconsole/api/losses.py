"""Routes for what leaves a space: alerts, deletions, restoring and erasing."""

from uuid import UUID

from django.http import HttpRequest
from ninja import Router

from consolidation import submit
from consolidation.models import ErasurePolicy
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, job_route, key_of, one, open_space, page
from memconsole.api.memories import change
from memconsole.api.runs import RunIn
from memconsole.core.errors import InvalidInput
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Extent, Target
from memconsole.health import alerts, deletions
from memconsole.health.models import Alert
from memconsole.schemas.inputs import Body

router = Router()


class EraseIn(RunIn):
    policy: ErasurePolicy = ErasurePolicy.REQUEST
    spare: list[str] = []
    """Ids of rows in the preview that are to stay."""


class EraseMoreIn(EraseIn):
    entity: str | None = None
    """Every memory that names it."""
    everything: bool = False
    also: list[str] = []
    """Ids of near matches in the preview that are to go too."""


class PreviewIn(Body):
    entity: str | None = None
    memory_id: UUID | None = None
    spare: list[str] = []
    also: list[str] = []


@router.get("/{space}/alerts", response=replies.Page[replies.Alert])
def list_alerts(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """The space's alerts. There is one for each offending change and kind."""
    found = open_space(request, space, KeyRole.READ)
    alerts.catch_up(found)
    return page(found.alerts.all(), cursor, _alert)


@router.post("/{space}/alerts/{alert_id}/acknowledge", response=replies.Alert)
def acknowledge_alert(request: HttpRequest, space: str, alert_id: str) -> Json:
    """Closes an alert. It takes an admin's key, so that an agent cannot silence the alert that it caused."""
    raised = open_space(request, space, KeyRole.ADMIN).alerts.all()
    alerts.acknowledge(raised.filter(pk=one(raised, alert_id).pk), key_of(request).actor)
    return _alert(one(raised, alert_id))


@router.get("/{space}/deletions", response=replies.Page[replies.Change])
def list_deletions(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """What left the space, who removed it and why."""
    return page(deletions.entries(open_space(request, space, KeyRole.READ)), cursor, change)


@job_route(router, "/{space}/memories/{memory_id}/restore")
def restore_memory(request: HttpRequest, space: str, memory_id: str) -> UUID:
    """Reverts what took this one memory out of the space. For admins."""
    memory = one(open_space(request, space, KeyRole.ADMIN).memories.all(), memory_id)
    return submit.restore(memory, key_of(request).actor).id


@job_route(router, "/{space}/memories/{memory_id}/erase")
def erase_memory(request: HttpRequest, space: str, memory_id: str, body: EraseIn = EraseIn()) -> UUID:  # noqa: B008
    """Destroys the text wherever it is held, without the gate and for good. For admins."""
    found = open_space(request, space, KeyRole.ADMIN)
    target = Target(one(found.memories.all(), memory_id).id, spare=frozenset(body.spare))
    return erase(found, target, key_of(request).actor, body.policy, dry_run=body.dry_run).id


@job_route(router, "/{space}/erase")
def erase_more(request: HttpRequest, space: str, body: EraseMoreIn) -> UUID:
    """Erases all about an entity, or the whole space. For admins."""
    found = open_space(request, space, KeyRole.ADMIN)
    if (body.entity is not None) == body.everything:
        raise InvalidInput('Give either an entity\'s name or "everything": true.')
    target = (
        Target() if body.entity is None else Target(None, (body.entity,), frozenset(body.spare), frozenset(body.also))
    )
    return erase(found, target, key_of(request).actor, body.policy, dry_run=body.dry_run).id


@router.post("/{space}/erase/preview", response=replies.Reach)
def preview_erasure(request: HttpRequest, space: str, body: PreviewIn) -> Json:
    """Every row that erasing an entity or a memory would touch, and the near matches. For admins."""
    found = open_space(request, space, KeyRole.ADMIN)
    if (body.entity is None) == (body.memory_id is None):
        raise InvalidInput("Give either an entity's name or a memory_id.")
    memory_id = one(found.memories.all(), str(body.memory_id)).id if body.memory_id else None
    names = () if body.entity is None else (body.entity,)
    return {
        "rows": list(
            map(vars, Extent(found, Target(memory_id, names, frozenset(body.spare), frozenset(body.also))).rows)
        )
    }


def _alert(alert: Alert) -> Json:
    shown = {name: getattr(alert, name) for name in ("id", "kind", "at", "summary", "run_id", "acknowledged_at")}
    return shown | {"ledger_id": alert.changeset_id}
