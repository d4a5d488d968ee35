"""Tracing claims to the memories and quotes that support them, for coverage and for grounding."""

from collections.abc import Sequence
from uuid import UUID

from memconsole.core import speakers
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.engine.ask.grading import Finding
from memconsole.engine.follow.compare import compare_passage
from memconsole.engine.follow.rules import drawn_from
from memconsole.store.cache import Models
from memconsole.store.models import Memory
from memconsole.text.split import Claim, facts
from memconsole.text.statements import reported


class Tracer:
    def __init__(self, judge: Models) -> None:
        self._judge = judge

    def findings(self, claims: Sequence[Claim], memories: list[Memory]) -> list[Finding]:
        texts = [memory.text for memory in memories]
        return self._in_texts(claims, texts, [memory.id for memory in memories])

    def holder(self, claims: Sequence[Claim], memories: list[Memory]) -> UUID | None:
        """The memory in which a probe's claims live on, if they all do."""
        findings = self.findings(claims, memories)
        if not memories or not all(finding.kept for finding in findings):
            return None
        return UUID(findings[0].memory_ids[0]) if findings else memories[0].id

    def grounding(self, operation: Operation, named: list[Memory]) -> list[Finding]:
        """Whether each new claim follows from the memories that the operation names and the quotes that it cites."""
        evidence = [*(memory.text for memory in named), *(source.quote for source in operation.sources if source.quote)]
        ids = [*operation.ids, *(None for _ in operation.sources)]
        claims = [claim for text in operation.texts for claim in facts(text)]
        if operation.op == Op.EXTRACT:
            return [self._in_every_source(claim, operation.sources) for claim in claims]
        if operation.op == Op.GENERALISE:
            return [Finding.of(drawn_from(claim, evidence, self._judge), ids) for claim in claims]
        return self._in_texts(claims, evidence, ids)

    def _in_every_source(self, claim: Claim, sources: list[Citation]) -> Finding:
        """The worst finding among the sources, with "I" read as each one's speaker."""
        quotes = (reported(source.quote, speakers.of_source(source.author, source.authority)) for source in sources)
        findings = [self._in_texts([claim], [quote], [None])[0] for quote in quotes]
        return min(findings, key=lambda finding: finding.kept)

    def _in_texts(self, claims: Sequence[Claim], texts: list[str], ids: list[UUID | None]) -> list[Finding]:
        return [Finding.of(support, ids) for support in compare_passage(claims, texts, self._judge)]
