"""The options that say which field of a CSV or JSON file holds which part of a note."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from memconsole.files.formats.mapping import PARTS, DateOrder, FieldMap

_HELP = "For CSV and JSON: the field that holds the {}."
_SINGLE = ("title", *PARTS)

# Given several times, the option names all those fields. To keep only the last would leave text unread.
Text = Annotated[list[str] | None, typer.Option(metavar="FIELD", help=_HELP.format("text, or several with commas"))]
_OPTIONS = {
    "text_field": Text,
    **{f"{one}_field": Annotated[str | None, typer.Option(metavar="FIELD", help=_HELP.format(one))] for one in _SINGLE},
    "date_order": Annotated[DateOrder | None, typer.Option(help="How to read a date such as 03/04/2026.")],
}


def as_mapping(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command all these options, and hands them to its last parameter, `mapping`."""

    @wraps(command)
    def run(text_field: list[str] | None, date_order: DateOrder | None, **given: Any) -> None:
        parts = {part: given.pop(f"{part}_field") for part in _SINGLE}
        command(**given, mapping=FieldMap(FieldMap.of(",".join(text_field or ())).text, date_order=date_order, **parts))

    *own, _ = signature(command).parameters.values()
    more = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in _OPTIONS.items()]
    run.__signature__ = signature(command).replace(parameters=[*own, *more])  # type: ignore[attr-defined]
    return run
