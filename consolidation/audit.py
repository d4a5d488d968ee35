"""A space at one instant, and its probes' results: what the gate compares every proposal with."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from uuid import UUID

from consolidation.plans import Plan, Regression, Shown
from memconsole.core.decay import Fading
from memconsole.engine.ask.grading import Result
from memconsole.engine.ask.reach import Reach
from memconsole.engine.ask.searcher import Searcher
from memconsole.probes import answering, suite
from memconsole.probes.models import Probe, Status
from memconsole.probes.moves import Move
from memconsole.probes.running import Runner
from memconsole.store import embedding, strength
from memconsole.store.cache import Models
from memconsole.store.change import Change
from memconsole.store.commit import Audited
from memconsole.store.llm import Llm
from memconsole.store.models import Memory


class Audit:
    def __init__(self, models: Models, llm: Llm | None = None) -> None:
        self.llm = llm
        self.space, self.searcher, self.probes = suite.load(models.space)
        self.models, models.space = models, self.space
        embedding.require_current(self.space)
        self.audited = Audited(self.space.revision, self.space.epoch)
        self.runner = Runner(models)
        self.answered = [probe for probe in self.probes if probe.gates_by_its_answer]
        self.fading = strength.fading(self.space)
        self._results: dict[Fading | None, dict[UUID, Result]] = defaultdict(dict)
        self._reaches: dict[Fading | None, Reach] = {}

    @property
    def surfaced(self) -> dict[UUID, Result]:
        """The results with decay on. The gate also reads them with it off, or a faded memory could go unnoticed."""
        return self._results_of(self.probes, self.fading)

    @property
    def passing(self) -> int:
        """Counts the passing probes, if the audit had cause to run any.

        A probe out of every change's reach counts as it stood after the last suite.
        """
        ran = self._results[None]
        counted = self.probes if ran or self._reaches else []
        return sum(ran[p.id].passed if p.id in ran else p.status == Status.PASSING for p in counted)

    def current(self, ids: Iterable[UUID]) -> dict[UUID, Memory]:
        """Returns those of the memories that are current, by id. If one leaves later, publishing notices."""
        held = [i for i in ids if i in self.searcher.documents and self.searcher.documents[i].valid_until is None]
        return Memory.objects.select_related("scope").in_bulk(held)

    def own_probes(self, memory_id: UUID) -> list[Probe]:
        """Returns the memory's probes, and any that belong to no memory and now pass because of it."""
        return [probe for probe in self._concerning(memory_id) if probe.memory_id in (memory_id, None)]

    def is_covered(self, memory_id: UUID, leaving_too: set[UUID]) -> bool:
        """Whether a probe that is not weak would notice its loss."""
        probes = self._concerning(memory_id)
        before = self._results_of(probes, None)
        passing = (probe for probe in probes if before[probe.id].passed and probe.claims)
        return any(not self.runner.weak([probe], before, self.searcher, leaving_too) for probe in passing)

    def regressions(self, plans: Sequence[Plan]) -> list[Regression]:
        """The probes that pass now and would fail if these plans landed together."""
        after = Change.union(plan.change for plan in plans).preview(self.searcher)
        excused = {move.probe.id for plan in plans for move in plan.moves if move.ends_the_question or move.may_retire}
        return [
            Regression(
                str(probe_id),
                result.question,
                result.why,
                [Shown(memory_id, after.documents[UUID(memory_id)].text) for memory_id in result.retrieved],
                [finding for finding in result.findings if not finding.kept],
            )
            for probe_id, result in self._failures(after, lambda probe: probe.id not in excused).items()
        ]

    def misanswered(self, plans: Sequence[Plan]) -> list[Regression]:
        """The approved probes that the LLM answers from recall now, and would not if these plans landed together."""
        ended = {move.probe.id for plan in plans for move in plan.moves if move.ends_the_question}
        if not self.llm or not (probes := [probe for probe in self.answered if probe.id not in ended]):
            return []
        after = Change.union(plan.change for plan in plans).preview(self.searcher)
        was, now = (answering.recalled(self.runner, source, probes) for source in (self.searcher, after))
        shown = {probe: [Shown("", text) for text in texts] for probe, texts in now.items()}
        return [
            Regression(str(one.probe.id), one.probe.question, str(one), shown[one.probe], unanswered=not one.after)
            for one in answering.broken(self.llm, was, now)
        ]

    def retire_spent(self, plans: Sequence[Plan]) -> None:
        """Retires those of the probes that may retire which would fail once these plans have landed."""
        if excused := {move.probe.id for plan in plans for move in plan.moves if move.may_retire}:
            after = Change.union(plan.change for plan in plans).preview(self.searcher)
            spent = self._failures(after, lambda probe: probe.id in excused)
            for plan in plans:
                plan.moves = [Move(m.probe, m.probe.memory_id, False) if m.probe.id in spent else m for m in plan.moves]

    def _failures(self, after: Searcher, counts: Callable[[Probe], bool]) -> dict[UUID, Result]:
        """A new memory can crowd out an unrelated answer, so every probe is weighed against every changed memory."""
        has_aged = self.fading and (self.searcher.has_aged(self.fading) or after.has_aged(self.fading))
        failures: dict[UUID, Result] = {}
        for fading in (self.fading, None) if has_aged else (None,):
            reached = list(filter(counts, self._named(self._reach(fading).changed_in(after))))
            before = self._results_of(reached, fading)
            results = self.runner.run([p for p in reached if before[p.id].passed], after, fading)
            failures |= {probe_id: result for probe_id, result in results.items() if not result.passed}
        return failures

    def _results_of(self, probes: Sequence[Probe], fading: Fading | None) -> dict[UUID, Result]:
        """Each is run on first use, so that a run with nothing to propose calls no model."""
        fading = fading if fading and self.searcher.has_aged(fading) else None
        known = self._results[fading]
        if new := [probe for probe in probes if probe.id not in known]:
            known |= self.runner.run(new, self.searcher, fading)
        return known

    def _concerning(self, memory_id: UUID) -> list[Probe]:
        near = self._named(self._reach(None).returning(memory_id))
        before = self._results_of(near, None)
        citing = [probe for probe in near if memory_id in before[probe.id].evidence]
        probes = {probe.id: probe for probe in (*self._of_memory[memory_id], *citing) if not probe.as_of}
        return [probes[probe_id] for probe_id in sorted(probes)]

    def _reach(self, fading: Fading | None) -> Reach:
        if fading not in self._reaches:
            self._reaches[fading] = self.runner.reach(self._asked, self.searcher, fading)
        return self._reaches[fading]

    def _named(self, positions: set[int]) -> list[Probe]:
        return list(dict.fromkeys(self._asked[position][0] for position in sorted(positions)))

    @cached_property
    def _asked(self) -> list[tuple[Probe, str]]:
        return [(probe, question) for probe in self.probes for question in probe.questions]

    @cached_property
    def _of_memory(self) -> dict[UUID | None, list[Probe]]:
        found = defaultdict(list)
        for probe in self.probes:
            found[probe.memory_id].append(probe)
        return found
