"""Commands that work on a space: demo, import, consolidate and test."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import Progress
from rich.text import Text

from memconsole.cli.common import OPERATOR, SpaceOption, connect, progress_console, say
from memconsole.core.text import plural
from memconsole.formats.mapping import DateOrder, FieldMap
from memconsole.launcher.home import Home

if TYPE_CHECKING:
    from consolidation.models import Run

# If no worker has taken a run after this long, the command carries it out itself.
WORKER_SECONDS = 10

TextFieldOption = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="For CSV and JSON: the field that holds the text, or several with commas."),
]


def _field_option(what: str) -> Any:
    return typer.Option(metavar="FIELD", help=f"For CSV and JSON: the field that holds {what}.")


def import_(
    path: Annotated[Path, typer.Argument(help="A Markdown, text, CSV, JSON or JSON Lines file, or a folder of them.")],
    space: SpaceOption,
    text_field: TextFieldOption = None,
    time_field: Annotated[str | None, _field_option("the time")] = None,
    id_field: Annotated[str | None, _field_option("the original id")] = None,
    user_field: Annotated[str | None, _field_option("the user")] = None,
    agent_field: Annotated[str | None, _field_option("the agent")] = None,
    project_field: Annotated[str | None, _field_option("the project")] = None,
    source_field: Annotated[str | None, _field_option("the source")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 03/04/2026.")] = None,
) -> None:
    """Import a file or folder. The space is created if it is new."""
    connect()
    from memconsole.actions import load
    from memconsole.formats import files
    from memconsole.store import spaces

    spaces.check_name(space)
    fields = (time_field, id_field, user_field, agent_field, project_field, source_field)
    mapping = FieldMap(FieldMap.of(text_field).text, *fields, date_order=date_order)
    reading, outcomes = load.read(files.collect(path), mapping), Counter[str]()
    if reading.notes:
        with Progress(console=progress_console, transient=True, disable=not progress_console.is_terminal) as progress:
            task = progress.add_task("Importing", total=len(reading.notes))
            outcomes = load.store(spaces.find_or_create(space), reading, OPERATOR, lambda n: progress.advance(task, n))
    for name, why in reading.skipped.items():
        say(f"Skipped {name}: {why}.", error=True)
    for remark in reading.remarks:
        say(str(remark), error=True)
    for place, refusal in reading.refusals:
        say(f"Refused {place}: {refusal}", error=True)
    formats = f" ({', '.join(reading.formats)})" if reading.formats else ""
    say(
        f"{plural(len(reading.notes) + len(reading.refused), 'note')} in {plural(reading.files, 'file')}{formats}: "
        f"{outcomes['stored']:,} stored, {outcomes['folded']:,} folded into a memory already there, "
        f"{outcomes['quarantined']:,} quarantined, {len(reading.refused):,} refused."
    )
    raise typer.Exit(2 if reading.refused else 0)


def demo(space: Annotated[str, typer.Option(help="The name of the new space.")] = "demo") -> None:
    """Replay sixty days of an invented agent's life through the real pipeline."""
    connect()
    from django.urls import reverse

    from memconsole.actions.demo import replay

    created = replay.create(space)
    with Progress(console=progress_console, transient=True, disable=not progress_console.is_terminal) as progress:
        for day in progress.track(replay.replay(created), total=replay.DAYS, description="Replaying the days"):
            if not progress_console.is_terminal and day % 10 == 0:
                say(f"Day {day} of {replay.DAYS}", error=True)
    say(Home.find().console_url() + reverse("today", args=[space]))


def consolidate(
    space: SpaceOption,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the report, and change nothing.")] = False,
) -> None:
    """Fold duplicates and apply supersessions, as far as the gate allows."""
    connect()
    from django.urls import reverse

    from consolidation import explain, submit
    from memconsole.store import spaces

    run = _follow(submit.consolidation(spaces.find(space), OPERATOR, dry_run=dry_run))
    for proposal in run.proposals.order_by("id"):
        for step in proposal.report["steps"]:
            say(f"{step['reason']}: {proposal.outcome}")
            for sign, side in (("-", "before"), ("+", "after")):
                for shown in step[side]:
                    say(f"  {sign} {' '.join(shown['text'].split())}")
        for objection in explain.objections(proposal):
            say(f"  ! {objection}")
    say(explain.summary(run))
    say(Home.find().console_url() + reverse("run", args=[space, run.id]))
    raise typer.Exit(2 if run.error else 0)


def _follow(run: "Run") -> "Run":
    from consolidation import runs

    stages = [""]
    with progress_console.status("Waiting for a worker") as status:

        def show(run: "Run") -> None:
            if run.stage != stages[-1]:
                stages.append(run.stage)
                status.update(Text(run.stage)) if progress_console.is_terminal else say(run.stage, error=True)

        return runs.see_through(run, patience=WORKER_SECONDS, each_poll=show)


def test(space: SpaceOption) -> None:
    """Run the probes. Exits with 1 if any fails."""
    connect()
    from memconsole.probes import suite
    from memconsole.probes.models import Status
    from memconsole.store import spaces

    found = spaces.find(space)
    with progress_console.status("Running the probes"):
        probes = suite.run_all(found)
    failing = [probe for probe in probes if probe.status == Status.FAILING]
    for probe in failing:
        say(f"FAIL {probe.result['question']}\n     {probe.result['why']}")
    passing, weak = len(probes) - len(failing), sum(probe.weak for probe in probes)
    faded = f" {n:,} pass only with decay off." if (n := sum(probe.has_faded for probe in probes)) else ""
    say(f"{plural(len(probes), 'probe')}: {passing:,} pass, {len(failing):,} fail, {weak:,} weak.{faded}")
    raise typer.Exit(1 if failing else 0)
