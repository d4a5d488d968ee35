"""Routes for what goes through the gate. Each answers with a job to poll."""

from datetime import datetime
from uuid import UUID

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from consolidation import explain, submit
from consolidation.models import Proposal, Run, RunKind
from memconsole.access.models import KeyRole
from memconsole.api.common import Body, Json, SourceIn, key_of, one, open_space, page
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.operations import Op, Operation

router = Router()


class RunIn(Body):
    dry_run: bool = False


class OperationIn(Body):
    op: Op
    ids: list[UUID]
    texts: list[str] | None = None
    into: UUID | None = None
    sources: list[SourceIn] = []
    observed_at: datetime | None = None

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


@router.post("/{space}/runs")
def start_run(request: HttpRequest, space: str, body: RunIn = RunIn()) -> Json:  # noqa: B008
    found = open_space(request, space, KeyRole.AGENT)
    return job(submit.consolidation(found, key_of(request).actor, dry_run=body.dry_run))


@router.get("/{space}/runs")
def list_runs(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    return page(open_space(request, space, KeyRole.READ).runs.all(), cursor, _brief)


@router.get("/{space}/runs/{run_id}")
def get_run(request: HttpRequest, space: str, run_id: str) -> Json:
    return job(one(open_space(request, space, KeyRole.READ).runs.all(), run_id))


@router.post("/{space}/changesets")
def propose(request: HttpRequest, space: str, body: ChangesetIn) -> Json:
    found = open_space(request, space, KeyRole.AGENT)
    operations = [operation.operation(position) for position, operation in enumerate(body.operations)]
    return job(submit.changeset(found, operations, key_of(request).actor, dry_run=body.dry_run, repair=body.repair))


@router.get("/{space}/changesets/{run_id}")
def get_changeset(request: HttpRequest, space: str, run_id: str) -> Json:
    return get_run(request, space, run_id)


@router.post("/{space}/ledger/{changeset_id}/revert")
def revert(request: HttpRequest, space: str, changeset_id: str, body: RunIn = RunIn()) -> Json:  # noqa: B008
    landed = one(open_space(request, space, KeyRole.ADMIN).changesets.all(), changeset_id)
    return job(submit.revert(landed, key_of(request).actor, dry_run=body.dry_run))


def _brief(run: Run) -> Json:
    plain = ("id", "status", "kind", "trigger", "dry_run", "created_at", "finished_at")
    optional = {"gate": run.gate, "error": run.error, "ledger_id": run.changeset_id}
    return {name: getattr(run, name) for name in plain} | {name: value or None for name, value in optional.items()}


def job(run: Run) -> Json:
    proposals = run.proposals.order_by("id") if run.is_finished else []
    erased = {"erased": run.erasure.counts} if run.kind == RunKind.ERASURE else {}
    return {**_brief(run), "summary": explain.summary(run), "proposals": list(map(_proposal, proposals)), **erased}


def _proposal(proposal: Proposal) -> Json:
    return {
        "gate": proposal.gate,
        "outcome": proposal.outcome,
        "repairs": proposal.repair["methods"] if proposal.repair else [],
        "objections": explain.objections(proposal),
        "operations": [
            {name: step[name] for name in ("reason", "before", "after")} for step in proposal.report.get("steps", [])
        ],
    }
