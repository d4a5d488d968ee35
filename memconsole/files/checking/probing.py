"""Running a probes file against memory files, with the console's ranking and grading."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from memconsole.core.notes import Note
from memconsole.core.text import text_digest
from memconsole.engine.ask.asker import Asker
from memconsole.engine.ask.embeddings import document, embeddings
from memconsole.engine.ask.grading import Result, as_query, grade
from memconsole.engine.ask.ranking import returned
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.follow.following import BATCH, Progress
from memconsole.engine.judge import Judge
from memconsole.files.checking.report import ProbeOutcome
from memconsole.files.formats.probes import ProbeFile, ProbeSpec
from memconsole.text.screening import secrets
from memconsole.text.split import Claim, plain

# Texts are embedded this many at a time, between two reports of progress.
EMBEDDED = 128
# Files are read without their times, so between equal scores the later note comes first.
UNDATED = datetime(1000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class _Expectation:
    kind: str
    expected: list[Claim]
    answer: str
    fails_if: str

    @classmethod
    def of(cls, probe: ProbeSpec) -> "_Expectation":
        claims = [Claim(c.text if c.is_code else plain(c.text), c.context, c.is_code) for c in probe.claims]
        return cls(probe.kind, claims, probe.answer, probe.fails_if)


class _Runner:
    def __init__(self, suite: ProbeFile, judge: Judge, progress: Progress) -> None:
        self.suite, self.judge, self.progress = suite, judge, progress

    def run(self, probes: Sequence[ProbeSpec], notes: Sequence[Note]) -> list[Result]:
        """A probe's result is its first failing wording's, or else its first's."""
        notes = list({(note.scope, text_digest(note.text)): note for note in notes}.values())  # as an import folds them
        questions = [as_query(question) for probe in probes for question in probe.questions]
        self._embed([*(note.text for note in notes), *questions])
        vectors = embeddings([note.text for note in notes], self.judge.embed)
        searcher = Searcher(
            document(UUID(int=at), n.text, n.scope, UNDATED, vectors[n.text]) for at, n in enumerate(notes)
        )
        asker = Asker(self.judge.embed, self.judge.classify, datetime.now(UTC))
        limits = {"k": self.suite.k, "budget": self.suite.budget}
        results = []
        for start in range(0, len(probes), BATCH):
            self.progress("Running probes", start, len(probes))
            batch = probes[start : start + BATCH]
            asked = [(probe, question) for probe in batch for question in probe.questions]
            queries = asker.queries([(as_query(text), limits | {"scope": probe.scope}) for probe, text in asked])
            found = asker.ask(searcher, queries)
            cases = [
                (_Expectation.of(probe), question, returned(hits))
                for (probe, question), hits in zip(asked, found, strict=True)
            ]
            graded = iter(grade(cases, self.judge))
            results += [min([next(graded) for _ in probe.questions], key=lambda one: one.passed) for probe in batch]
        return results

    def _embed(self, texts: list[str]) -> None:
        for start in range(0, len(texts), EMBEDDED):  # the judge keeps the vectors
            self.progress("Embedding notes", start, len(texts))
            self.judge.embed(texts[start : start + EMBEDDED])


def run(
    suite: ProbeFile, before: Sequence[Note], after: Sequence[Note], judge: Judge, progress: Progress
) -> list[ProbeOutcome]:
    """Files hold only the present, so a question about the past is left out."""
    runner, probes = _Runner(suite, judge, progress), [probe for probe in suite.probes if not probe.as_of]
    results = runner.run(probes, after) if probes else []
    failing = [probe for probe, result in zip(probes, results, strict=True) if not result.passed]
    earlier = iter(runner.run(failing, before) if failing else ())
    return [
        ProbeOutcome(
            secrets.mask(result.question),
            probe.line,
            result.passed,
            _masked(result),
            None if result.passed else next(earlier).passed,
        )
        for probe, result in zip(probes, results, strict=True)
    ]


def _masked(result: Result) -> str:
    """The reason lists a claim's missing words, where a secret stands without the words that give it away."""
    why = secrets.mask(result.why)
    for finding in result.findings:
        for word in finding.missing:
            why = why if word in secrets.mask(finding.claim) else why.replace(word, secrets.MASK)
    return why
