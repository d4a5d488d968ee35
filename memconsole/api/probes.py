"""Routes for probes. An agent may add one and have them run, and is not shown those that judge it."""

from uuid import UUID

from django.http import HttpRequest
from ninja import Router

from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, idempotent, key_of, one, open_space, page
from memconsole.probes.models import Probe, Status
from memconsole.remembering import probing
from memconsole.schemas.inputs import ProbeIn

router = Router()


@router.get("/{space}/probes", response=replies.Page[replies.Probe])
def list_probes(request: HttpRequest, space: str, status: Status | None = None, cursor: str | None = None) -> Json:
    """For admins alone, because an agent that proposes changes must not see the probes that judge them."""

    def shown(probe: Probe) -> Json:
        plain = {name: getattr(probe, name) for name in ("kind", "answer", "surfaced", "author", "as_of")}
        details = {"claims": [claim.text for claim in probe.expected], "approved": bool(probe.approved_by)}
        return probing.result(probe) | plain | details

    found = open_space(request, space, KeyRole.ADMIN).probes.filter(active=True)
    return page(found.filter(status=status) if status else found, cursor, shown)


@router.post("/{space}/probes", response=replies.ProbeResult)
@idempotent(lambda space, probe_id: probing.result(one(space.probes.all(), str(probe_id))))
def add_probe(request: HttpRequest, space: str, body: ProbeIn) -> UUID:
    """Adds a probe and runs it. It gates from now on, and only a person can approve, edit or retire it."""
    return probing.add(open_space(request, space, KeyRole.AGENT), body, key_of(request).actor).id


@router.post("/{space}/probes/run", response=replies.Suite)
def run_probes(request: HttpRequest, space: str) -> Json:
    """Counts the probes' results for the space as it is now, and lists those that fail."""
    return probing.run(open_space(request, space, KeyRole.AGENT))
