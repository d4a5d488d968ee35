"""Routes for what goes through the gate. Each answers with a job to poll."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from consolidation import submit
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Body, Json, job_route, key_of, one, open_space, page
from memconsole.changing import changes
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.operations import Op, Operation
from memconsole.schemas import jobs
from memconsole.schemas.inputs import SourceIn
from memconsole.store.models import Memory, Space

router = Router()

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

    def operation(self, position: int) -> Operation:
        if self.op == Op.REWRITE and self.texts is None and not self.into:
            raise InvalidInput(f"operations.{position}: a rewrite needs texts. Send [] if the memories are redundant.")
        try:
            sources = [source.citation() for source in self.sources]
            return Operation(self.op, self.ids, self.texts or [], self.into, sources, self.observed_at)
        except InvalidInput as error:
            raise InvalidInput(f"operations.{position}: {error}") from None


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


@job_route(router, "/{space}/runs")
def start_run(request: HttpRequest, space: str, body: RunIn = RunIn()) -> UUID:  # noqa: B008
    """Consolidates the space: proposes changes, gates them, and publishes those that pass."""
    found = open_space(request, space, KeyRole.AGENT)
    return submit.consolidation(found, key_of(request).actor, dry_run=body.dry_run).id


@router.get("/{space}/runs", response=replies.Page[replies.Run])
def list_runs(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """Every job of the space, of any kind."""
    return page(open_space(request, space, KeyRole.READ).runs.all(), cursor, jobs.brief)


@router.get("/{space}/runs/{run_id}", response=replies.Job, exclude_unset=True)
def get_run(request: HttpRequest, space: str, run_id: str, wait: Wait = 0) -> Json:
    """A job of any kind, with what the gate made of each proposal."""
    run = one(open_space(request, space, KeyRole.READ).runs.all(), run_id)
    return jobs.job(changes.wait(run, wait) if wait else run)


@job_route(router, "/{space}/changesets")
def propose(request: HttpRequest, space: str, body: ChangesetIn) -> UUID:
    """Operations that land together or not at all. If the gate refuses, the job says which probes failed and why."""
    found = open_space(request, space, KeyRole.AGENT)
    operations = [operation.operation(position) for position, operation in enumerate(body.operations)]
    return submit.changeset(found, operations, key_of(request).actor, dry_run=body.dry_run, repair=body.repair).id


@router.get("/{space}/changesets/{run_id}", response=replies.Job, exclude_unset=True)
def get_changeset(request: HttpRequest, space: str, run_id: str, wait: Wait = 0) -> Json:
    """The job that proposing a changeset gave."""
    return get_run(request, space, run_id, wait)


@job_route(router, "/{space}/memories/{memory_id}/update")
def update_memory(request: HttpRequest, space: str, memory_id: str, body: UpdateIn) -> UUID:
    """Supersedes the memory with a newer fact. If it is protected, the change waits for a person."""
    found = open_space(request, space, KeyRole.AGENT)
    sources = [source.citation() for source in body.sources]
    operation = changes.update(_current(found, memory_id), body.text, sources, body.observed_at)
    return submit.changeset(found, [operation], key_of(request).actor, dry_run=body.dry_run).id


@job_route(router, "/{space}/memories/{memory_id}/forget")
def forget_memory(request: HttpRequest, space: str, memory_id: str, body: RunIn = RunIn()) -> UUID:  # noqa: B008
    """Retires the memory, which can be restored. If it is protected, the change waits for a person."""
    found = open_space(request, space, KeyRole.AGENT)
    operations = changes.forget([_current(found, memory_id).id])
    return submit.changeset(found, operations, key_of(request).actor, dry_run=body.dry_run).id


@job_route(router, "/{space}/ledger/{changeset_id}/revert")
def revert(request: HttpRequest, space: str, changeset_id: str, body: RunIn = RunIn()) -> UUID:  # noqa: B008
    """Undoes a changeset, and keeps later writes. For admins."""
    landed = one(open_space(request, space, KeyRole.ADMIN).changesets.all(), changeset_id)
    return submit.revert(landed, key_of(request).actor, dry_run=body.dry_run).id


def _current(space: Space, memory_id: str) -> Memory:
    return changes.current(space, one(space.memories.all(), memory_id).id)
