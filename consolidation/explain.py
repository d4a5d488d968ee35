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
    asked = f" Found {plural(run.disputes, 'contradiction')} for a person." if run.disputes else ""
    if not outcomes.total():
        return f"Found nothing to change.{asked}"
    if run.overruled and run.changeset_id:
        return "A person overruled the gate, and the change landed."
    if run.kind != RunKind.CONSOLIDATION and len(outcomes) == 1:
        what = "revert" if run.kind == RunKind.REVERT else "change"
        if run.gate == GateVerdict.FAILED and run.kind == RunKind.CHANGESET and not outcomes[Outcome.REFUSED]:
            is_unsure = run.proposals.filter(report__unsure=True).exists()
            what = "change that the judge is unsure of" if is_unsure else "repaired change"
        return _WORDS[next(iter(outcomes))][1].format(what)
    parts = [f"{outcomes[outcome]:,} {words}" for outcome, (words, _) in _WORDS.items() if outcomes[outcome]]
    return f"{'Dry run. ' * run.dry_run}Of {plural(outcomes.total(), 'proposed change')}, {', '.join(parts)}.{asked}"


def _snapshot(run: Run) -> str:
    if run.dry_run:
        lost = len(_unkept(run.proposals.get().report))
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
    return f"{moved}. {plural(len(_unkept(report)), 'claim was', 'claims were')} lost or changed, and {failing}."


def reach(counts: dict[str, int]) -> str:
    """An erasure's counts, which are keyed by their plural."""
    names = sorted((name for name in counts if counts[name]), key=lambda name: (name != "memories", name))
    found = [plural(counts[name], re.sub("ies$", "y", name).removesuffix("s"), name) for name in names]
    return ", ".join(found) or "nothing"


# Each outcome, as it is counted among several and as it is told of one.
_WORDS: dict[str, tuple[str, str]] = {
    Outcome.LANDED: ("landed", "The {} passed the gate and landed."),
    Outcome.WOULD_LAND: ("would land", "Dry run. The {} would pass the gate."),
    Outcome.REFUSED: ("refused by the gate", "The gate refused the {}. Nothing was changed."),
    Outcome.HELD: ("waiting for a person", "The {} waits for a person."),
    Outcome.WOULD_BE_HELD: ("would wait for a person", "Dry run. The {} would wait for a person."),
    Outcome.APPROVED: ("approved by a person", "A person approved the {}, and it went through the gate again."),
    Outcome.REJECTED: ("rejected by a person", "A person rejected the {}."),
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
    found += [f"Coverage: {coverage(finding)}" for finding in _unkept(report)]
    found += [f"Grounding: {grounding(finding)}" for finding in _unkept(report, "grounding")]
    found += [f"Probe “{failure['question']}” would fail. {failure['why']}" for failure in other_regressions(report)]
    found += [f"No passing probe covers “{shown['text']}”" for shown in report.get("unverified", [])]
    return found + proposal.report.get("waits", [])


_FINDING = ("claim", "verdict", "sentence", "memory_ids", "missing", "spans", "unsure")
_DEFAULTS: dict[str, Any] = {"spans": [], "unsure": False}  # which a stored report may lack
_FAILURE = ("probe_id", "question", "why", "retrieved")


def failures(proposal: Proposal) -> dict[str, list[Any]]:
    """The objections as data, from which the proposer can mend its change."""
    report = _as_proposed(proposal)
    lost, ungrounded = (
        [{name: (_DEFAULTS | finding)[name] for name in _FINDING} for finding in _unkept(report, check)]
        for check in ("coverage", "grounding")
    )
    return {
        "failed_probes": [{name: failure[name] for name in _FAILURE} for failure in report.get("regressions", [])],
        "lost_claims": lost,
        "ungrounded_claims": ungrounded,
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
    named = {finding["claim"] for finding in _unkept(report)}
    failing = report.get("regressions", [])
    return [one for one in failing if not one.get("unkept") or any(f["claim"] not in named for f in one["unkept"])]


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


def _unkept(report: dict[str, Any], check: str = "coverage") -> list[dict[str, Any]]:
    return [one for step in report.get("steps", []) for one in step[check] if one["verdict"] != Verdict.KEPT]
