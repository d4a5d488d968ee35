"""The report for a terminal or a log."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from memconsole.core.text import HEADING_SEPARATOR, Span, harmless, one_line, pieces, plural
from memconsole.files.checking.report import (
    NEW,
    CheckReport,
    EntryFinding,
    Group,
    ReportedClaim,
    grouped,
    headline,
    tally,
)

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
        yield from entry_lines(report.damaged_entries, None if everything else ENTRIES)
    failing, leading, rest = report.failing_probes, report.leading, report.rest
    if failing:
        yield from _title("Failing probes")
        for probe in failing[: None if everything else FAILING_PROBES]:
            yield Text.assemble(("probe", "bold red"), (f"  {one_line(report.probes_file)}:{probe.line}", "dim"))
            yield Text(f"  ? {one_line(probe.question, most)}")
            yield Text(f"  ! {one_line(probe.why, most)} {probe.history}")
    if leading:
        yield from _title("What matters most" if rest else "By sentence")
        for finding in leading:
            yield from _finding(finding, most, with_section=True)
    is_short = everything or sum(len(group.findings) for group in rest) <= LISTED
    if rest:
        yield from _title("The rest, by heading" if leading else "By heading")
        yield from _listed(rest, most) if is_short else _tallied(rest)
    new = sorted(report.unsupported, key=lambda finding: -finding.weight)
    if new:
        yield from _title("New, without support")
        if everything:
            yield from _listed(grouped(report.unsupported), most)
        for finding in [] if everything else new[:NEW_CLAIMS]:
            yield from _finding(finding, most, with_section=True)
    if everything and report.moves:
        yield from _title("Kept under another heading")
        for (old, now), count in report.moves.items():
            yield Text(f"{plural(count, 'claim')}: {one_line(old)} → {one_line(now)}")
    is_whole = everything or (is_short and len(new) <= NEW_CLAIMS and len(failing) <= FAILING_PROBES)
    closing = [f"Note: {one_line(remark)}" for remark in report.remarks]
    if can_show_all and not is_whole:
        closing.append("To see every finding, add --all or --html FILE.")
    if any(finding.fails for finding in (*report.claims, *report.new)):
        closing += advice
    yield from (Text(line, "dim") for line in (["", *closing] if closing else []))


def entry_lines(entries: list[EntryFinding], most: int | None) -> Iterator[Text]:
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


def _listed(groups: list[Group], most: int | None) -> Iterator[Text]:
    for group in groups:
        yield Text.assemble((f"# {one_line(group.section or group.file, most)}", "bold"), (f"  {group.tally}", "dim"))
        for finding in group.findings:
            yield from _finding(finding, most, with_section=False)


def _tallied(groups: list[Group]) -> Iterator[Text]:
    largest = sorted(groups, key=lambda group: -len(group.findings))
    shown, others = largest[:HEADINGS], largest[HEADINGS:]
    width = max(len(group.tally) for group in shown)
    for group in shown:
        place = f"  {one_line(group.findings[0].place)}"
        yield Text.assemble(f"{group.tally:<{width}}  {_short(group.section)}", (place, "dim"))
    if others:
        remaining = [finding for group in others for finding in group.findings]
        yield Text(f"{tally(remaining)} under {plural(len(others), 'more heading')}")


def _finding(finding: ReportedClaim, most: int | None, *, with_section: bool) -> Iterator[Text]:
    topics = f" {', '.join(finding.topics)}" if finding.topics else ""
    about = [finding.place, _short(finding.section) if with_section else "", f"id {finding.id}"]
    label = Text(finding.verdict, _STYLES[finding.verdict])
    yield Text.assemble(label, topics and ":", topics, (f"  {'  '.join(map(one_line, filter(None, about)))}", "dim"))
    if finding.verdict == NEW:
        yield _marked("  + ", finding.claim.text, finding.spans, "green", most)
    else:
        yield _marked("  - ", finding.claim.text, finding.spans, "red", most)
    if finding.now:
        yield _marked("  + ", finding.now.text, finding.spans_now, "green", most)
    if words := finding.detail:
        yield Text(f"  ! {one_line(words, most)}", "yellow")


def _marked(sign: str, text: str, spans: Sequence[Span], style: str, most: int | None) -> Text:
    line = Text()
    for piece, is_marked in pieces(text, spans):
        line.append(re.sub(r"\s+", " ", harmless(piece)), f"bold {style}" if is_marked else "")
    if most and len(line) > most:  # of a long text, the stretch with its first mark
        start = max(min([span.start for span in line.spans], default=0) - most // 2, 0)
        before, after = "…" if start else "", "…" if start + most < len(line) else ""
        line = Text.assemble(before, line[start : start + most], after)
    return Text.assemble(sign, line)
