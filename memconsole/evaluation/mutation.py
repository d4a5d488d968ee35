"""Suite strength: memories are damaged in a preview, one at a time, and the probes alone have to notice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice
from uuid import UUID

from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.text import digest
from memconsole.core.vocabulary import Actor, ActorKind, ProbeKind, Reason, State, Tier
from memconsole.engine.ask.searcher import Searcher
from memconsole.evaluation import progress
from memconsole.evaluation.damage import Damage, Damaged, damaged
from memconsole.evaluation.models import Measurement, Mutant, Obstacle
from memconsole.probes import cloze, suite
from memconsole.probes.editing import Content
from memconsole.probes.models import Probe
from memconsole.probes.running import Runner
from memconsole.store import clock, spaces
from memconsole.store.cache import Models
from memconsole.store.change import Addition, Change, Exit
from memconsole.store.models import Memory, Space
from reviews import decisions

# The sample of each kind is drawn from this many memories, themselves drawn by the seed.
SEARCHED = 5_000
CLAIMS_TRIED = 10  # of a deleted memory, for its missing probe

_NOBODY = Actor(ActorKind.SYSTEM, "mutation")


class Bench:
    """A space at one instant, on which damage is tried. Probes are read with decay off."""

    def __init__(self, space: Space) -> None:
        self.space, self.searcher, self.probes = suite.load(space)
        self.models = Models(self.space)
        self.runner = Runner(self.models)

    def preview(self, memory: Memory, harm: Damaged) -> Searcher:
        change = Change(exits=[Exit(memory.id, Reason.REWRITE)])
        if harm.text:
            mutant = copy(memory)
            mutant.id, mutant.text = clock.new_id(), harm.text
            change.additions.append(Addition(mutant, self.models.embeddings([harm.text])[harm.text], Reason.REWRITE))
        return change.preview(self.searcher)

    def catcher(self, probes: Sequence[Probe], preview: Searcher) -> Probe | None:
        """Returns a probe that passes now and fails in the preview, if there is one."""
        before = self.runner.run(probes, self.searcher)
        passing = [probe for probe in probes if before[probe.id].passed]
        after = self.runner.run(passing, preview)
        return next((probe for probe in passing if not after[probe.id].passed), None)

    def missing_probe(self, memory: Memory, harm: Damaged, preview: Searcher) -> Content | Obstacle:
        """The first that is seen to catch the damage."""
        obstacle = Obstacle.NOT_RECALLED
        for content in _contents(memory, harm):
            probe = content.fill(_blank(memory), _NOBODY)
            if not self.runner.run([probe], self.searcher)[probe.id].passed:
                continue
            after = self.runner.run([probe], preview)[probe.id]
            if not after.passed:
                return content
            obstacle = (
                Obstacle.SAID_ELSEWHERE if after.evidence & self.searcher.documents.keys() else Obstacle.UNNOTICED
            )
        return obstacle


def measure(measurement: Measurement) -> None:
    bench = Bench(measurement.space)
    population, sample = _sample(bench, measurement)
    if not sample:
        raise Conflict("This space has no durable memory to damage.")
    watching = _watching(bench, measurement)
    mutants = []
    for memory, damage, harm in progress.steps(measurement, "Damaging memories in a preview", sample):
        preview = bench.preview(memory, harm)
        probe = bench.catcher([*watching[memory.id], *watching[None]], preview)
        mutant = Mutant(measurement=measurement, memory=memory, damage=damage, caught=bool(probe), probe=probe)
        if not probe and isinstance(remedy := bench.missing_probe(memory, harm, preview), Obstacle):
            mutant.obstacle = remedy
        mutants.append(mutant)
    with spaces.locked(bench.space):
        remaining = Probe.objects.in_bulk([mutant.probe_id for mutant in mutants])  # an erasure deletes probes
        for mutant in mutants:
            mutant.probe = remaining.get(mutant.probe_id)
        progress.finish(measurement, bench.space, {"memories": population, "probes": len(bench.probes)}, mutants)


def add_probe(mutant: Mutant, person: Actor) -> None:
    """Adds a probe only if it catches the survivor in the space as it is now. Else `obstacle` says why none does."""
    bench, memory, harm = Bench(mutant.memory.space), mutant.memory, harm_of(mutant)
    if not harm or not memory.is_current or memory.id not in bench.searcher.documents:
        raise Conflict("That memory is no longer current. Measure again.")
    preview = bench.preview(memory, harm)
    mutant.probe, mutant.obstacle = bench.catcher([p for p in bench.probes if p.memory_id == memory.id], preview), ""
    if not mutant.probe:
        remedy = bench.missing_probe(memory, harm, preview)
        if isinstance(remedy, Obstacle):
            mutant.obstacle = remedy
        else:
            decisions.write_probe(probe := _blank(memory), remedy, person)
            mutant.probe = probe
    Mutant.objects.filter(pk=mutant.pk).update(probe=mutant.probe, obstacle=mutant.obstacle)


def harm_of(mutant: Mutant) -> Damaged | None:
    """None once the memory is erased."""
    text = mutant.memory.text
    return damaged(text, Damage(mutant.damage), mutant.measurement.seed) if text else None


def _sample(bench: Bench, measurement: Measurement) -> tuple[int, list[tuple[Memory, Damage, Damaged]]]:
    """Drawn by a hash of the text, so a seed keeps nearly the same sample as the space grows."""
    durable = set(bench.space.memories.filter(state=State.CURRENT, tier=Tier.DURABLE).values_list("id", flat=True))
    documents = [document for document in bench.searcher.documents.values() if document.id in durable]
    chosen: list[tuple[UUID, Damage, Damaged]] = []
    for damage in progress.steps(measurement, "Drawing the sample", list(Damage)):
        order = sorted(documents, key=lambda d: (digest(str(measurement.seed), damage, d.text), d.id))[:SEARCHED]
        harmed = ((d.id, damage, harm) for d in order if (harm := damaged(d.text, damage, measurement.seed)))
        chosen += islice(harmed, measurement.sample)
    memories = Memory.objects.select_related("scope").in_bulk([memory_id for memory_id, _, _ in chosen])
    return len(documents), [(memories[memory_id], damage, harm) for memory_id, damage, harm in chosen]


def _watching(bench: Bench, measurement: Measurement) -> dict[UUID | None, list[Probe]]:
    """The probes that can notice damage to each memory, which are those that recall it. Under None, to any memory."""
    watching = defaultdict(list)
    for probes in progress.batches(measurement, "Running the probes on the undamaged space", bench.probes):
        results = bench.runner.run(probes, bench.searcher)
        for probe in (probe for probe in probes if results[probe.id].passed):
            # A result lists only what its first wording recalled, and a mutant can come back where its memory did not.
            sees_more = len(probe.questions) > 1 or probe.fails_if or probe.kind == ProbeKind.ABSTENTION
            for memory_id in [None] if sees_more else map(UUID, results[probe.id].retrieved):
                watching[memory_id].append(probe)
    return watching


def _blank(memory: Memory) -> Probe:
    return Probe(space=memory.space, scope=memory.scope, memory=memory)


def _contents(memory: Memory, harm: Damaged) -> Iterator[Content]:
    """First those that ask for the claim. If another memory answers them, only forbidding the damaged one will do."""
    drafts = (cloze.on(harm.claim), cloze.whole(harm.claim)) if harm.claim else cloze.write(memory.text, CLAIMS_TRIED)
    for fails_if in dict.fromkeys(("", harm.sentence)):
        for draft in drafts:
            try:
                yield Content([draft.question], [draft.claim], draft.answer, fails_if)
            except InvalidInput:
                continue
