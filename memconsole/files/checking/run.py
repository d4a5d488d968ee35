"""One check: read both versions, find what became of each claim, and run the probes."""

from dataclasses import dataclass
from typing import Any

from memconsole.core.text import plural
from memconsole.engine.comparing.compare import Verdict
from memconsole.engine.follow.following import Progress, quietly
from memconsole.files.checking import probing, versions
from memconsole.files.checking.findings import Comparison, of_entries
from memconsole.files.checking.report import CheckReport
from memconsole.files.checking.versions import Side
from memconsole.files.formats.probes import ProbeFile
from memconsole.files.judge import LocalJudge


@dataclass(frozen=True)
class Suite:
    name: str
    file: ProbeFile
    always: bool = False  # run it even if no note changed, when no probe's result can have


def check(before: Side, after: Side, **options: Any) -> CheckReport:
    return compared(before, after, **options)[0]


def compared(
    before: Side,
    after: Side,
    *,
    suite: Suite | None = None,
    text_field: str | None = None,
    with_new: bool = True,
    judge: LocalJudge | None = None,
    progress: Progress = quietly,
) -> tuple[CheckReport, Comparison]:
    """Nothing in the report fails or is accepted yet. Without `with_new`, new claims are not looked at."""
    old, new, remarks = versions.read(before, after, text_field)
    judge = judge or LocalJudge(progress)
    comparison = Comparison(old.statements, new.statements, judge)
    claims = comparison.findings(progress=progress)
    entries = of_entries(claims, old.statements, new.statements)
    remarks += [] if old.statements else [f"{before.label} holds no claim, so none can be lost."]
    whole = {found.entry for found in entries if found.verdict == Verdict.KEPT}
    if places := sorted({(one.file, one.line) for one in comparison.filing_gone if one.entry in whole}):
        count, (file, line) = plural(len(places), "date or source line"), places[0]
        remarks.append(f"Entries that were kept changed or dropped {count}, the first at {file}:{line}.")
    probes = []
    if suite and (suite.always or [(n.scope, n.text) for n in old.notes] != [(n.scope, n.text) for n in new.notes]):
        probes = probing.run(suite.file, old.notes, new.notes, judge, progress)
        if past := len(suite.file.probes) - len(probes):
            remarks.append(f"Not run, since files hold only the present: {plural(past, 'probe')} with as_of.")
    elif suite:
        remarks.append(f"No note changed, so {suite.name} was not run. Name it with --probes to run it.")
    unsupported = comparison.unsupported(progress) if with_new else []
    report = CheckReport(before.label, after.label, claims, entries, unsupported, probes, remarks, judge.judged)
    report.probes_file = suite.name if suite else ""
    return report, comparison
