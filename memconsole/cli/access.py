"""Commands for sign-in links and keys."""

from typing import Annotated

import typer

from memconsole.cli.common import connect, link, say
from memconsole.core.vocabulary import KeyRole

key_app = typer.Typer(help="Keys for agents and scripts.", no_args_is_help=True)


def login_link(user: Annotated[str, typer.Option(help="Whom the link signs in.")] = "owner") -> None:
    """Print a new one-time sign-in link."""
    connect()
    from memconsole.access import people

    say(link("login-link", people.create_login_token(user)))


@key_app.command()
def create(
    role: Annotated[
        KeyRole, typer.Option(help="read recalls; agent also writes and proposes; admin also sets policy.")
    ],
    space: Annotated[
        list[str] | None, typer.Option(help="Limit the key to this space, which is created if new. Repeat for several.")
    ] = None,
    name: Annotated[str, typer.Option(help="What the key is for.")] = "",
) -> None:
    """Print a new key. It is shown only this once."""
    connect()
    from memconsole.access import keys
    from memconsole.store import spaces

    names = [spaces.check_name(given) for given in space or []]
    say(keys.create(role, *map(spaces.find_or_create, names), name=name))


@key_app.command("list")
def list_() -> None:
    """List the keys in use, by their first characters."""
    connect()
    from memconsole.access.models import Key

    for key in Key.objects.filter(revoked_at=None).prefetch_related("spaces").order_by("id"):
        opens = "(every space)" if key.every_space else ",".join(sorted(space.name for space in key.spaces.all()))
        say(f"{key.label}  {key.role:5}  {key.created_at:%Y-%m-%d}  {opens}  {key.name}".rstrip())


@key_app.command()
def revoke(label: Annotated[str, typer.Argument(help="The key, or its first characters as listed.")]) -> None:
    """Stop a key from working."""
    connect()
    from memconsole.access import keys

    keys.revoke(label)
