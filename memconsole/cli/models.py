"""`memconsole reembed`."""

from typing import Annotated

import typer
from rich.progress import Progress

from memconsole.cli.common import connect, progress_console, say


def reembed(space: Annotated[str | None, typer.Option(help="Only this space.")] = None) -> None:
    """Make the vectors again, after MEMCONSOLE_EMBEDDER has changed. If stopped, it goes on where it left off."""
    connect()
    from memconsole.store import embedding, spaces

    stale = embedding.stale() if space is None else embedding.stale().filter(pk=spaces.find(space).pk)
    for found in stale:
        with Progress(console=progress_console, transient=True, disable=not progress_console.is_terminal) as progress:
            task = progress.add_task(found.name, total=embedding.remaining(found).count())
            for done in embedding.reembed(found):
                progress.advance(task, done)
        say(f"{found} is re-embedded.")
    if not stale:
        say("There is nothing to re-embed.")
