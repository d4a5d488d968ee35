"""A run as routes and tools return it."""

from typing import Any

from consolidation import explain
from consolidation.models import GateVerdict, Proposal, Run, RunKind


def brief(run: Run) -> dict[str, Any]:
    plain = ("id", "status", "kind", "trigger", "dry_run", "created_at", "finished_at")
    optional = {"gate": run.gate, "error": run.error, "ledger_id": run.changeset_id}
    return {name: getattr(run, name) for name in plain} | {name: value or None for name, value in optional.items()}


def job(run: Run) -> dict[str, Any]:
    proposals = run.proposals.order_by("id") if run.is_finished else []
    erased = {"erased": run.erasure.counts} if run.kind == RunKind.ERASURE else {}
    told: dict[str, Any] = {
        "summary": explain.summary(run),
        "proposals": list(map(_proposal, proposals)),
        "llm": run.llm,
        "result": run.result,
    }
    failed = [proposal for proposal in told["proposals"] if proposal["gate"] == GateVerdict.FAILED]
    unsure = {"unsure": bool(failed) and all(proposal["unsure"] for proposal in failed)}
    return brief(run) | unsure | told | erased


def _proposal(proposal: Proposal) -> dict[str, Any]:
    return {
        "gate": proposal.gate,
        "unsure": proposal.is_unsure,
        "outcome": proposal.outcome,
        "repairs": proposal.repair["methods"] if proposal.repair else [],
        "objections": explain.objections(proposal),
        **explain.failures(proposal),
        "operations": [
            {name: step[name] for name in ("reason", "before", "after")} for step in proposal.report.get("steps", [])
        ],
    }
