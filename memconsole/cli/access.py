"""Commands for sign-in links and keys."""

from enum import StrEnum
from typing import Annotated

import typer

from memconsole.cli.common import connect, say
from memconsole.launcher.home import Home

key_app = typer.Typer(help="Keys for agents and scripts.", no_args_is_help=True)


class Role(StrEnum):
    ADMIN = "admin"
    AGENT = "agent"
    READ = "read"


def sign_in_link(user: str = "owner") -> str:
    from django.urls import reverse

    from memconsole.access import people

    return Home.find().console_url() + reverse("login-link", args=[people.create_login_token(user)])


def login_link(user: Annotated[str, typer.Option(help="Whom the link signs in.")] = "owner") -> None:
    """Print a new one-time sign-in link."""
    connect()
    say(sign_in_link(user))


@key_app.command()
def create(
    role: Annotated[Role, typer.Option(help="read recalls; agent also writes and proposes; admin also sets policy.")],
    space: Annotated[str | None, typer.Option(help="Limit the key to this space, which is created if new.")] = None,
) -> None:
    """Print a new key. It is shown only this once."""
    connect()
    from memconsole.access import keys
    from memconsole.access.models import KeyRole
    from memconsole.store import spaces

    say(keys.create(KeyRole(role), None if space is None else spaces.find_or_create(space)))


@key_app.command("list")
def list_() -> None:
    """List the keys in use, by their first characters."""
    connect()
    from memconsole.access.models import Key

    for key in Key.objects.filter(revoked_at=None).select_related("space").order_by("id"):
        say(f"{key.label}  {key.role:5}  {key.created_at:%Y-%m-%d}  {key.space or '(every space)'}")


@key_app.command()
def revoke(label: Annotated[str, typer.Argument(help="The key, or its first characters as listed.")]) -> None:
    """Stop a key from working."""
    connect()
    from memconsole.access import keys

    keys.revoke(label)
