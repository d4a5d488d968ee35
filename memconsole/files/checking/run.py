"""One check: read both versions, find what became of each claim, and run the probes."""

from collections.abc import Sequence
from dataclasses import dataclass

from memconsole.core.text import plural
from memconsole.core.vectors import Vector
from memconsole.engine.follow.compare import Verdict
from memconsole.files.checking import fates, probing, versions
from memconsole.files.checking.findings import Comparison, Progress
from memconsole.files.checking.report import CheckReport, EntryFinding
from memconsole.files.checking.versions import Side
from memconsole.files.formats.probes import ProbeFile
from memconsole.ml import embedder, entailment, judge, onnx_embedder
from memconsole.ml.entailment import Reading
from memconsole.ml.judge import Pair
from memconsole.ml.words import Mark


@dataclass(frozen=True)
class Suite:
    name: str
    file: ProbeFile
    always: bool = False  # run it even if no note changed, when no probe's result can have


class LocalJudge:
    """The models, asked about each text and pair once, and loaded only if there is one."""

    def __init__(self, progress: Progress = lambda stage, done, total: None) -> None:
        self.progress = progress
        self.scores: dict[Pair, judge.Scores] = {}
        self.readings: dict[Pair, Reading] = {}
        self.vectors: dict[str, Vector] = {}

    @property
    def judged(self) -> int:
        return len(self.scores) + len(self.readings)

    def mark(self, pairs: Sequence[Pair]) -> list[tuple[list[Mark], list[Mark]]]:
        new = [pair for pair in dict.fromkeys(map(judge.ordered, pairs)) if pair not in self.scores]
        if new and not self.scores:
            self.progress("Loading the judge" if judge.JUDGE.is_fetched() else "Downloading the judge, once", 0, 0)
        self.scores.update(zip(new, judge.score(new), strict=True))
        return [judge.marks(pair, self.scores[judge.ordered(pair)]) for pair in pairs]

    def read(self, pairs: Sequence[Pair], *, foreign: bool = False) -> list[Reading]:
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.readings]
        if new and not (model := entailment.model(foreign)).is_fetched():
            self.progress(f"Downloading {model.name}, once", 0, 0)
        self.readings.update(zip(new, entailment.read(new, foreign), strict=True))
        return [self.readings[pair] for pair in pairs]

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        new = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        if new and not self.vectors and not judge.JUDGE.is_fetched():  # a first use, which needs the network anyway
            onnx_embedder.fetch(embedder.EMBEDDER.name)
        self.vectors.update(zip(new, embedder.embed(new), strict=True))
        return [self.vectors[text] for text in texts]

    def ruling(self, question: tuple[str, ...]) -> None:
        return None


def check(
    before: Side,
    after: Side,
    *,
    suite: Suite | None = None,
    text_field: str | None = None,
    with_new: bool = True,
    judge: LocalJudge | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> CheckReport:
    """Nothing in the report fails or is accepted yet. Without `with_new`, new claims are not looked at."""
    old, new, remarks = versions.read(before, after, text_field)
    judge = judge or LocalJudge(progress)
    comparison = Comparison(old.statements, new.statements, judge)
    comparison.judge_claims(comparison.open, progress)
    claims = comparison.findings(comparison.before)
    entries = fates.of_entries(claims, old.statements, new.statements)
    report = CheckReport(old.label, new.label, claims, entries, comparison.unsupported(progress) if with_new else [])
    report.going, report.fresh = comparison.going, comparison.fresh
    report.remarks = remarks if old.statements else [*remarks, f"{old.label} holds no claim, so none can be lost."]
    report.remarks += _on_filing_lines(comparison, entries)
    if suite:
        report.probes_file = suite.name
        if suite.always or [(n.scope, n.text) for n in old.notes] != [(n.scope, n.text) for n in new.notes]:
            report.probes = probing.run(suite.file, old.notes, new.notes, judge, progress)
            if past := len(suite.file.probes) - len(report.probes):
                report.remarks.append(
                    f"Not run, since files hold only the present: {plural(past, 'probe')} with as_of."
                )
        else:
            report.remarks.append(f"No note changed, so {suite.name} was not run. Name it with --probes to run it.")
    report.judged = judge.judged
    return report


def _on_filing_lines(comparison: Comparison, entries: list[EntryFinding]) -> list[str]:
    whole = {found.entry for found in entries if found.verdict == Verdict.KEPT}
    places = sorted({(old.file, old.line) for old in comparison.filing_gone if old.entry in whole})
    if not places:
        return []
    count, (file, line) = plural(len(places), "date or source line"), places[0]
    return [f"Entries that were kept changed or dropped {count}, the first at {file}:{line}."]
