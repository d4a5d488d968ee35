"""Running probes through the agents' ranking, against a space as it is or as it would be."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from uuid import UUID

from memconsole.core.decay import Fading
from memconsole.core.thresholds import MAY_IMPLY
from memconsole.engine.ask.asker import Source
from memconsole.engine.ask.grading import Finding, Result, as_query, grade
from memconsole.engine.ask.ranking import Document, Query, returned, within_budget
from memconsole.engine.ask.reach import Reach
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.comparing.compare import compare
from memconsole.probes.models import Probe
from memconsole.store import asking
from memconsole.store.cache import Models
from memconsole.text.split import Claim
from memconsole.text.words import overlap

# The test for weakness retrieves this many more memories, to stand in for those that it removes.
SPARE_RESULTS = 10


class Runner:
    """Remembers each context that it has judged, so a second state costs only retrieval and what differs."""

    def __init__(self, models: Models) -> None:
        self.models, self.asker = models, asking.asker(models.space, models.embed, models.classify, models.rerank)
        self._queries: dict[tuple[Probe, str], Query] = {}
        self._judged: dict[tuple[UUID, str, tuple[UUID, ...]], Result] = {}

    def run(self, probes: Sequence[Probe], source: Source, fading: Fading | None = None) -> dict[UUID, Result]:
        """With `fading`, it is the reading that agents get."""
        asked = [(probe, question) for probe in probes for question in probe.questions]
        cases = {}
        for (probe, question), retrieved in zip(asked, self.recalled(asked, source, fading), strict=True):
            cases[probe.id, question, tuple(document.id for document in retrieved)] = (probe, question, retrieved)
        new = {key: case for key, case in cases.items() if key not in self._judged}
        self._judged.update(zip(new, grade(list(new.values()), self.models), strict=True))
        results: dict[UUID, Result] = {}
        for key in cases:  # a probe's result is its first failing wording's, or else its first's
            first, result = results.get(key[0]), self._judged[key]
            results[key[0]] = first if first and (result.passed or not first.passed) else result
        return results

    def recalled(
        self, asked: list[tuple[Probe, str]], source: Source, fading: Fading | None = None
    ) -> list[list[Document]]:
        return list(map(returned, self.asker.ask(source, _decaying(self.queries(asked), fading))))

    def missing_their_memory(self, probes: Sequence[Probe], source: Source) -> list[Probe]:
        """Returns the probes whose question does not retrieve their memory. No judge is asked."""
        results = self.recalled([(probe, probe.question) for probe in probes], source)
        found = ({document.id for document in documents} for documents in results)
        return [probe for probe, ids in zip(probes, found, strict=True) if probe.memory_id not in ids]

    def weak(
        self, probes: Sequence[Probe], results: dict[UUID, Result], source: Source, absent: Collection[UUID] = ()
    ) -> set[UUID]:
        """The probes that still pass when every memory that states their claim is removed, and those `absent`."""
        open_ = [probe for probe in probes if results[probe.id].passed and probe.claims]
        queries = self.queries([(probe, probe.question) for probe in open_])
        wider = self.asker.ask(source, [replace(query, k=query.k + SPARE_RESULTS, budget=None) for query in queries])
        pools = {probe.id: hits for probe, hits in zip(open_, wider, strict=True)}
        removed = {probe.id: {probe.memory_id, *results[probe.id].evidence, *absent} for probe in open_}
        space, weak = self.models.space, set()
        while open_:
            cases = []
            for probe in open_:
                rest = [hit for hit in pools[probe.id] if hit.document.id not in removed[probe.id]][: space.probe_k]
                read = returned(within_budget(rest, space.probe_budget))
                cases.append((probe, probe.question, [one for one in read if one.id not in removed[probe.id]]))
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
        new = [one for one in asked if one not in self._queries]
        self._queries.update(zip(new, self.build_queries(new), strict=True))
        return [self._queries[one] for one in asked]

    def reach(self, asked: list[tuple[Probe, str]], searcher: Searcher, fading: Fading | None) -> Reach:
        return Reach(searcher, _decaying(self.build_queries(asked, to_shortlist=True), fading), hop=self.asker.hop)

    def build_queries(self, asked: list[tuple[Probe, str]], *, to_shortlist: bool = False) -> list[Query]:
        limits = {"k": self.models.space.probe_k, "budget": self.models.space.probe_budget}
        texts = [(as_query(text), limits | {"scope": probe.scope.key, "as_of": probe.as_of}) for probe, text in asked]
        return self.asker.queries(texts, to_shortlist=to_shortlist)


def _decaying(queries: Sequence[Query], fading: Fading | None) -> list[Query]:
    """Nothing has faded from a question about the past."""
    return [replace(query, fading=fading) if fading and not query.as_of else query for query in queries]
