"""What the commands share. Django is loaded only by those that need it, and only once they run."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from memconsole.core.errors import UserError
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.launcher.home import Home

if TYPE_CHECKING:
    from consolidation.models import Run
    from memconsole.store.models import Space

# If no worker has taken a run after this long, the command carries it out itself.
WORKER_SECONDS = 10
# A log gets a line of progress this often, so a quick check prints none.
LOG_SECONDS = 5

OPERATOR = Actor(ActorKind.SYSTEM, "command line")
Exclude = Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Leave out a folder's files that match.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be done, and change nothing.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]
SpaceOption = Annotated[str, typer.Option("--space", help="The space's name.", show_default=False)]

progress_console = Console(stderr=True)


def printable(text: str) -> str:
    """Text that may quote a memory must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def say(text: str, *, error: bool = False) -> None:
    typer.echo(printable(text), err=error)


def link(page: str, *arguments: object) -> str:
    from django.urls import reverse

    return Home.find().console_url() + reverse(page, "memconsole.web.urls", arguments)  # the API takes a second to load


@contextmanager
def bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    with Progress(console=progress_console, transient=True, disable=not progress_console.is_terminal) as progress:
        task = progress.add_task(label, total=total)
        yield lambda done: progress.advance(task, done)


@contextmanager
def stages() -> Iterator[Callable[[str, int, int], None]]:
    """Shows progress. Its callback takes what is being done, the steps that are over, and all steps."""
    columns, shown = (*Progress.get_default_columns()[:2], MofNCompleteColumn()), progress_console.is_terminal
    with Progress(*columns, console=progress_console, transient=True, disable=not shown) as bar:
        task, logged = bar.add_task("Reading", total=None), time.monotonic()

        def report(stage: str, done: int, total: int) -> None:
            nonlocal logged
            bar.update(task, description=stage, completed=done, total=total or None)
            if not shown and (not total or time.monotonic() - logged >= LOG_SECONDS):
                say(f"{stage}: {done:,} of {total:,}" if total else stage, error=True)
                logged = time.monotonic()

        yield report


def follow(run: "Run", *, quiet: bool = False) -> "Run":
    """Waits for the run, and shows its stages. With `quiet`, only a terminal gets them."""
    from consolidation import runs

    stages = [""]
    with progress_console.status("Waiting for a worker") as status:

        def show(run: "Run") -> None:
            if run.stage != stages[-1]:
                stages.append(run.stage)
                status.update(Text(run.stage))
                if run.stage and not (quiet or progress_console.is_terminal):
                    say(run.stage, error=True)

        return runs.see_through(run, patience=WORKER_SECONDS, each_poll=show)


def connect(*, migrated: bool = True) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memconsole.project.settings")
    import django
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        django.setup()
    except ValueError as error:
        raise UserError("DATABASE_URL is not a URL such as postgresql://user:password@host/database.") from error
    try:
        connection.ensure_connection()
    except OperationalError as error:
        if os.environ.get("DATABASE_URL"):
            raise UserError(f"Cannot reach the database at DATABASE_URL: {str(error).splitlines()[0]}") from error
        raise UserError(f"memconsole is not running on {Home.find().path}. Start it with `memconsole up`.") from error
    executor = MigrationExecutor(connection)
    if migrated and executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise UserError("The database is behind this version of memconsole. Run `memconsole migrate`.")


def open_space(name: str) -> "Space":
    connect()
    from memconsole.store import spaces

    return spaces.find(name)


def fetch_models() -> None:
    """Downloads those that must be there before the console or the guard starts."""
    from memconsole.ml import onnx_embedder
    from memconsole.ml.embedder import EMBEDDER
    from memconsole.ml.judge import JUDGE

    for model in (model for model in (EMBEDDER, JUDGE) if not model.is_fetched()):
        say(f"Downloading the model {model.name}...", error=True)
        model.fetch()
    onnx_embedder.fetch(EMBEDDER.name)
