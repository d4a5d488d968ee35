"""Routes for probes. An agent may add one and have them run, and is not shown those that judge it."""

from uuid import UUID

from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter, one, page
from memconsole.probes.models import Probe, Status
from memconsole.remembering import probing
from memconsole.schemas.inputs import ProbeIn
from memconsole.store.models import Space

router = SpaceRouter()


@router.route("GET", "/probes", KeyRole.ADMIN, replies.Page[replies.Probe])
def list_probes(caller: Caller, status: Status | None = None, cursor: str | None = None) -> Json:
    """For admins alone, because an agent that proposes changes must not see the probes that judge them."""

    def shown(probe: Probe) -> Json:
        plain = {name: getattr(probe, name) for name in ("kind", "answer", "surfaced", "author", "as_of")}
        details = {"claims": [claim.text for claim in probe.expected], "approved": bool(probe.approved_by)}
        return probing.result(probe) | plain | details

    found = caller.space.probes.filter(active=True)
    return page(found.filter(status=status) if status else found, cursor, shown)


def _result(space: Space, probe_id: UUID) -> Json:
    return probing.result(one(space.probes, str(probe_id)))


@router.route("POST", "/probes", KeyRole.AGENT, replies.ProbeResult, _result)
def add_probe(caller: Caller, body: ProbeIn) -> UUID:
    """Adds a probe and runs it. It gates from now on, and only a person can approve, edit or retire it."""
    return probing.add(caller.space, body, caller.actor).id


@router.route("POST", "/probes/run", KeyRole.AGENT, replies.Suite)
def run_probes(caller: Caller) -> Json:
    """Counts the probes' results for the space as it is now, and lists those that fail."""
    return probing.run(caller.space)
