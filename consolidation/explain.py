"""Runs and proposals in words, the same on every way in."""

import re
from collections import Counter
from typing import Any

from consolidation.models import GateVerdict, Outcome, Proposal, Run, RunKind, RunStatus
from memconsole.core.text import plural, quoted
from memconsole.engine.comparing.compare import Verdict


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
    if run.overruled and run.changeset_id:
        return "A person overruled the gate, and the change landed."
    if run.gate == GateVerdict.FAILED and run.kind == RunKind.CHANGESET and not outcomes[Outcome.REFUSED]:
        is_unsure = run.proposals.filter(report__unsure=True).exists()
        return _SINGLE[next(iter(outcomes))].format(
            "change that the judge is unsure of" if is_unsure else "repaired change"
        )
    if run.kind != RunKind.CONSOLIDATION and len(outcomes) == 1:
        return _SINGLE[next(iter(outcomes))].format("revert" if run.kind == RunKind.REVERT else "change")
    parts = [f"{outcomes[outcome]:,} {words}" for outcome, words in _COUNTED.items() if outcomes[outcome]]
    total = outcomes.total()
    proposed = f"{total:,} proposed change{'s' * (total > 1)}"
    return f"{'Dry run. ' * run.dry_run}Of {proposed}, {', '.join(parts)}.{asked}"


def _snapshot(run: Run) -> str:
    if run.dry_run:
        lost = _count_unkept(run.proposals.get().report)
        cost = f" that would have lost or changed {plural(lost, 'claim')}" if lost else ""
        return f"The guard stopped a write{cost}."
    if not run.changeset:
        return "Nothing has changed since the last snapshot."
    moved = f"{run.changeset.entered:,} added and {run.changeset.left:,} removed"
    if run.overruled:
        return f"{moved}, as a person decided in the console."
    if run.gate == GateVerdict.PASSED:
        return f"{moved}, and nothing was lost."
    report = run.proposals.get().report
    failing = plural(len(report["regressions"]), "probe now fails", "probes now fail")
    return f"{moved}. {plural(_count_unkept(report), 'claim was', 'claims were')} lost or changed, and {failing}."


def _count_unkept(report: dict[str, Any]) -> int:
    return sum(len(_unkept(step["coverage"])) for step in report["steps"])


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
    if report.get("overruled") and proposal.outcome == Outcome.LANDED:
        return []
    found = list(report.get("faults", []))
    for step in report.get("steps", []):
        found += [f"Coverage: {coverage(finding)}" for finding in _unkept(step["coverage"])]
        found += [f"Grounding: {grounding(finding)}" for finding in _unkept(step["grounding"])]
    found += [f"Probe “{failure['question']}” would fail. {failure['why']}" for failure in other_regressions(report)]
    found += [f"No passing probe covers “{shown['text']}”" for shown in report.get("unverified", [])]
    return found + proposal.report.get("waits", [])


_FINDING = ("claim", "verdict", "sentence", "memory_ids", "missing", "spans", "unsure")
_DEFAULTS: dict[str, Any] = {"spans": [], "unsure": False}  # which a stored report may lack
_FAILURE = ("probe_id", "question", "why", "retrieved")


def failures(proposal: Proposal) -> dict[str, list[Any]]:
    """The objections as data, from which the proposer can mend its change."""
    report = _as_proposed(proposal)

    def unkept(check: str) -> list[dict[str, Any]]:
        findings = _unkept([finding for step in report.get("steps", []) for finding in step[check]])
        return [{name: (_DEFAULTS | finding)[name] for name in _FINDING} for finding in findings]

    return {
        "failed_probes": [{name: failure[name] for name in _FAILURE} for failure in report.get("regressions", [])],
        "lost_claims": unkept("coverage"),
        "ungrounded_claims": unkept("grounding"),
        "unverified": report.get("unverified", []),
    }


def _as_proposed(proposal: Proposal) -> dict[str, Any]:
    return proposal.repair["report"] if proposal.repair else proposal.report


def doubts(report: dict[str, Any]) -> list[dict[str, Any]]:
    """The findings that the judge was unsure of."""
    findings = [f for step in report.get("steps", []) for f in (*step["coverage"], *step["grounding"])]
    findings += [f for failure in report.get("regressions", []) for f in failure.get("unkept", [])]
    return [finding for finding in findings if finding.get("unsure")]


def other_regressions(report: dict[str, Any]) -> list[dict[str, Any]]:
    """The failing probes, less those that fail on a claim which coverage already names."""
    named = {finding["claim"] for step in report.get("steps", []) for finding in _unkept(step["coverage"])}
    return [
        failure
        for failure in report.get("regressions", [])
        if not failure.get("unkept") or not {finding["claim"] for finding in failure["unkept"]} <= named
    ]


def coverage(finding: dict[str, Any]) -> str:
    claim, sentence, missing = f"“{finding['claim']}”", f"“{finding['sentence']}”", quoted(finding["missing"])
    if finding.get("unsure"):
        hint = f" It does not say {missing} in so many words." if missing else ""
        return f"The judge is unsure whether {sentence} can stand for {claim}.{hint}"
    if finding["verdict"] == Verdict.LOST:
        return f"{claim} would be lost. Say it in the new text."
    swaps = _swaps(finding, "{0} would become {1}")
    rest = quoted(one for one in finding["missing"] if not any(old in one for old, _ in finding.get("replaced", [])))
    if swaps:
        return f"{claim} would become {sentence}: {swaps}." + f" It also leaves out {rest}." * bool(rest)
    if missing:
        fault = "no longer says" if finding["verdict"] == Verdict.CHANGED else "leaves out"
        return f"{claim} would become {sentence}, which {fault} {missing}. Put that back."
    return f"{claim} would become {sentence}, which does not say the same. Stay closer to its words."


def grounding(finding: dict[str, Any]) -> str:
    claim, missing = f"“{finding['claim']}”", quoted(finding["missing"])
    closest = f" The closest there is “{finding['sentence']}”" if finding["sentence"] else ""
    if finding.get("unsure"):
        return f"The judge is unsure whether {claim} follows from what it replaces or cites.{closest}"
    if swaps := _swaps(finding, "{0} where that has {1}"):
        return f"{claim} does not follow from what it replaces or cites: it has {swaps}."
    if missing and finding["verdict"] != Verdict.LOST:
        closest = f" Nothing there supports {missing}."
    return f"{claim} does not follow from what it replaces or cites.{closest}"


def _swaps(finding: dict[str, Any], form: str) -> str:
    return ", and ".join(form.format(f"“{one}”", f"“{other}”") for one, other in finding.get("replaced", []))


def _unkept(findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [finding for finding in findings if finding["verdict"] != Verdict.KEPT]
