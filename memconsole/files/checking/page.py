"""The report as one HTML page, with no script and nothing to fetch."""

from pathlib import Path
from typing import Any

import jinja2

from memconsole.core.text import pieces, plural
from memconsole.files.checking.report import CheckReport, grouped
from memconsole.files.checking.shown import detail, harmless

# Up to this many findings, their sections are open when the page is.
OPEN_FINDINGS = 30

_HERE = Path(__file__).parent


def _stylesheet() -> str:
    """The console's own. A wheel carries it inside the package, and a checkout has it beside."""
    places = (folder / "static" / "console.css" for folder in _HERE.parents[1:3])
    return next(path for path in places if path.exists()).read_text(encoding="utf-8")


def _finished(value: Any) -> Any:
    return harmless(value) if type(value) is str else value


def as_html(report: CheckReport) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        finalize=_finished,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(pieces=pieces, detail=detail, plural=plural)
    environment.filters["number"] = "{:,}".format
    return environment.get_template("page.html").render(
        report=report,
        new=grouped(report.unsupported),
        accepted=grouped([finding for finding in (*report.claims, *report.new) if finding.accepted]),
        open_findings=OPEN_FINDINGS,
        stylesheet=_stylesheet(),
    )
