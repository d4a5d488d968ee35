"""The report for programs: JSON, and JUnit XML."""

import json
from dataclasses import asdict
from typing import Any
from xml.etree import ElementTree

from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking.report import NEW, CheckReport, EntryFinding, ReportedClaim
from memconsole.files.checking.shown import UNSURE, detail, harmless, one_line

# CI lists a test by its name, on one line.
NAME_CHARS = 160


def as_json(report: CheckReport) -> str:
    """All ASCII, so that no character of a memory reaches a terminal as it is."""
    document = {
        "passed": not report.failed,
        "headline": report.headline,
        "summary": report.summary,
        "before": report.before,
        "after": report.after,
        "counts": report.counts,
        "leading": [finding.id for finding in report.leading],
        "entries": list(map(_entry, report.entries)),
        "claims": list(map(_claim, report.claims)),
        "new": list(map(_claim, report.new)),
        "probes": list(map(asdict, report.probes)),
        "remarks": report.remarks,
        "judged": report.judged,
    }
    return json.dumps(document, indent=2)


def _entry(found: EntryFinding) -> dict[str, Any]:
    return {
        "title": found.title,
        "file": found.entry.file,
        "line": found.entry.line,
        "kind": found.kind,
        "verdict": found.verdict,
        "id": found.id,
        "claims": [finding.id for finding in found.claims],
        "fails": found.fails,
    }


def _claim(finding: ReportedClaim) -> dict[str, Any]:
    return {
        **asdict(finding.claim),
        "verdict": finding.verdict,
        "id": finding.id,
        "scope": finding.scope.named(),
        "now": finding.now and asdict(finding.now),
        "unsupported" if finding.verdict == NEW else "dropped": finding.dropped,
        "replaced": [{"old": old, "new": new} for old, new in finding.replaced],
        "spans": finding.spans,
        "unsure": finding.unsure,
        "why": finding.why or (UNSURE if finding.unsure else ""),
        "topics": finding.topics,
        "accepted": finding.accepted,
        "fails": finding.fails,
    }


def as_junit(report: CheckReport) -> str:
    """Returns JUnit XML with a test for each claim and each probe.

    What is damaged but does not fail the check is a skipped test.
    """
    root = ElementTree.Element("testsuites", name="memconsole check")
    claims, new, probes = (ElementTree.SubElement(root, "testsuite", name=name) for name in ("claims", "new", "probes"))
    for finding in (*report.claims, *report.new):
        quote, group = finding.claim, ".".join(filter(None, [finding.claim.file, finding.section]))
        case = _case(new if finding.verdict == NEW else claims, group, quote.text, quote.file, quote.line)
        if finding.verdict != Verdict.KEPT:
            message = f"{'accepted, ' * finding.accepted}{finding.verdict}. {detail(finding)}"
            told = [f"{finding.place}, id {finding.id}", f"{'+' if finding.verdict == NEW else '-'} {quote.text}"]
            _outcome(
                case, finding.fails, finding.verdict, message, [*told, f"+ {finding.now.text}" if finding.now else ""]
            )
    for probe in report.probes:
        case = _case(probes, report.probes_file, probe.question, report.probes_file, probe.line)
        if not probe.passed:
            _outcome(case, probe.fails, "probe", probe.why, [probe.history])
    for element in (root, claims, new, probes):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(name, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"


def _case(suite: ElementTree.Element, group: str, name: str, file: str, line: int) -> ElementTree.Element:
    names = {"classname": one_line(group, NAME_CHARS), "name": f"{line}: {one_line(name, NAME_CHARS)}"}
    return ElementTree.SubElement(suite, "testcase", names, file=one_line(file), line=str(line))


def _outcome(case: ElementTree.Element, fails: bool, kind: str, message: str, told: list[str]) -> None:
    element = ElementTree.SubElement(case, "failure" if fails else "skipped", message=one_line(message))
    element.text = harmless("\n".join(filter(None, told)))
    if fails:
        element.set("type", str(kind))
