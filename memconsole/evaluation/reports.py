"""Results in figures and words, the same on every way in."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from consolidation.models import RunStatus
from memconsole.core.text import plural
from memconsole.evaluation import admission, measuring, mutation, shapes
from memconsole.evaluation.attribution import ARMS, OFF, ON, SCRAMBLED
from memconsole.evaluation.damage import Damage
from memconsole.evaluation.labeller import Shape
from memconsole.evaluation.models import Measurement, MeasurementKind, Mutant, Obstacle, Trial, TrialResult
from memconsole.evaluation.statistics import interval, percent
from memconsole.store.models import Space

Json = dict[str, Any]

OBSTACLES: dict[str, str] = {
    Obstacle.SAID_ELSEWHERE: "No generated probe catches it: the grader still finds the claim in other memories.",
    Obstacle.NOT_RECALLED: "No generated probe catches it: recall does not return this claim even when it is whole.",
    Obstacle.UNNOTICED: "No generated probe catches it: the grader takes the damaged text to say the same.",
}


def report(measurement: Measurement) -> Json:
    shown = {name: getattr(measurement, name) for name in ("id", "kind", "status", "done", "total", "finished_at")}
    if measurement.status != RunStatus.DONE:
        return shown | {"summary": measurement.error or f"{measurement.stage or 'Waiting for a worker'}…"}
    return shown | {"revision": measurement.revision} | _REPORTS[measurement.kind](measurement)


def floor(space: Space) -> str | None:
    """The share of the suite that passed with memory off or scrambled, when that was last measured."""
    measured, _ = measuring.latest(space, MeasurementKind.ATTRIBUTION)
    return _attribution(measured)["suite"]["floor"] if measured else None


def survivors(measurement: Measurement) -> QuerySet[Mutant]:
    return measurement.mutants.filter(caught=False).select_related("memory", "probe").order_by("id")


def survivor(mutant: Mutant) -> Json:
    harm = mutation.harm_of(mutant)
    return {
        "id": mutant.pk,
        "memory_id": mutant.memory_id,
        "damage": mutant.damage,
        "context": harm.claim.context if harm and harm.claim else "",
        "before": harm.claim.text if harm and harm.claim else mutant.memory.text,
        "after": harm.sentence if harm else "",
        "is_current": mutant.memory.is_current,
        "caught_by": mutant.probe_id if mutant.probe and mutant.probe.active else None,
        "obstacle": OBSTACLES.get(mutant.obstacle, ""),
    }


def trial(tried: Trial) -> Json:
    cases = admission.cases_of(tried)
    return {
        "memory_id": tried.memory_id,
        "rule": tried.memory.text,
        "verdict": tried.verdict,
        "why": _explanation(tried, cases),
        "durable": tried.memory.durable,
        "model": tried.model,
        "run_id": tried.run_id,
        "tried_at": tried.tried_at,
        "cases": [
            asdict(c) | {"effect": c.effect._asdict(), "floor": c.floor._asdict(), "won": c.is_won} for c in cases
        ],
    }


def _share(caught: int, total: int) -> Json:
    if not total:
        return {"caught": 0, "total": 0, "share": None, "interval": None}
    low, high = interval(caught, total)
    return {"caught": caught, "total": total, "share": percent(caught, total), "interval": f"{low:.0%}–{high:.0%}"}


def _strength(measurement: Measurement) -> Json:
    counts = Counter(measurement.mutants.values_list("damage", "caught"))
    kinds = {d.value: _share(counts[d, True], counts[d, True] + counts[d, False]) for d in Damage}
    whole = _share(sum(kind["caught"] for kind in kinds.values()), counts.total())
    return {
        "summary": f"The probes caught {whole['caught']:,} of {plural(whole['total'], 'mutant')} ({whole['share']}).",
        "sample": measurement.sample,
        "seed": measurement.seed,
        **measurement.result,
        "all": whole,
        "kinds": kinds,
    }


def _scores(counts: Mapping[str, int]) -> Json:
    """The floor is the better of the two arms without a useful memory."""
    total, base = counts["total"], max(counts[OFF], counts[SCRAMBLED])
    shares = {"score": percent(counts[ON], total), "floor": percent(base, total)}
    return {"total": total, **{arm: counts[arm] for arm in ARMS}, **shares}


def _attribution(measurement: Measurement) -> Json:
    result = measurement.result
    suite = _scores({name: sum(kind[name] for kind in result["kinds"].values()) for name in ("total", *ARMS)})
    llm = result.get("llm")
    return {
        "summary": f"With memory, {suite['score']} of the probes pass. Without a useful one, {suite['floor']} do.",
        "suite": suite,
        "kinds": {kind: _scores(counts) for kind, counts in sorted(result["kinds"].items())},
        "free_passes": result["free_count"],
        "free_probe_ids": result["free"],
        "llm": llm and {"model": llm["model"], "faults": llm["faults"], **_scores(llm["counts"])},
    }


def _admission(measurement: Measurement) -> Json:
    verdicts, left = Counter[str](measurement.result["verdicts"]), measurement.result["left"]
    counted = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in TrialResult if verdicts[verdict])
    summary = f"Tried {plural(verdicts.total(), 'candidate rule')}: {counted}." if verdicts else "No rule was waiting."
    if left:
        summary += f" The LLM stopped with {left:,} still to try."
    return {"summary": summary, **measurement.result}


def _shape(measurement: Measurement) -> Json:
    notes = {shape.value: measurement.result["notes"][shape] for shape in Shape}
    total = sum(notes.values())
    mix = [f"{percent(count, total)} {shape}" for shape, count in sorted(notes.items(), key=lambda pair: -pair[1])]
    summary = f"The {plural(total, 'note is', 'notes are')} {mix[0]}, {mix[1]} and {mix[2]}."
    return {
        "summary": summary if total else "No note could be labelled: the labeller reads only English.",
        **measurement.result,
        "notes": notes,
        "agreement": shapes.comparisons(measurement.space),
    }


def in_full(measurement: Measurement) -> Json:
    """Returns the report with all of its rows, which a page would show a few at a time."""
    found = report(measurement)
    if measurement.status == RunStatus.DONE and measurement.kind == MeasurementKind.STRENGTH:
        found["survivors"] = list(map(survivor, survivors(measurement)))
    if measurement.status == RunStatus.DONE and measurement.kind == MeasurementKind.ADMISSION:
        tried = measurement.space.trials.filter(tried_at__gte=measurement.created_at).select_related("memory")
        found["trials"] = list(map(trial, tried.order_by("tried_at")))
    return found


_REPORTS: dict[str, Callable[[Measurement], Json]] = {
    MeasurementKind.STRENGTH: _strength,
    MeasurementKind.ATTRIBUTION: _attribution,
    MeasurementKind.ADMISSION: _admission,
    MeasurementKind.SHAPE: _shape,
}


def _explanation(tried: Trial, cases: Sequence[admission.Case]) -> str:
    if tried.verdict == TrialResult.INCONCLUSIVE:
        if len(tried.memory.text) > admission.RULE_CHARS:
            return f"It is longer than the {admission.RULE_CHARS:,} characters that a trial takes."
        return (
            f"The LLM gave {len(cases)} of {admission.CASES} usable cases, too few to settle it. It can be tried again."
        )
    won = sum(case.is_won for case in cases)
    followed, followed_floor = sum(case.effect.followed for case in cases), sum(case.floor.followed for case in cases)
    changed, changed_floor = fmean(case.effect.change for case in cases), fmean(case.floor.change for case in cases)
    return (
        f"It did more than every control note in {won} of {len(cases)} cases, and needs {admission.WINS_NEEDED}. "
        f"The reply came to follow it in {followed}, beside a floor of {followed_floor}. "
        f"It changed {changed:.0%} of the words, beside a floor of {changed_floor:.0%}."
    )
