"""What the commands share. Django is loaded only by those that need it, and only once they run."""

import os
import re
from typing import Annotated

import typer
from rich.console import Console

from memconsole.core.errors import UserError
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.launcher.home import Home

OPERATOR = Actor(ActorKind.SYSTEM, "command line")
SpaceOption = Annotated[str, typer.Option("--space", help="The space's name.", show_default=False)]

progress_console = Console(stderr=True)


def say(text: str, *, error: bool = False) -> None:
    """Prints text that may quote a memory, which must not be able to steer the terminal."""
    typer.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text), err=error)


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
        raise UserError("The database is behind this version of memconsole. Starting `memconsole up` migrates it.")
