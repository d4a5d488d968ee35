"""Routes for what leaves a space: alerts, deletions, restoring and erasing."""

from uuid import UUID

from consolidation import submit
from consolidation.models import ErasurePolicy
from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter, one, page
from memconsole.api.runs import RunIn
from memconsole.core.errors import InvalidInput
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Extent, Target
from memconsole.health import alerts, deletions
from memconsole.health.models import Alert
from memconsole.schemas.inputs import Body

router = SpaceRouter()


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


@router.route("GET", "/alerts", KeyRole.READ, replies.Page[replies.Alert])
def list_alerts(caller: Caller, cursor: str | None = None) -> Json:
    """The space's alerts. There is one for each offending change and kind."""
    alerts.catch_up(caller.space)
    return page(caller.space.alerts, cursor)


@router.route("POST", "/alerts/{alert_id}/acknowledge", KeyRole.ADMIN, replies.Alert)
def acknowledge_alert(caller: Caller, alert_id: str) -> Alert:
    """Closes an alert. It takes an admin's key, so that an agent cannot silence the alert that it caused."""
    raised = caller.space.alerts
    alerts.acknowledge(raised.filter(pk=one(raised, alert_id).pk), caller.actor)
    return one(raised, alert_id)


@router.route("GET", "/deletions", KeyRole.READ, replies.Page[replies.Change])
def list_deletions(caller: Caller, cursor: str | None = None) -> Json:
    """What left the space, who removed it and why."""
    return page(deletions.entries(caller.space), cursor)


@router.job("POST", "/memories/{memory_id}/restore", KeyRole.ADMIN)
def restore_memory(caller: Caller, memory_id: str) -> UUID:
    """Reverts what took this one memory out of the space. For admins."""
    return submit.restore(one(caller.space.memories, memory_id), caller.actor).id


@router.job("POST", "/memories/{memory_id}/erase", KeyRole.ADMIN)
def erase_memory(caller: Caller, memory_id: str, body: EraseIn = EraseIn()) -> UUID:  # noqa: B008
    """Destroys the text wherever it is held, without the gate and for good. For admins."""
    target = Target(one(caller.space.memories, memory_id).id, spare=frozenset(body.spare))
    return erase(caller.space, target, caller.actor, body.policy, dry_run=body.dry_run).id


@router.job("POST", "/erase", KeyRole.ADMIN)
def erase_more(caller: Caller, body: EraseMoreIn) -> UUID:
    """Erases all about an entity, or the whole space. For admins."""
    if (body.entity is not None) == body.everything:
        raise InvalidInput('Give either an entity\'s name or "everything": true.')
    target = Target() if body.everything else _target(None, body)
    return erase(caller.space, target, caller.actor, body.policy, dry_run=body.dry_run).id


@router.route("POST", "/erase/preview", KeyRole.ADMIN, replies.Reach)
def preview_erasure(caller: Caller, body: PreviewIn) -> Extent:
    """Every row that erasing an entity or a memory would touch, and the near matches. For admins."""
    if (body.entity is None) == (body.memory_id is None):
        raise InvalidInput("Give either an entity's name or a memory_id.")
    memory_id = one(caller.space.memories, str(body.memory_id)).id if body.memory_id else None
    return Extent(caller.space, _target(memory_id, body))


def _target(memory_id: UUID | None, body: EraseMoreIn | PreviewIn) -> Target:
    return Target(memory_id, () if body.entity is None else (body.entity,), frozenset(body.spare), frozenset(body.also))
