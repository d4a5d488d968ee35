"""`memconsole check`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from memconsole.cli import fields
from memconsole.cli.common import AsJson, Exclude, say, stages
from memconsole.core.errors import naming_file
from memconsole.core.text import plural

# Agents add memories all day, so a claim without support fails the check only on request.
FAIL_ON = "lost,changed,weakened,probes"


def _file(name: str, help_: str) -> typer.models.OptionInfo:
    return typer.Option(name, metavar="FILE", help=help_, dir_okay=False)


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="BEFORE AFTER", help="Two files or folders; with --git, one.")],
    git: Annotated[
        str | None, typer.Option(metavar="REV", help="Compare the path with itself at REV, or between OLD..NEW.")
    ] = None,
    probes: Annotated[Path | None, _file("--probes", "The probes, if not in probes.yaml beside the memory.")] = None,
    fail_on: Annotated[
        str, typer.Option(metavar="LIST", help="Some of lost, changed, weakened, new and probes; or none.")
    ] = FAIL_ON,
    topics: Annotated[
        str,
        typer.Option(
            metavar="LIST", help="Fail only on some of rule, exception, decision, reason, priority, identifier; or any."
        ),
    ] = "",
    tolerate: Annotated[
        str | None, typer.Option(metavar="N|N%", help="Let so many findings pass, apart from those of --topics.")
    ] = None,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID|all", help="Record a finding as known, so that it fails no more.")
    ] = None,
    accepted_file: Annotated[
        Path | None, _file("--accepted", "The known losses, if not in accepted.yaml beside the memory.")
    ] = None,
    exclude: Exclude = None,
    text_field: fields.Text = None,
    everything: Annotated[bool, typer.Option("--all", help="List every finding, in full.")] = False,
    as_json: AsJson = False,
    junit: Annotated[Path | None, _file("--junit", "Also write the report as JUnit XML.")] = None,
    html: Annotated[Path | None, _file("--html", "Also write the report as one HTML page.")] = None,
) -> None:
    """Show what a rewrite of memory files lost. Needs no server. Exits with 1 if the check fails."""
    from memconsole.files.checking import accepted, documents, faults, inputs, run, terminal
    from memconsole.files.checking.policy import CheckPolicy

    policy = CheckPolicy(fail_on, topics=topics, tolerate=tolerate)
    before, after = inputs.sources(paths, git, exclude or ())
    suite, known_path = inputs.suite(paths, probes), accepted_file or inputs.beside(paths, "accepted")
    is_there = known_path.exists() or (accepted_file and not accept)
    known = accepted.read(known_path) if is_there else accepted.Accepted()
    inputs.check_outputs([junit, html, known_path if accept else None], [*paths, probes])
    with stages() as progress:
        report = run.check(before, after, suite=suite, text_field=",".join(text_field or ()) or None, progress=progress)
    report.remarks += faults.remarks(faults.find(*(faults.placed(paths[-1], side) for side in (after, before))))
    known.apply(report)
    policy.apply(report)
    if accept and (added := accepted.add(known_path, report, accept)):
        say(f"Added {plural(added, 'entry', 'entries')} to {known_path}.", error=True)
        accepted.read(known_path).apply(report)
        policy.apply(report)

    for path, render in ((junit, documents.as_junit), (html, documents.as_html)):
        if path:
            with naming_file("write", path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(render(report), encoding="utf-8")
    if as_json:
        say(documents.as_json(report))
    else:
        Console(soft_wrap=True).print(*terminal.lines(report, everything=everything), sep="\n")
    raise typer.Exit(1 if report.failed else 0)
