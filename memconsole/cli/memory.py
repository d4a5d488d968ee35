"""Commands that work on a space: demo, consolidate and test."""

from typing import Annotated

import typer
from rich.progress import Progress

from memconsole.cli.common import OPERATOR, SpaceOption, connect, follow, link, progress_console, say
from memconsole.core.text import plural


def demo(space: Annotated[str, typer.Option(help="The name of the new space.")] = "demo") -> None:
    """Replay sixty days of an invented agent's life through the real pipeline."""
    connect()
    from memconsole.demo import replay

    created = replay.create(space)
    with Progress(console=progress_console, transient=True, disable=not progress_console.is_terminal) as progress:
        for day in progress.track(replay.replay(created), total=replay.DAYS, description="Replaying the days"):
            if not progress_console.is_terminal and day % 10 == 0:
                say(f"Day {day} of {replay.DAYS}", error=True)
    say(link("today", space))


def consolidate(
    space: SpaceOption,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the report, and change nothing.")] = False,
) -> None:
    """Fold repeats, find stale facts, roll up routine logs and rewrite clusters, as far as the gate allows."""
    connect()
    from consolidation import explain, results, submit
    from memconsole.store import spaces

    run = follow(submit.consolidation(spaces.find(space), OPERATOR, dry_run=dry_run))
    for proposal in run.proposals.order_by("id"):
        for step in proposal.report["steps"]:
            say(f"{step['reason']}: {proposal.outcome}")
            for sign, side in (("-", "before"), ("+", "after")):
                for shown in step[side]:
                    say(f"  {sign} {' '.join(shown['text'].split())}")
        for objection in explain.objections(proposal):
            say(f"  ! {objection}")
    if run.result and run.result["done"]:
        say(results.in_words(run.result))
    say(explain.summary(run))
    say(link("run", space, run.id))
    raise typer.Exit(2 if run.error else 0)


def test(space: SpaceOption) -> None:
    """Run the probes. Exits with 1 if any fails."""
    connect()
    from memconsole.evaluation import reports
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
    n = sum(probe.has_faded for probe in probes)
    faded = f" {n:,} pass only with decay off." if n else ""
    share = reports.floor(found)
    floor = f" The floor is {share}." if share else ""
    say(f"{plural(len(probes), 'probe')}: {passing:,} pass, {len(failing):,} fail, {weak:,} weak.{faded}{floor}")
    raise typer.Exit(1 if failing else 0)
