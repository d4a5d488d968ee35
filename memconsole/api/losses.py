"""Routes for what leaves a space: alerts, deletions, restoring and erasing."""

from django.http import HttpRequest
from ninja import Router

from consolidation import submit
from consolidation.models import ErasurePolicy
from memconsole.access.models import KeyRole
from memconsole.actions.erasure.erase import erase
from memconsole.actions.erasure.reach import Target
from memconsole.api.common import Json, key_of, one, open_space, page
from memconsole.api.runs import RunIn, job
from memconsole.core.errors import InvalidInput
from memconsole.health import alerts, deletions
from memconsole.health.models import Alert
from memconsole.store.models import Entry

router = Router()


class EraseIn(RunIn):
    policy: ErasurePolicy = ErasurePolicy.REQUEST


class EraseMoreIn(EraseIn):
    entity: str | None = None
    everything: bool = False


@router.get("/{space}/alerts")
def list_alerts(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    found = open_space(request, space, KeyRole.READ)
    alerts.catch_up(found)
    return page(found.alerts.all(), cursor, _alert)


@router.post("/{space}/alerts/{alert_id}/acknowledge")
def acknowledge(request: HttpRequest, space: str, alert_id: str) -> Json:
    """For admins, so that an agent cannot silence the alert that it caused."""
    raised = open_space(request, space, KeyRole.ADMIN).alerts.all()
    alerts.acknowledge(raised.filter(pk=one(raised, alert_id).pk), key_of(request).actor)
    return _alert(one(raised, alert_id))


@router.get("/{space}/deletions")
def list_deletions(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    return page(deletions.entries(open_space(request, space, KeyRole.READ)), cursor, _deletion)


@router.post("/{space}/memories/{memory_id}/restore")
def restore(request: HttpRequest, space: str, memory_id: str) -> Json:
    memory = one(open_space(request, space, KeyRole.ADMIN).memories.all(), memory_id)
    return job(submit.restore(memory, key_of(request).actor))


@router.post("/{space}/memories/{memory_id}/erase")
def erase_memory(request: HttpRequest, space: str, memory_id: str, body: EraseIn = EraseIn()) -> Json:  # noqa: B008
    found = open_space(request, space, KeyRole.ADMIN)
    target = Target(one(found.memories.all(), memory_id).id)
    return job(erase(found, target, key_of(request).actor, body.policy, dry_run=body.dry_run))


@router.post("/{space}/erase")
def erase_more(request: HttpRequest, space: str, body: EraseMoreIn) -> Json:
    found = open_space(request, space, KeyRole.ADMIN)
    if (body.entity is not None) == body.everything:
        raise InvalidInput('Give either an entity\'s name or "everything": true.')
    target = Target() if body.entity is None else Target(names=(body.entity,))
    return job(erase(found, target, key_of(request).actor, body.policy, dry_run=body.dry_run))


def _alert(alert: Alert) -> Json:
    shown = {name: getattr(alert, name) for name in ("id", "kind", "at", "summary", "run_id", "acknowledged_at")}
    return shown | {"ledger_id": alert.changeset_id}


def _deletion(entry: Entry) -> Json:
    what = {"memory_id": entry.memory_id, "text": entry.memory.text, "state": entry.state, "reason": entry.reason}
    change = {"at": entry.changeset.at, "actor": entry.changeset.actor, "ledger_id": entry.changeset_id}
    return what | change | {"superseded_by": entry.successors}
