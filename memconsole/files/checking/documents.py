"""The report as a document: JSON, JUnit XML, or one HTML page with no script and nothing to fetch."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jinja2

from memconsole.core.text import harmless, one_line, pieces
from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking.report import NEW, CheckReport, EntryFinding, ReportedClaim, by_gravity, grouped, tally

# CI lists a test by its name, on one line.
NAME_CHARS = 160
UNSURE = "The judge is unsure whether it still says the same."
# Up to this many findings, their sections are open when the page is.
OPEN_FINDINGS = 30

_HERE = Path(__file__).parent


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
        "scope": finding.statement.scope.named(),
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
    for finding in report.findings:
        quote, group = finding.claim, ".".join(filter(None, [finding.claim.file, finding.section]))
        case = _case(new if finding.verdict == NEW else claims, group, quote.text, quote.file, quote.line)
        if finding.verdict != Verdict.KEPT:
            message = f"{'accepted, ' * finding.accepted}{finding.verdict}. {finding.detail}"
            told = [f"{finding.place}, id {finding.id}", f"{'+' if finding.verdict == NEW else '-'} {quote.text}"]
            told += [f"+ {finding.now.text}"] if finding.now else []
            _outcome(case, finding.fails, finding.verdict, message, told)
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
    element.text = harmless("\n".join(told))
    if fails:
        element.set("type", str(kind))


def _stylesheet() -> str:
    """The console's own. A wheel carries it inside the package, and a checkout has it beside."""
    places = (folder / "static" / "console.css" for folder in _HERE.parents[1:3])
    return next(path for path in places if path.exists()).read_text(encoding="utf-8")


def as_html(report: CheckReport) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        finalize=lambda value: harmless(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(pieces=pieces, tally=tally, by_gravity=by_gravity)
    environment.filters["number"] = "{:,}".format
    return environment.get_template("page.html").render(
        report=report,
        new=grouped(report.unsupported),
        accepted=grouped([finding for finding in report.findings if finding.accepted]),
        open_findings=OPEN_FINDINGS,
        stylesheet=_stylesheet(),
    )
