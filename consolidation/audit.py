"""A space at one instant, and its probes' results: what the gate compares every proposal with."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from uuid import UUID

from consolidation.plans import Plan, Regression, Shown
from memconsole.claims.grading import Result
from memconsole.probes import suite
from memconsole.probes.models import Probe
from memconsole.probes.running import Runner, Search, with_decay
from memconsole.store import embedding, strength
from memconsole.store.cache import Models
from memconsole.store.change import Change
from memconsole.store.commit import Audited
from memconsole.store.llm import Llm
from memconsole.store.models import Memory


class Audit:
    def __init__(self, models: Models, llm: Llm | None = None) -> None:
        self.llm = llm
        self.space, self.snapshot, self.probes = suite.load(models.space)
        self.models, models.space = models, self.space
        embedding.require_current(self.space)
        self.audited = Audited(self.space.revision, self.space.epoch)
        self.runner = Runner(models)
        self.fading = strength.fading(self.space)
        self.results_so_far: dict[UUID, Result] = {}

    @property
    def before(self) -> dict[UUID, Result]:
        """Run on first use, so that a run with nothing to propose calls no model."""
        self.results_so_far = self.results_so_far or self.runner.run(self.probes, self.snapshot.search)
        return self.results_so_far

    @cached_property
    def surfaced(self) -> dict[UUID, Result]:
        """The results with decay on. `before` has them with decay off, or a faded memory could go unnoticed."""
        if self.fading and self.snapshot.has_aged(self.fading):
            return self.runner.run(self.probes, with_decay(self.snapshot.search, self.fading))
        return self.before

    def current(self, ids: Iterable[UUID]) -> dict[UUID, Memory]:
        """Those of the memories that are current. If one leaves later, publishing notices."""
        held = [i for i in ids if i in self.snapshot.documents and self.snapshot.documents[i].valid_until is None]
        return Memory.objects.select_related("scope").in_bulk(held)

    def own_probes(self, memory_id: UUID) -> list[Probe]:
        """Its probes, and any that belong to no memory and now pass because of it."""
        return [probe for probe in self._concerning[memory_id] if probe.memory_id in (memory_id, None)]

    def is_covered(self, memory_id: UUID) -> bool:
        """Whether a probe that is not weak would notice its loss."""
        return any(
            not self.runner.weak([probe], self.before, self.snapshot.search)
            for probe in self._concerning[memory_id]
            if self.before[probe.id].passed and probe.claims
        )

    def regressions(self, plans: Sequence[Plan]) -> list[Regression]:
        """The probes that pass now and would fail if these plans landed together. Every probe is retrieved."""
        after = Change.union(plan.change for plan in plans).preview(self.snapshot)
        ended = {move.probe.id for plan in plans for move in plan.moves if move.ends_the_question}
        readings: list[tuple[dict[UUID, Result], Search]] = [(self.before, after.search)]
        if self.fading and (self.surfaced is not self.before or after.has_aged(self.fading)):
            readings.insert(0, (self.surfaced, with_decay(after.search, self.fading)))
        failures: dict[UUID, Result] = {}
        for before, find in readings:
            guarding = [probe for probe in self.probes if before[probe.id].passed and probe.id not in ended]
            failures |= {i: result for i, result in self.runner.run(guarding, find).items() if not result.passed}
        return [
            Regression(
                str(probe_id),
                result.question,
                result.why,
                [Shown(memory_id, after.documents[UUID(memory_id)].text) for memory_id in result.retrieved],
            )
            for probe_id, result in failures.items()
        ]

    @cached_property
    def _concerning(self) -> dict[UUID, list[Probe]]:
        concerning = defaultdict(list)
        for probe in self.probes:
            for memory_id in {probe.memory_id, *self.before[probe.id].evidence}:
                if memory_id and not probe.as_of:
                    concerning[memory_id].append(probe)
        return concerning
