"""`memconsole reembed`."""

from typing import Annotated

import typer

from memconsole.cli.common import bar, connect, say
from memconsole.core.errors import Conflict
from memconsole.launcher.home import Home


def reembed(space: Annotated[str | None, typer.Option(help="Only this space.")] = None) -> None:
    """Make the vectors again, after MEMCONSOLE_EMBEDDER has changed. If stopped, it goes on where it left off."""
    connect()
    from memconsole.ml.embedder import EMBEDDER
    from memconsole.store import embedding, spaces

    stale = embedding.stale() if space is None else embedding.stale().filter(pk=spaces.find(space).pk)
    for found in stale:
        with bar(found.name, embedding.remaining(found).count()) as advance:
            for done in embedding.reembed(found):
                advance(done)
        say(f"{found} is re-embedded.")
    record = Home.find().embedder_record
    if not stale and record.exists() and (in_use := record.read_text()) != EMBEDDER.name:
        raise Conflict(f"The console was started with {in_use}. Set MEMCONSOLE_EMBEDDER to that for this command too.")
    if not stale:
        say("There is nothing to re-embed.")
