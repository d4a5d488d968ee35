"""Running probes through the agents' ranking, against a space as it is or as it would be."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from uuid import UUID

from memconsole.core.decay import Fading
from memconsole.engine.ask.grading import Finding, Result, as_query, grade
from memconsole.engine.ask.ranking import Query, within_budget
from memconsole.engine.ask.reach import Reach
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.follow.compare import compare
from memconsole.probes.models import Probe
from memconsole.store import search
from memconsole.store.cache import Models
from memconsole.store.queries import Asker, Search
from memconsole.text.split import Claim
from memconsole.text.words import overlap

# The test for weakness retrieves this many more memories, to stand in for those that it removes.
SPARE_RESULTS = 10
# It asks the judge only about memories this like the claim, or every new probe would cost a reading.
MAY_IMPLY = 0.7


def live(models: Models) -> Search:
    return lambda queries: [search.search(models.space, query) for query in queries]


def with_decay(find: Search, fading: Fading | None) -> Search:
    """The reading that agents get. Nothing has faded from a question about the past."""
    return lambda queries: find(_decaying(queries, fading))


def _decaying(queries: Sequence[Query], fading: Fading | None) -> list[Query]:
    return [replace(query, fading=fading) if fading and not query.as_of else query for query in queries]


class Runner:
    """Remembers each context that it has judged, so a second state costs only retrieval and what differs."""

    def __init__(self, models: Models) -> None:
        self.models, self.asker = models, Asker(models.space, models.rerank)
        self._queries: dict[tuple[UUID, str], Query] = {}
        self._judged: dict[tuple[UUID, str, tuple[UUID, ...]], Result] = {}

    def run(self, probes: Sequence[Probe], find: Search) -> dict[UUID, Result]:
        asked = [(probe, question) for probe in probes for question in probe.questions]
        cases = {}
        for (probe, question), hits in zip(asked, self.asker.search(find, self.queries(asked)), strict=True):
            retrieved = [hit.document for hit in hits]
            cases[probe.id, question, tuple(document.id for document in retrieved)] = (probe, question, retrieved)
        new = {key: case for key, case in cases.items() if key not in self._judged}
        self._judged.update(zip(new, grade(list(new.values()), self.models), strict=True))
        results: dict[UUID, Result] = {}
        for key in cases:  # a probe's result is its first failing wording's, or else its first's
            first, result = results.get(key[0]), self._judged[key]
            results[key[0]] = first if first and (result.passed or not first.passed) else result
        return results

    def missing_their_memory(self, probes: Sequence[Probe], find: Search) -> list[Probe]:
        """Returns the probes whose question does not retrieve their memory. No judge is asked."""
        results = self.asker.search(find, self.queries([(probe, probe.question) for probe in probes]))
        found = ({hit.document.id for hit in hits} for hits in results)
        return [probe for probe, ids in zip(probes, found, strict=True) if probe.memory_id not in ids]

    def weak(
        self, probes: Sequence[Probe], results: dict[UUID, Result], find: Search, absent: Collection[UUID] = ()
    ) -> set[UUID]:
        """The probes that still pass when every memory that states their claim is removed, and those `absent`."""
        open_ = [probe for probe in probes if results[probe.id].passed and probe.claims]
        queries = self.queries([(probe, probe.question) for probe in open_])
        wider = self.asker.search(find, [replace(query, k=query.k + SPARE_RESULTS, budget=None) for query in queries])
        pools = {probe.id: hits for probe, hits in zip(open_, wider, strict=True)}
        removed = {probe.id: {probe.memory_id, *results[probe.id].evidence, *absent} for probe in open_}
        space, weak = self.models.space, set()
        while open_:
            cases = []
            for probe in open_:
                rest = [hit for hit in pools[probe.id] if hit.document.id not in removed[probe.id]][: space.probe_k]
                cases.append((probe, probe.question, [hit.document for hit in within_budget(rest, space.probe_budget)]))
            graded = zip(open_, grade(cases, self.models, related=MAY_IMPLY), strict=True)
            passing = [(probe, result) for probe, result in graded if result.passed]
            open_ = []
            for probe, result in passing:
                if any(map(self._states, result.findings)):
                    removed[probe.id] |= result.evidence
                    open_.append(probe)
                else:
                    weak.add(probe.id)
        return weak

    def _states(self, finding: Finding) -> bool:
        """The sentence says the claim, in its words or in others, rather than merely implying it."""
        return (
            finding.claim == finding.sentence
            or overlap(finding.claim, finding.sentence) == 1
            or compare([(Claim(finding.sentence), [finding.claim])], self.models)[0].kept
        )

    def queries(self, asked: list[tuple[Probe, str]]) -> list[Query]:
        new = [(probe, question) for probe, question in asked if (probe.id, question) not in self._queries]
        for (probe, question), query in zip(new, self._built(new, self.asker.query), strict=True):
            self._queries[probe.id, question] = query
        return [self._queries[probe.id, question] for probe, question in asked]

    def reach(self, asked: list[tuple[Probe, str]], searcher: Searcher, fading: Fading | None) -> Reach:
        return Reach(searcher, _decaying(self.shortlisting(asked), fading), hop=self.asker.hop)

    def shortlisting(self, asked: list[tuple[Probe, str]]) -> list[Query]:
        return self._built(asked, self.asker.shortlisting)

    def _built(self, asked: list[tuple[Probe, str]], build: Callable[..., Query]) -> list[Query]:
        texts, space = [as_query(question) for _, question in asked], self.models.space
        return [
            build(text, vector, k=space.probe_k, budget=space.probe_budget, scope=probe.scope.key, as_of=probe.as_of)
            for (probe, _), text, vector in zip(asked, texts, self.models.embed(texts), strict=True)
        ]
