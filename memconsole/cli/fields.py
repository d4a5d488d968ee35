"""The options that say which field of a CSV or JSON file holds which part of a note."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from memconsole.files.formats.mapping import PARTS, DateOrder, FieldMap


def _holding(what: str) -> Any:
    return typer.Option(metavar="FIELD", help=f"For CSV and JSON: the field that holds {what}.")


Text = Annotated[list[str] | None, _holding("the text, or several with commas")]
Title = Annotated[str | None, _holding("the title")]
Time = Annotated[str | None, _holding("the time")]
Id = Annotated[str | None, _holding("the original id")]
User = Annotated[str | None, _holding("the user")]
Agent = Annotated[str | None, _holding("the agent")]
Project = Annotated[str | None, _holding("the project")]
Source = Annotated[str | None, _holding("the source")]
Order = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 03/04/2026.")]


def joined(text: list[str] | None) -> str | None:
    """Given several times, the option names all those fields. To keep only the last would leave text unread."""
    return ",".join(text) if text else None


def mapping(
    text: list[str] | None, title: str | None, named: Sequence[str | None], date_order: DateOrder | None
) -> FieldMap:
    parts = dict(zip(PARTS, named, strict=True))
    return FieldMap(FieldMap.of(joined(text)).text, **parts, title=title, date_order=date_order)
