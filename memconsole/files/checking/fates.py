"""What became of each entry, from what became of its claims."""

from collections import defaultdict
from collections.abc import Container, Sequence

from memconsole.core.text import HEADING_SEPARATOR, digest
from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking.entries import FileEntry, FileEntryKind
from memconsole.files.checking.findings import ID_CHARS
from memconsole.files.checking.report import EntryFinding, ReportedClaim
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.topics import Topic
from memconsole.text.screening import secrets

# An entry whose heading went is gone if new text carries no more than this share of its claims. Of a long entry, some
# sentence always resembles one that stays.
TRACES = 0.2

_KINDS = {
    Topic.RULE: FileEntryKind.RULE,
    Topic.EXCEPTION: FileEntryKind.EXCEPTION,
    Topic.DECISION: FileEntryKind.DECISION,
}


def of_entries(
    claims: Sequence[ReportedClaim], before: Sequence[PlacedClaim], after: Sequence[PlacedClaim]
) -> list[EntryFinding]:
    by_entry: dict[FileEntry, list[ReportedClaim]] = defaultdict(list)
    for finding in claims:
        by_entry[finding.statement.entry].append(finding)
    headings = {label for heading in {new.heading for new in after} for label in heading.split(HEADING_SEPARATOR)}
    were_there = {(old.place, old.spelling) for old in before}
    found = []
    for entry, findings in by_entry.items():
        is_gone = entry.heading not in headings and _has_left_only_traces(findings, were_there)
        verdict = _verdict(findings, is_gone=is_gone)
        identity = digest(verdict, *(finding.id for finding in findings))[:ID_CHARS]
        kind, title = _kind(entry, findings), secrets.mask(entry.title)
        found.append(EntryFinding(identity, verdict, kind, title, entry, findings))
    return found


def _has_left_only_traces(findings: list[ReportedClaim], were_there: Container[tuple[object, str]]) -> bool:
    """What another entry said all along is no part of this one that has survived."""

    def is_carried(finding: ReportedClaim) -> bool:
        place = finding.statement.place
        return any(new.place == place or (new.place, new.spelling) not in were_there for new in finding.heirs)

    return sum(map(is_carried, findings)) <= TRACES * len(findings)


def _verdict(findings: list[ReportedClaim], *, is_gone: bool) -> Verdict:
    verdicts = {finding.verdict for finding in findings}
    if verdicts == {Verdict.KEPT}:
        return Verdict.KEPT
    if is_gone or verdicts == {Verdict.LOST}:
        return Verdict.LOST
    return Verdict.CHANGED if verdicts <= {Verdict.KEPT, Verdict.CHANGED} else Verdict.WEAKENED


def _kind(entry: FileEntry, findings: list[ReportedClaim]) -> FileEntryKind:
    """A note that nothing above it names is of the kind that its own words show."""
    if entry.kind != FileEntryKind.NOTE:
        return entry.kind
    found = {topic for finding in findings for topic in finding.topics}
    return next((kind for topic, kind in _KINDS.items() if topic in found), entry.kind)
