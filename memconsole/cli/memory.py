"""Commands that work on a space: demo, consolidate, test and reembed."""

from itertools import accumulate
from typing import Annotated

import typer
from rich.console import Console

from memconsole.cli.common import OPERATOR, DryRun, SpaceOption, connect, follow, link, open_space, say, stages
from memconsole.core.errors import Conflict
from memconsole.core.text import plural
from memconsole.launcher.home import Home


def demo(space: Annotated[str, typer.Option(help="The name of the new space.")] = "demo") -> None:
    """Replay sixty days of an invented agent's life through the real pipeline."""
    connect()
    from memconsole.demo import replay

    created = replay.create(space)
    with stages() as progress:
        for day in replay.replay(created):
            progress("Replaying the days", day, replay.DAYS)
    say(link("today", space))


def consolidate(space: SpaceOption, dry_run: DryRun = False) -> None:
    """Fold repeats, find stale facts, roll up routine logs and rewrite clusters, as far as the gate allows."""
    found = open_space(space)
    from consolidation import explain, results, submit

    run = follow(submit.consolidation(found, OPERATOR, dry_run=dry_run))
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
    found = open_space(space)
    from memconsole.evaluation import reports
    from memconsole.probes import suite
    from memconsole.probes.models import Status

    with Console(stderr=True).status("Running the probes"):
        probes = suite.run_all(found)
    failing = [probe for probe in probes if probe.status == Status.FAILING]
    for probe in failing:
        say(f"FAIL {probe.result['question']}\n     {probe.result['why']}")
    passing, weak = len(probes) - len(failing), sum(probe.weak for probe in probes)
    n = sum(probe.has_faded for probe in probes)
    faded = f" {n:,} pass only with decay off." if n else ""
    floor = f" The floor is {share}." if (share := reports.floor(found)) else ""
    say(f"{plural(len(probes), 'probe')}: {passing:,} pass, {len(failing):,} fail, {weak:,} weak.{faded}{floor}")
    raise typer.Exit(1 if failing else 0)


def reembed(space: Annotated[str | None, typer.Option(help="Only this space.")] = None) -> None:
    """Make the vectors again, after MEMCONSOLE_EMBEDDER has changed. If stopped, it goes on where it left off."""
    connect()
    from memconsole.ml.embedder import EMBEDDER
    from memconsole.store import embedding, spaces

    stale = embedding.stale() if space is None else embedding.stale().filter(pk=spaces.find(space).pk)
    for found in stale:
        total = embedding.remaining(found).count()
        with stages() as progress:
            for done in accumulate(embedding.reembed(found)):
                progress(f"Embedding {found}", done, total)
        say(f"{found} is re-embedded.")
    record = Home.find().embedder_record
    if not stale and record.exists() and (in_use := record.read_text()) != EMBEDDER.name:
        raise Conflict(f"The console was started with {in_use}. Set MEMCONSOLE_EMBEDDER to that for this command too.")
    if not stale:
        say("There is nothing to re-embed.")
