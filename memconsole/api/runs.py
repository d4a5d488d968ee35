"""Routes for what goes through the gate. Each answers with a job to poll."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field

from consolidation import submit
from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter, each, one, page
from memconsole.changing import changes
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.operations import Op, Operation
from memconsole.schemas import jobs
from memconsole.schemas.inputs import Body, SourceIn
from memconsole.store.models import Memory, Space

router = SpaceRouter()

Wait = Annotated[int, Field(ge=0, le=changes.WAIT_SECONDS, description="Seconds to wait for the job to finish.")]


class RunIn(Body):
    dry_run: bool = False
    """Reports what would happen, and changes nothing."""


class OperationIn(Body):
    op: Op
    ids: list[UUID]
    """The memories that it replaces."""
    texts: list[str] | None = None
    """What takes their place. For a rewrite, an empty list claims that they are redundant."""
    into: UUID | None = None
    """A stored memory that takes their place."""
    sources: list[SourceIn] = []
    observed_at: datetime | None = None
    """For an update: when the fact changed."""

    def operation(self) -> Operation:
        if self.op == Op.REWRITE and self.texts is None and not self.into:
            raise InvalidInput("a rewrite needs texts. Send [] if the memories are redundant.")
        sources = [source.citation() for source in self.sources]
        return Operation(self.op, self.ids, self.texts or [], self.into, sources, self.observed_at)


class ChangesetIn(RunIn):
    operations: list[OperationIn] = Field(max_length=limits.OPERATIONS_PER_CHANGESET)
    repair: bool = False
    """Lets the gate mend a rewrite that fails."""


class UpdateIn(RunIn):
    text: str
    """The whole new text. Sentences that have not changed must stay in it."""
    sources: list[SourceIn] = []
    """What says that the fact has changed. Without any, the update is the agent's own word."""
    observed_at: datetime | None = None
    """When the fact changed."""


@router.job("POST", "/runs", KeyRole.AGENT)
def start_run(caller: Caller, body: RunIn = RunIn()) -> UUID:  # noqa: B008
    """Consolidates the space: proposes changes, gates them, and publishes those that pass."""
    return submit.consolidation(caller.space, caller.actor, dry_run=body.dry_run).id


@router.route("GET", "/runs", KeyRole.READ, replies.Page[replies.Run])
def list_runs(caller: Caller, cursor: str | None = None) -> Json:
    """Every job of the space, of any kind."""
    return page(caller.space.runs, cursor, jobs.brief)


@router.route("GET", "/runs/{run_id}", KeyRole.READ, replies.Job)
def get_run(caller: Caller, run_id: str, wait: Wait = 0) -> Json:
    """A job of any kind, with what the gate made of each proposal."""
    run = one(caller.space.runs, run_id)
    return jobs.job(changes.wait(run, wait) if wait else run)


@router.job("POST", "/changesets", KeyRole.AGENT)
def propose(caller: Caller, body: ChangesetIn) -> UUID:
    """Operations that land together or not at all. If the gate refuses, the job says which probes failed and why."""
    operations = each(OperationIn.operation, body.operations, "operations.{}: ")
    return submit.changeset(caller.space, operations, caller.actor, dry_run=body.dry_run, repair=body.repair).id


@router.route("GET", "/changesets/{run_id}", KeyRole.READ, replies.Job)
def get_changeset(caller: Caller, run_id: str, wait: Wait = 0) -> Json:
    """The job that proposing a changeset gave."""
    return get_run(caller, run_id, wait)


@router.job("POST", "/memories/{memory_id}/update", KeyRole.AGENT)
def update_memory(caller: Caller, memory_id: str, body: UpdateIn) -> UUID:
    """Supersedes the memory with a newer fact. If it is protected, the change waits for a person."""
    sources = [source.citation() for source in body.sources]
    operation = changes.update(_current(caller.space, memory_id), body.text, sources, body.observed_at)
    return submit.changeset(caller.space, [operation], caller.actor, dry_run=body.dry_run).id


@router.job("POST", "/memories/{memory_id}/forget", KeyRole.AGENT)
def forget_memory(caller: Caller, memory_id: str, body: RunIn = RunIn()) -> UUID:  # noqa: B008
    """Retires the memory, which can be restored. If it is protected, the change waits for a person."""
    operations = changes.forget([_current(caller.space, memory_id).id])
    return submit.changeset(caller.space, operations, caller.actor, dry_run=body.dry_run).id


@router.job("POST", "/ledger/{changeset_id}/revert", KeyRole.ADMIN)
def revert(caller: Caller, changeset_id: str, body: RunIn = RunIn()) -> UUID:  # noqa: B008
    """Undoes a changeset, and keeps later writes. For admins."""
    landed = one(caller.space.changesets, changeset_id)
    return submit.revert(landed, caller.actor, dry_run=body.dry_run).id


def _current(space: Space, memory_id: str) -> Memory:
    return changes.current(space, one(space.memories, memory_id).id)
