"""The spaces as a whole: `status`, and `space` to rename or delete one."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memconsole.cli import exporting
from memconsole.cli.common import AsJson, connect, link, open_space, say
from memconsole.core.errors import InvalidInput
from memconsole.core.text import plural
from memconsole.files.formats.writers import Export

if TYPE_CHECKING:
    from memconsole.store.models import Space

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
    space, asks = open_space(name), confirm is None
    from memconsole.erasure.deleting import delete_space

    if asks and not sys.stdin.isatty():
        raise InvalidInput(f"There is no terminal to ask on. Add --confirm {space}, and --export PATH to keep a copy.")
    if asks:
        say(f"{space} holds {plural(space.size, 'memory', 'memories')}. Deleting it cannot be undone.")
    if asks and not export and typer.confirm("Export it first?", default=True):
        export = Path(typer.prompt("To which file?", default=f"{space}{Export.SPACE.suffix}")).expanduser()
    if export and export.exists():
        raise InvalidInput(f"{export} exists already. Name another file. Nothing was deleted.")
    if export:
        exporting.export(name, Export.SPACE, export)
        say(f"Exported it to {export}. `memconsole import` reads that into a new space.")
    delete_space(space, typer.prompt("Type the space's name to delete it") if confirm is None else confirm)
    say(f"Deleted {space}.")


def status(as_json: AsJson = False) -> None:
    """Every space in a line: what was lost, what fails, what waits. Exits with 1 if something is lost or fails."""
    connect()
    from memconsole.store.models import Space

    rows = [_row(space) for space in Space.objects.order_by("name")]
    if as_json:
        say(json.dumps({"spaces": rows}, indent=2))
    elif rows:
        width = max(len(row["name"]) for row in rows)
        say("\n".join(f"{row['name']:{width}}  {_in_words(row)}" for row in rows))
    else:
        say("There is no space yet. `memconsole import` or `memconsole sync` makes one.")
    raise typer.Exit(1 if any(row["lost"] or row["failing"] for row in rows) else 0)


def _row(space: "Space") -> dict[str, Any]:
    from memconsole.health.summary import Summary

    health = Summary(space)
    return {
        "name": space.name,
        "mode": space.mode,
        "memories": space.size,
        "lost": health.inbox.lost_memories(),
        "probes": health.probes.total,
        "failing": health.probes.failing,
        "waiting": health.inbox.count,
        "alerts": health.open_alerts,
        "faults": health.faults,
        "url": link("today", space.name),
    }


def _in_words(row: dict[str, Any]) -> str:
    parts = [
        plural(row["memories"], "memory", "memories"),
        f"{row['lost']:,} lost" if row["lost"] else "nothing lost",
        plural(row["failing"], "probe fails", "probes fail") if row["failing"] else "no probe fails",
        plural(row["waiting"], "item waits", "items wait") if row["waiting"] else "nothing waits",
    ]
    address = f"  {row['url']}" if row["waiting"] else ""
    return "; ".join([", ".join(parts), *row["faults"]]) + address
