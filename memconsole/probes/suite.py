"""Running a space's probes and keeping their results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from memconsole.core.decay import Fading
from memconsole.engine.ask.asker import Source
from memconsole.engine.ask.grading import Result
from memconsole.engine.ask.searcher import Searcher
from memconsole.probes import baselines
from memconsole.probes.checks import with_checks_mended
from memconsole.probes.models import CHECKS, Probe, ProbeMove, Status, StatusChange
from memconsole.probes.questions import durable
from memconsole.probes.running import Runner
from memconsole.store import clock, search, spaces, strength
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.models import Memory, Space

FADED = Q(status=Status.PASSING, surfaced=False)
# Results are kept this many at a time, so that a long suite shows its progress and holds little in memory.
BATCH = 2_000
FEW_PROBES = 50  # fewer than this are cheaper to ask one by one than by loading the space
LOADED_PER_SEARCH = 50  # memories load in the time that one search takes


@dataclass(frozen=True)
class Tally:
    total: int
    passing: int
    failing: int
    untested: int
    weak: int
    faded: int


def tally(space: Space) -> Tally:
    counts = Probe.objects.filter(space=space, active=True).aggregate(
        total=Count("*"),
        weak_count=Count("pk", filter=Q(weak=True)),
        faded=Count("pk", filter=FADED),
        **{status.value: Count("pk", filter=Q(status=status)) for status in Status},
    )
    return Tally(weak=counts.pop("weak_count"), **counts)


def failing_on(space: Space, day: date) -> QuerySet[Probe]:
    """The probes that were failing when that day ended, whatever has become of them since."""
    until_then = StatusChange.objects.filter(probe=OuterRef("pk"), at__date__lte=day).order_by("-id")
    failing = space.probes.alias(then=Subquery(until_then.values("status")[:1])).filter(then=Status.FAILING)
    moves = ProbeMove.objects.filter(probe=OuterRef("pk"), retired_it=True, changeset__at__date__lte=day)
    decided = space.decisions.filter(probe=OuterRef("pk"), verdict="reject", at__date__lte=day, undone_at=None)
    return failing.filter(Q(active=True) | ~(Exists(moves) | Exists(decided)))


def unprobed(space: Space) -> QuerySet[Memory]:
    guarding = Probe.objects.filter(memory=OuterRef("pk"), active=True, weak=False)
    return durable(space).filter(~Exists(guarding))


def coverage(space: Space) -> dict[str, int]:
    return {"durable": durable(space).count(), "unprobed": unprobed(space).count()}


def load(space: Space) -> tuple[Space, Searcher, list[Probe]]:
    """The space, its memories and its active probes, all at one instant."""
    with search.consistent_read():
        space = Space.objects.get(pk=space.pk)
        documents = search.documents(space)
        probes = list(space.probes.filter(active=True).select_related("scope").order_by("id"))
    return space, Searcher(documents), probes


def bring_up_to_date(space: Space) -> None:
    """Runs the probes that are new, and those that a change since the last suite can reach."""
    untested = list(space.probes.filter(active=True, status=Status.UNTESTED).select_related("scope")[:FEW_PROBES])
    if space.tested_revision == space.revision and 0 < len(untested) < FEW_PROBES:
        run_some(space, untested)
    else:
        run_all(space, only_reached=True)


def run_all(space: Space, *, only_reached: bool = False) -> list[Probe]:
    """Returns the probes that ran, with their results."""
    space, searcher, probes = load(space)
    baseline = baselines.load(space) if only_reached else None
    if baseline:
        probes = baselines.reached(baseline, probes, searcher, Runner(Models(space)))
    fading = strength.fading(space)
    if fading and not searcher.has_aged(fading):
        fading = None
    seen = baselines.Baseline(space.revision)
    if baselines.is_kept_for(space):
        searcher.observer = seen.note
    batches = (probes[start : start + BATCH] for start in range(0, len(probes) or 1, BATCH))
    if all(_run(space, batch, searcher, fading) for batch in batches):
        baselines.save(space, seen, baseline)
        tested = Space.objects.filter(pk=space.pk, tested_revision__lte=space.revision)
        tested.update(tested_revision=space.revision, tested_at=clock.now())
        counts = {name: count for name, count in vars(tally(space)).items() if name in ("total", "passing", "faded")}
        space.suite_days.update_or_create(day=clock.now().date(), defaults=counts | coverage(space))
    return [probe for probe in probes if probe.active]


def run_some(space: Space, probes: Sequence[Probe]) -> None:
    """Runs a few probes by ordinary searches, which cost less than loading the whole space."""
    space = Space.objects.get(pk=space.pk)
    _run(space, probes, Stored(space), strength.fading(space))


def try_out(probe: Probe) -> tuple[Result, bool]:
    """The result of a probe that is not saved, and whether it would pass without its evidence."""
    models = Models(probe.space)
    runner = Runner(models)
    results = runner.run([probe], Stored(models.space))
    return results[probe.id], bool(runner.weak([probe], results, Stored(models.space)))


def settle_checks(models: Models, memory_ids: Sequence[UUID] | None) -> None:
    """Before a gate relies on them: the untested checks of these memories, or of all."""
    untested = models.space.probes.filter(CHECKS, active=True, status=Status.UNTESTED).select_related("scope")
    if memory_ids is not None:
        untested = untested.filter(memory__in=memory_ids)
    if probes := list(untested):
        are_few = len(probes) < min(FEW_PROBES, models.space.memories.count() / LOADED_PER_SEARCH)
        source: Source = Stored(models.space) if are_few else Searcher(search.documents(models.space))
        with_checks_mended(probes, Runner(models), source)


def _run(space: Space, probes: Sequence[Probe], source: Source, fading: Fading | None) -> bool:
    runner = Runner(Models(space))
    probes = with_checks_mended(probes, runner, source)
    results = runner.run(probes, source)
    surfaced = runner.run(probes, source, fading) if fading else dict(results)
    for probe in (p for p in probes if space.use_llm and p.is_misanswered and results[p.id].passed):
        why = f"The memory still says it, but the LLM now answers “{probe.llm_result['answer']}”"
        results[probe.id] = replace(results[probe.id], passed=False, why=why, judge=probe.llm_result["judge"])
    changed = [p for p in probes if (results[p.id].to_json(), surfaced[p.id].passed) != (p.result, p.surfaced)]
    for probe in changed:
        probe.surfaced = surfaced[probe.id].passed
        status = Status.PASSING if results[probe.id].passed else Status.FAILING
        probe.status, probe.status_since = status, probe.status_since if status == probe.status else clock.now()
        probe.result = results[probe.id].to_json()
    # The results are shown at once; the test for weakness takes most of the time.
    if not _record(space, changed):
        return False
    weak = runner.weak(changed, results, source)
    for probe in changed:
        probe.weak = probe.id in weak or probe.is_guessed
    return _record(space, changed)


def _record(space: Space, probes: Sequence[Probe]) -> bool:
    """Keeps the results, unless newer ones are already kept. A probe edited meanwhile is left for the next time."""
    with spaces.locked(space) as present:
        if present.tested_revision > space.revision or spaces.erased_since(space, space.revision):
            return False
        stored = Probe.objects.filter(pk__in=[probe.id for probe in probes]).values_list("id", "number", "status")
        statuses = {(probe_id, number): status for probe_id, number, status in stored}
        probes = [probe for probe in probes if (probe.id, probe.number) in statuses]
        Probe.objects.bulk_create(
            probes,
            500,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["status", "status_since", "result", "surfaced", "weak"],
        )
        StatusChange.objects.bulk_create(
            StatusChange(probe=probe, status=probe.status, revision=space.revision, regressed=was == Status.PASSING)
            for probe in probes
            if probe.status != (was := statuses[probe.id, probe.number])
        )
    return True
