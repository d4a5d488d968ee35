"""The report for a terminal or a log."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from memconsole.core.text import HEADING_SEPARATOR, Span, harmless, one_line, pieces, plural
from memconsole.files.checking.report import NEW, CheckReport, ReportedClaim, by_gravity, grouped, headline, tally

# Without --all, the rest is listed claim by claim up to this many, and past that as one line for each large heading.
LISTED = 20
ENTRIES = 20  # their titles fill the first screen
HEADINGS = 12
NEW_CLAIMS = 5
FAILING_PROBES = 20
QUOTED_CHARS = 320
HEADING_CHARS = 72
ADVICE = (
    "To put back what was lost, run memconsole restore with the same paths.",
    "If a loss is meant, add --accept ID, or --accept all.",
)

_STYLES = {"lost": "bold red", "changed": "bold red", "weakened": "bold yellow", "new": "bold cyan"}


def lines(
    report: CheckReport, *, everything: bool = False, advice: Sequence[str] = ADVICE, can_show_all: bool = True
) -> Iterator[Text]:
    """`can_show_all` says whether the command has the flags --all and --html."""
    most = None if everything else QUOTED_CHARS
    outcome = ("FAILED", "bold red") if report.failed else ("Passed", "bold green")
    yield Text.assemble(outcome, ": ", (report.headline, "bold"))
    if report.damage:
        yield from (Text(report.summary, "dim"), Text())
        yield from _entries(report, None if everything else ENTRIES)
    failing, leading = report.failing_probes, report.leading
    rest = [finding for finding in report.damage if finding not in leading]
    if failing:
        yield from _title("Failing probes")
        for probe in failing[: None if everything else FAILING_PROBES]:
            yield Text.assemble(("probe", "bold red"), (f"  {one_line(report.probes_file)}:{probe.line}", "dim"))
            yield Text(f"  ? {one_line(probe.question, most)}")
            yield Text(f"  ! {one_line(probe.why, most)} {probe.history}")
    if leading:
        yield from _title("What matters most" if rest else "By sentence")
        yield from _findings(leading, most)
    is_short = everything or len(rest) <= LISTED
    if rest:
        yield from _title("The rest, by heading" if leading else "By heading")
        yield from _listed(rest, most) if is_short else _tallied(rest)
    if new := report.unsupported:
        yield from _title("New, without support")
        weightiest = sorted(new, key=lambda finding: -finding.weight)[:NEW_CLAIMS]
        yield from _listed(new, most) if everything else _findings(weightiest, most)
    is_whole = everything or (is_short and len(new) <= NEW_CLAIMS and len(failing) <= FAILING_PROBES)
    closing = [f"Note: {one_line(remark)}" for remark in report.remarks]
    if can_show_all and not is_whole:
        closing.append("To see every finding, add --all or --html FILE.")
    if any(finding.fails for finding in report.findings):
        closing += advice
    yield from (Text(line, "dim") for line in (["", *closing] if closing else []))


def _entries(report: CheckReport, most: int | None) -> Iterator[Text]:
    entries = by_gravity(report.entries)
    shown = entries[:most]
    width = max((len(f"{found.kind} {found.fate}") for found in shown), default=0)
    for found in shown:
        label = (f"{f'{found.kind} {found.fate}':<{width}}", _STYLES[found.verdict])
        about = f"  {one_line(found.place)}  {found.extent}  id {found.id}"
        yield Text.assemble(label, f"  {one_line(found.title, HEADING_CHARS if most else None)}", (about, "dim"))
    if others := entries[len(shown) :]:
        yield Text(f"And {len(others):,} more: {headline(others)}.")


def _title(text: str) -> list[Text]:
    return [Text(), Text(text, "bold underline")]


def _short(section: str) -> str:
    """The outer headings go first, since the nearest says most."""
    while len(section) > HEADING_CHARS and HEADING_SEPARATOR in section:
        section = section.partition(HEADING_SEPARATOR)[2]
    return one_line(section, HEADING_CHARS)


def _listed(findings: list[ReportedClaim], most: int | None) -> Iterator[Text]:
    for group in grouped(findings):
        title = one_line(group[0].section or group[0].claim.file, most)
        yield Text.assemble((f"# {title}", "bold"), (f"  {tally(group)}", "dim"))
        yield from _findings(group, most, with_section=False)


def _tallied(findings: list[ReportedClaim]) -> Iterator[Text]:
    groups = sorted(grouped(findings), key=len, reverse=True)
    width = max(len(tally(group)) for group in groups[:HEADINGS])
    for group in groups[:HEADINGS]:
        place = f"  {one_line(group[0].place)}"
        yield Text.assemble(f"{tally(group):<{width}}  {_short(group[0].section)}", (place, "dim"))
    if others := groups[HEADINGS:]:
        yield Text(f"{tally([one for group in others for one in group])} under {plural(len(others), 'more heading')}")


def _findings(findings: list[ReportedClaim], most: int | None, *, with_section: bool = True) -> Iterator[Text]:
    for finding in findings:
        topics = f": {', '.join(finding.topics)}" if finding.topics else ""
        about = filter(None, [finding.place, _short(finding.section) if with_section else "", f"id {finding.id}"])
        label = (finding.verdict, _STYLES[finding.verdict])
        yield Text.assemble(label, topics, (f"  {'  '.join(map(one_line, about))}", "dim"))
        yield _marked("+" if finding.verdict == NEW else "-", finding.claim.text, finding.spans, most)
        if finding.now:
            yield _marked("+", finding.now.text, finding.spans_now, most)
        if words := finding.detail:
            yield Text(f"  ! {one_line(words, most)}", "yellow")


def _marked(sign: str, text: str, spans: Sequence[Span], most: int | None) -> Text:
    line, style = Text(), "bold green" if sign == "+" else "bold red"
    for piece, is_marked in pieces(text, spans):
        line.append(re.sub(r"\s+", " ", harmless(piece)), style if is_marked else "")
    if most and len(line) > most:  # of a long text, the stretch with its first mark
        start = max(min([span.start for span in line.spans], default=0) - most // 2, 0)
        before, after = "…" if start else "", "…" if start + most < len(line) else ""
        line = Text.assemble(before, line[start : start + most], after)
    return Text.assemble(f"  {sign} ", line)
