"""`memconsole evaluate`: the Evaluation page's measurements."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import typer
from rich.text import Text

from memconsole.cli import common
from memconsole.cli.common import OPERATOR, AsJson, SpaceOption, link, open_space, progress_console, say
from memconsole.core import limits
from memconsole.core.errors import UserError
from memconsole.core.text import one_line

app = typer.Typer(help="Measure whether the probes and the memory earn their place.", no_args_is_help=True)

QUOTED_CHARS = 300
Report = dict[str, Any]
SeedOption = Annotated[int, typer.Option(help="The same seed draws the same sample.")]


@app.command()
def strength(
    space: SpaceOption,
    sample: Annotated[int, typer.Option(help=f"Mutants of each kind, up to {limits.MOST_MUTANTS}.")] = limits.MUTANTS,
    seed: SeedOption = 0,
    fail_under: Annotated[int, typer.Option(min=0, max=100, help="Exit with 1 if a lower percentage is caught.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Damage a sample of memories in a preview, and count what the probes alone catch."""
    whole = _measure(space, "strength", _strength, as_json, sample=sample, seed=seed)["all"]
    raise typer.Exit(1 if 100 * whole["caught"] < fail_under * whole["total"] else 0)


@app.command()
def attribution(space: SpaceOption, seed: SeedOption = 0, as_json: AsJson = False) -> None:
    """Run the probes with memory on, off and scrambled."""
    _measure(space, "attribution", _attribution, as_json, seed=seed)


@app.command()
def admission(space: SpaceOption, as_json: AsJson = False) -> None:
    """Try the waiting candidate rules with the LLM, and make durable those that change its replies."""
    _measure(space, "admission", _admission, as_json)


@app.command()
def shape(space: SpaceOption, as_json: AsJson = False) -> None:
    """Label the notes episodic, semantic or procedural, and compare with the reviewers' labels."""
    _measure(space, "shape", _shape, as_json)


def _measure(space: str, kind: str, lines: Callable[[Report], Iterator[str]], as_json: bool, **options: int) -> Report:
    found = open_space(space)
    from memconsole.evaluation import measuring, reports
    from memconsole.evaluation.models import Measurement, MeasurementKind

    measurement = measuring.start(found, MeasurementKind(kind), OPERATOR, **options)
    with progress_console.status("Waiting for a worker") as status:

        def show(now: Measurement) -> None:
            steps = f"{now.done:,} of {now.total:,}" if now.total else ""
            status.update(Text(f"{reports.report(now)['summary']} {steps}"))

        measuring.see_through(measurement, patience=common.WORKER_SECONDS, each_poll=show)
    if measurement.error:
        raise UserError(measurement.error)
    report = reports.in_full(measurement)
    if as_json:
        say(json.dumps(report, indent=2, default=str))
    else:
        say("\n".join([*lines(report), report["summary"], link(kind, space)]))
    return report


def _strength(report: Report) -> Iterator[str]:
    for survivor in report["survivors"]:
        yield f"SURVIVED {survivor['damage']}\n  - {one_line(survivor['before'], QUOTED_CHARS)}"
        yield from (
            f"  {sign} {survivor[name]}" for sign, name in (("+", "after"), ("!", "obstacle")) if survivor[name]
        )
    for name, kind in (*report["kinds"].items(), ("all", report["all"])):
        figures = "{caught:>4} of {total:<4}{share:>5}  ({interval})" if kind["total"] else "   nothing to damage"
        yield f"{name:<20}{figures.format_map(kind)}"


def _attribution(report: Report) -> Iterator[str]:
    rows = [*report["kinds"].items(), ("all", report["suite"])]
    rows += [("LLM answers", report["llm"])] if report["llm"] and report["llm"]["total"] else []
    columns = ("total", "on", "off", "scrambled", "score", "floor")
    yield " " * 12 + "".join(f"{column:>10}" for column in columns)
    for name, scores in rows:
        yield f"{name:<12}" + "".join(f"{scores[column]:>10}" for column in columns)
    yield from (f"! {fault}" for fault in (report["llm"] or {}).get("faults", ()))


def _admission(report: Report) -> Iterator[str]:
    for trial in report["trials"]:
        yield f"{trial['verdict'].upper()} {one_line(trial['rule'], QUOTED_CHARS)}\n  {trial['why']}"
    yield from (f"! {fault}" for fault in report["llm"]["faults"])


def _shape(report: Report) -> Iterator[str]:
    for name, count in report["notes"].items():
        yield f"{name:<12}{count:>7,}"
    if report["unread"]:
        yield f"{'not English':<12}{report['unread']:>7,}"
    for pair in report["agreement"]:
        found = pair["agreement"]
        kappa = "undefined" if found["kappa"] is None else "{kappa:.2f} ({low:.2f} to {high:.2f})".format_map(found)
        thin = f" This is thin: {found['thin']}." if found["thin"] else ""
        yield f"{pair['first']} and {pair['second']}: kappa {kappa}, n = {found['pairs']}.{thin}"
    if not report["agreement"]:
        yield "No reviewer has labelled the blind sample, so these labels are unchecked."
