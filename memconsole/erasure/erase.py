"""Destroying what an erasure reaches, in one transaction. It calls no model and needs no worker."""

from collections.abc import Collection
from typing import Any

from django.db.models import CharField, F, Q, Value
from django.db.models.functions import Cast, Concat

from consolidation import lifecycle
from consolidation.models import Erasure, ErasurePolicy, Outcome, Proposal, Run, RunKind, RunStatus, Snapshot
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import ERASED, Actor, Reason
from memconsole.engine.ask.grading import as_query
from memconsole.erasure.reach import Extent, RowKind, Target
from memconsole.erasure.redaction import redact
from memconsole.evaluation.models import Trial
from memconsole.health import sources
from memconsole.ml import embedder
from memconsole.probes.landing import land
from memconsole.probes.models import Probe
from memconsole.store import cache, clock, entities, search, spaces
from memconsole.store.change import Amendment, Change, Exit
from memconsole.store.models import Evidence, Space
from reviews.models import ThinMark


class ReachesMore(Conflict):
    """It would now erase rows that its preview did not list."""

    def __init__(self, reach: Extent) -> None:
        super().__init__("It now reaches other rows than you were shown. Look again, and confirm.")
        self.reach = reach


def erase(
    space: Space,
    target: Target,
    actor: Actor,
    policy: ErasurePolicy = ErasurePolicy.REQUEST,
    *,
    dry_run: bool = False,
    listed: Collection[str] | None = None,
) -> Run:
    """Returns its run, which is already done. `listed` are the ids of the rows that a preview showed."""
    with spaces.locked(space) as locked:
        reach = Extent(locked, target)
        if listed is not None and not reach.erased_rows <= set(listed):
            raise ReachesMore(reach)
        run = Run(space=locked, kind=RunKind.ERASURE, actor=str(actor), dry_run=dry_run, status=RunStatus.DONE)
        if not dry_run:
            _originals(reach)
            _probes(reach)
            run.changeset = land(locked, _change(reach), actor=actor, reason=Reason.ERASE)
            _reports(reach)
            _the_rest(reach)
            spaces.void_audits(locked)
        run.finished_at = clock.now()
        run.save(force_insert=True)
        Erasure.objects.create(run=run, target=target.kind, policy=policy, counts=reach.counts)
    return run


def _change(reach: Extent) -> Change:
    spared = (row for row in reach.rows if row.part == RowKind.SOURCE and not row.is_erased)
    return Change(
        spared_sources=[int(row.id.partition(":")[2]) for row in spared],
        exits=[Exit(memory.id, Reason.ERASE) for memory in reach.memories],
        restorations=search.documents_by_id([memory.id for memory in reach.restored]),
        amendments=[Amendment(i, Reason.ERASE, sets=labels) for i, labels in reach.relabelled.items()],
    )


def _originals(reach: Extent) -> None:
    """An imported file that held any of it goes whole. What stays of it is exported from its notes.

    JSON can spell a name in escapes, and holds more than its notes, so each such file is taken to have held it.
    """
    reach.space.originals.filter(notes__isnull=False).delete()
    cited = set(Evidence.objects.filter(memory__in=reach.ids).values_list("source__ref", flat=True))
    for original in reach.space.originals.iterator(20):
        if original.name in cited or reach.trace.shows_in(original.name, original.content):
            original.delete()


def _probes(reach: Extent) -> None:
    probes = Probe.objects.filter(space=reach.space)
    probes.filter(pk__in=reach.probes).delete()
    for probe_id, memory_id in reach.rehomed.items():
        probes.filter(pk=probe_id).update(memory=memory_id)
    results = probes.values_list("id", "result")
    quoting = [probe_id for probe_id, *found in results.iterator() if reach.touches(found)]
    probes.filter(pk__in=quoting).update(result={})  # the suite runs again, and fills them in
    probes.exclude(llm_result={}).update(llm_result={})  # an answer may tell of it in any words


def _reports(reach: Extent) -> None:
    for proposal in Proposal.objects.filter(pk__in=reach.reports).select_related("run").iterator(100):
        operations = [_operation(op) if reach.touches(op) else op for op in proposal.operations]
        if reach.touches(proposal.operations) and proposal.outcome in (Outcome.HELD, Outcome.PENDING):
            proposal.outcome = Outcome.REFUSED
            lifecycle.end_early(proposal.run, "An erasure reached it. Nothing was changed.")
        proposal.operations, proposal.report = operations, _report(proposal.report, reach)
        if proposal.repair:
            proposal.repair["report"] = _report(proposal.repair["report"], reach)
        proposal.save()
    for snapshot in Snapshot.objects.filter(run__space=reach.space):
        snapshot.notes = [note for note in snapshot.notes if not reach.trace.shows_in(note)]
        snapshot.save()


def _operation(operation: dict[str, Any]) -> dict[str, Any]:
    return operation | {"texts": [ERASED] * bool(operation["texts"]), "sources": []}


def _report(report: dict[str, Any], reach: Extent) -> dict[str, Any]:
    """Keeps the parts that are about other memories."""
    if not report:
        return report
    empty: dict[str, Any] = {name: [] for name in ("before", "after", "drawn_from", "coverage", "grounding", "let_go")}
    steps = [empty | {"reason": s["reason"], "note": "Erased."} if reach.touches(s) else s for s in report["steps"]]
    lists = ("regressions", "accepted", "unverified")
    return report | {"steps": steps} | {name: [x for x in report[name] if not reach.touches(x)] for name in lists}


def _the_rest(reach: Extent) -> None:
    space = reach.space
    Evidence.objects.filter(source__in=reach.sources).delete()
    space.sources.filter(pk__in=reach.sources).delete()
    for source in space.sources.filter(pk__in=reach.redactions):
        redact(source, reach.trace)
    entities.drop(space, sorted(reach.entities))
    ThinMark.objects.filter(memory__in=reach.ids).delete()
    space.rulings.filter(proposal_id__in=reach.reports).delete()  # a digest would confirm a guess at the text
    Trial.objects.filter(memory__in=reach.ids).delete()
    space.recall_log.filter(pk__in=reach.recalls).update(query="")
    space.decisions.filter(pk__in=reach.notes).update(note="", proposed="", result="")
    space.decisions.filter(Q(memory__in=reach.ids) | Q(item_id__in=reach.probes)).update(undo=None)

    # A scope's row stays, because tombstones belong to it.
    anonymous = Concat(Value(f"{ERASED} "), Cast(F("pk"), output_field=CharField()))
    space.scopes.filter(pk__in=reach.scopes).update(user=anonymous, agent="", project="")

    asked = space.probes.values_list("questions", flat=True)
    cache.drop(space, keeping=(as_query(question) for questions in asked for question in questions))
    sources.drop_copies(space)
    embedder.forget_queries()
