"""Runs and proposals in words, the same on every way in."""

import re
from collections import Counter
from typing import Any

from consolidation.models import GateVerdict, Outcome, Proposal, Run, RunKind, RunStatus
from memconsole.claims.compare import Verdict
from memconsole.core.text import plural


def summary(run: Run, outcomes: Counter[str] | None = None) -> str:
    if not run.is_finished:
        return f"{run.stage or ('Waiting for a worker' if run.status == RunStatus.QUEUED else 'Starting')}…"
    if run.error:
        return run.error
    if run.kind == RunKind.ERASURE:
        return f"{'Dry run. It would erase' if run.dry_run else 'Erased'} {reach(run.erasure.counts)}."
    if run.kind == RunKind.SNAPSHOT:
        return _snapshot(run)
    outcomes = Counter(run.proposals.values_list("outcome", flat=True)) if outcomes is None else outcomes
    asked = f" Found {run.disputes:,} contradiction{'s' * (run.disputes > 1)} for a person." if run.disputes else ""
    if not outcomes.total():
        return f"Found nothing to change.{asked}"
    if run.gate == GateVerdict.FAILED and run.kind == RunKind.CHANGESET and not outcomes[Outcome.REFUSED]:
        return _SINGLE[next(iter(outcomes))].format("repaired change")
    if run.kind != RunKind.CONSOLIDATION:
        return _SINGLE[next(iter(outcomes))].format("revert" if run.kind == RunKind.REVERT else "change")
    parts = [f"{outcomes[outcome]:,} {words}" for outcome, words in _COUNTED.items() if outcomes[outcome]]
    total = outcomes.total()
    proposed = f"{total:,} proposed change{'s' * (total > 1)}"
    return f"{'Dry run. ' * run.dry_run}Of {proposed}, {', '.join(parts)}.{asked}"


def _snapshot(run: Run) -> str:
    if not run.changeset:
        return "Nothing has changed since the last snapshot."
    moved = f"{run.changeset.entered:,} entered and {run.changeset.left:,} left"
    if run.gate == GateVerdict.PASSED:
        return f"{moved}, and nothing was lost."
    report = run.proposals.get().report
    lost = sum(finding["verdict"] != Verdict.KEPT for step in report["steps"] for finding in step["coverage"])
    failing = plural(len(report["regressions"]), "probe now fails", "probes now fail")
    return f"{moved}. {plural(lost, 'claim was', 'claims were')} lost or changed, and {failing}."


def reach(counts: dict[str, int]) -> str:
    """An erasure's counts, which are keyed by their plural."""
    names = sorted((name for name in counts if counts[name]), key=lambda name: (name != "memories", name))
    found = [plural(counts[name], re.sub("ies$", "y", name).removesuffix("s"), name) for name in names]
    return ", ".join(found) or "nothing"


_SINGLE: dict[str, str] = {
    Outcome.LANDED: "The {} passed the gate and landed.",
    Outcome.WOULD_LAND: "Dry run. The {} would pass the gate.",
    Outcome.REFUSED: "The gate refused the {}. Nothing was changed.",
    Outcome.HELD: "The {} waits for a person.",
    Outcome.WOULD_BE_HELD: "Dry run. The {} would wait for a person.",
    Outcome.APPROVED: "A person approved the {}, and it went through the gate again.",
    Outcome.REJECTED: "A person rejected the {}.",
}
_COUNTED = {
    Outcome.LANDED: "landed",
    Outcome.WOULD_LAND: "would land",
    Outcome.REFUSED: "refused by the gate",
    Outcome.HELD: "waiting for a person",
    Outcome.WOULD_BE_HELD: "would wait for a person",
    Outcome.APPROVED: "approved by a person",
    Outcome.REJECTED: "rejected by a person",
}


def refusal(run: Run) -> str:
    """Why a run landed nothing, in a few sentences."""
    return " ".join([summary(run), *[line for proposal in run.proposals.all() for line in objections(proposal)][:3]])


def objections(proposal: Proposal) -> list[str]:
    """Everything that keeps a proposal from landing as it was proposed."""
    report = _as_proposed(proposal)
    found = list(report.get("faults", []))
    for step in report.get("steps", []):
        found += [
            f"Coverage: {coverage(finding)}" for finding in step["coverage"] if finding["verdict"] != Verdict.KEPT
        ]
        found += [
            f"Grounding: {grounding(finding)}" for finding in step["grounding"] if finding["verdict"] != Verdict.KEPT
        ]
    found += [
        f"Probe “{failure['question']}” would fail. {failure['why']}" for failure in report.get("regressions", [])
    ]
    found += [f"No passing probe covers “{shown['text']}”" for shown in report.get("unverified", [])]
    return found + proposal.report.get("waits", [])


def failures(proposal: Proposal) -> dict[str, list[Any]]:
    """The objections as data, from which the proposer can mend its change."""
    report = _as_proposed(proposal)

    def unkept(check: str) -> list[dict[str, Any]]:
        findings = (finding for step in report.get("steps", []) for finding in step[check])
        return [finding for finding in findings if finding["verdict"] != Verdict.KEPT]

    return {
        "failed_probes": report.get("regressions", []),
        "lost_claims": unkept("coverage"),
        "ungrounded_claims": unkept("grounding"),
        "unverified": report.get("unverified", []),
    }


def _as_proposed(proposal: Proposal) -> dict[str, Any]:
    return proposal.repair["report"] if proposal.repair else proposal.report


def coverage(finding: dict[str, Any]) -> str:
    if finding["verdict"] == Verdict.LOST:
        return f"“{finding['claim']}” would be lost."
    lacks = f", which lacks {_listed(finding['missing'])}" if finding["missing"] else ""
    return f"“{finding['claim']}” would become “{finding['sentence']}”{lacks}."


def grounding(finding: dict[str, Any]) -> str:
    adds = f" Nothing supports {_listed(finding['missing'])}." if finding["missing"] else ""
    return f"“{finding['claim']}” does not follow from what it replaces or cites.{adds}"


def _listed(words: list[str]) -> str:
    return ", ".join(f"“{word}”" for word in words)
