"""`memconsole space`: renaming and deleting."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from memconsole.cli import exporting
from memconsole.cli.common import connect, say
from memconsole.core.errors import InvalidInput
from memconsole.core.text import plural
from memconsole.files.formats.writers import Export

app = typer.Typer(help="Rename and delete spaces.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The space's name.", show_default=False)]


@app.command()
def rename(name: Name, new_name: Annotated[str, typer.Argument(show_default=False)]) -> None:
    """Give a space another name. Its keys go on working, and its addresses change."""
    connect()
    from memconsole.store import spaces

    renamed = spaces.rename(spaces.find(name), new_name)
    say(f"{name} is now {renamed}. Give the new name to the agents, hooks and scripts that use the old one.")


@app.command()
def delete(
    name: Name,
    confirm: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name again, in place of being asked for it.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="PATH", help="First save the whole space here, in a form that import reads.")
    ] = None,
) -> None:
    """Delete a space and all that it holds, for good. It offers an export first, and asks for the name."""
    connect()
    from memconsole.erasure.deleting import delete_space
    from memconsole.store import spaces

    space, asks = spaces.find(name), confirm is None
    if asks and not sys.stdin.isatty():
        raise InvalidInput(f"There is no terminal to ask on. Add --confirm {space}, and --export PATH to keep a copy.")
    if asks:
        say(f"{space} holds {plural(space.size, 'memory', 'memories')}. Deleting it cannot be undone.")
    if asks and not export and typer.confirm("Export it first?", default=True):
        export = Path(typer.prompt("To which file?", default=f"{space}{Export.SPACE.suffix}")).expanduser()
    if export:
        _export(name, export)
    delete_space(space, typer.prompt("Type the space's name to delete it") if confirm is None else confirm)
    say(f"Deleted {space}.")


def _export(name: str, path: Path) -> None:
    if path.exists():
        raise InvalidInput(f"{path} exists already. Name another file. Nothing was deleted.")
    exporting.export(name, Export.SPACE, path)
    say(f"Exported it to {path}. `memconsole import` reads that into a new space.")
