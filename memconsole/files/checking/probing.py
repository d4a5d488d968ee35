"""Running a probes file against memory files, with the console's ranking and grading."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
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

# Texts are embedded this many at a time, between two reports of progress.
EMBEDDED = 128
# Files are read without their times, so between equal scores the later note comes first.
UNDATED = datetime(1000, 1, 1, tzinfo=UTC)


def run(
    suite: ProbeFile, before: Sequence[Note], after: Sequence[Note], judge: Judge, progress: Progress
) -> list[ProbeOutcome]:
    """Files hold only the present, so a question about the past is left out."""
    now = _results(replace(suite, probes=tuple(one for one in suite.probes if not one.as_of)), after, judge, progress)
    failing = replace(suite, probes=tuple(probe for probe, result in now if not result.passed))
    earlier = {probe: result.passed for probe, result in _results(failing, before, judge, progress)}
    return [
        ProbeOutcome(secrets.mask(result.question), probe.line, result.passed, _masked(result), earlier.get(probe))
        for probe, result in now
    ]


def _results(
    suite: ProbeFile, notes: Sequence[Note], judge: Judge, progress: Progress
) -> list[tuple[ProbeSpec, Result]]:
    """A probe's result is its first failing wording's, or else its first's."""
    if not suite.probes:
        return []
    notes = list({(note.scope, text_digest(note.text)): note for note in notes}.values())  # as an import folds them
    texts = [*(note.text for note in notes), *(as_query(text) for probe in suite.probes for text in probe.questions)]
    for start in range(0, len(texts), EMBEDDED):  # the judge keeps the vectors
        progress("Embedding notes", start, len(texts))
        judge.embed(texts[start : start + EMBEDDED])
    vectors = embeddings([note.text for note in notes], judge.embed)
    searcher = Searcher(document(UUID(int=at), n.text, n.scope, UNDATED, vectors[n.text]) for at, n in enumerate(notes))
    asker, limits = Asker(judge.embed, judge.classify, datetime.now(UTC)), {"k": suite.k, "budget": suite.budget}
    results = []
    for start in range(0, len(suite.probes), BATCH):
        progress("Running probes", start, len(suite.probes))
        batch = suite.probes[start : start + BATCH]
        asked = [(probe, question) for probe in batch for question in probe.questions]
        queries = asker.queries([(as_query(text), limits | {"scope": probe.scope}) for probe, text in asked])
        found = zip(asked, asker.ask(searcher, queries), strict=True)
        graded = iter(grade([(probe, text, returned(hits)) for (probe, text), hits in found], judge))
        results += [(probe, min(islice(graded, len(probe.questions)), key=lambda one: one.passed)) for probe in batch]
    return results


def _masked(result: Result) -> str:
    """The reason lists a claim's missing words, where a secret stands without the words that give it away."""
    why = secrets.mask(result.why)
    for finding in result.findings:
        for word in finding.missing:
            why = why if word in secrets.mask(finding.claim) else why.replace(word, secrets.MASK)
    return why
