"""Mem0's filters as conditions on memories. What is not understood is refused: skipping it would widen a delete."""

import ast
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import reduce
from operator import and_, or_
from typing import Any
from uuid import UUID

from django.db.models import Q

from memconsole.api.mem0.rows import IDENTITIES, IN_PROJECT
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, ScopeKey, check_time
from memconsole.core.text import check_storable
from memconsole.core.vocabulary import State
from memconsole.recalling import versions
from memconsole.store.models import Space

ANY = "*"
_ORDERS = ("gt", "gte", "lt", "lte")
_SCOPE_PARTS = {"user_id": "user", "agent_id": "agent"}


def from_text(text: str, name: str) -> Any:
    """In a query string the client sends a dictionary as its Python repr."""
    check_storable(text, name, limits.METADATA_CHARS)
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.loads(json.dumps(read(text)))
    raise InvalidInput(f"{name} is neither JSON nor a Python dictionary.")


def condition(space: Space, filters: dict[str, Any]) -> Q:
    try:
        Note("-", metadata=filters)  # the same limits on size, depth and characters
    except InvalidInput as error:
        raise InvalidInput(str(error).replace("metadata", "filters", 1)) from None
    return _all(space, filters, "filters") if filters else Q()


def as_scope(filters: dict[str, Any]) -> ScopeKey | None:
    """Filters that `condition` has accepted, as a scope, if all they do is name one user, one agent or both."""
    parts: dict[str, str] = {}
    for name, value in _conjoined(filters):
        named = value["eq"] if isinstance(value, dict) and list(value) == ["eq"] else value
        is_a_name = isinstance(named, str) and named != ANY and len(named) <= limits.NAME_CHARS
        if name not in _SCOPE_PARTS or not is_a_name or parts.setdefault(_SCOPE_PARTS[name], named) != named:
            return None
    return ScopeKey(**parts)


def _conjoined(filters: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in filters.items():
        if name == "AND":
            for part in value:
                yield from _conjoined(part)
        else:
            yield name, value


def moment(value: Any, name: str) -> datetime:
    """Unix seconds or ISO 8601. Mem0 reads a time without an offset as UTC."""
    with suppress(ValueError, TypeError, OverflowError, OSError):
        is_number = type(value) in (int, float)
        read = datetime.fromtimestamp(value, UTC) if is_number else datetime.fromisoformat(value)
        return check_time(read if read.tzinfo else read.replace(tzinfo=UTC), name)
    raise InvalidInput(f"{name} is neither an ISO 8601 time nor Unix seconds.")


def _all(space: Space, filters: Any, path: str) -> Q:
    entries = _filled(filters, dict, path).items()
    return reduce(and_, (_entry(space, name, value, f"{path}.{name[:80]}") for name, value in entries))


def _entry(space: Space, name: str, value: Any, path: str) -> Q:
    if name in ("AND", "OR", "NOT"):
        listed = [value] if name == "NOT" and isinstance(value, dict) else _filled(value, list, path)
        joined = reduce(and_ if name == "AND" else or_, (_all(space, part, path) for part in listed))
        return ~joined if name == "NOT" else joined
    if name == "metadata":
        return _metadata(_filled(value, dict, path), path)
    if name in IDENTITIES:
        return ~_identity(name, "") if value == ANY else _compared(value, path, lambda text: _identity(name, text))
    if name == "categories":
        return _compared(value, path, lambda tag: Q(tags__contains=[tag]), equal=("eq", "contains"))
    if name == "keywords":
        return _compared(value, path, lambda words: Q(text__icontains=words), equal=("contains", "icontains"))
    if name == "memory_ids":
        return _compared(value, path, lambda memory_id: _version_of(memory_id, path))
    if name == "updated_at":
        return _period("created_at", value, path)
    if name in ("created_at", "timestamp"):
        return _first_version(space, _period("observed_at", value, path))
    raise InvalidInput(f"{path} is not a filter that memconsole supports.")


def _compared(value: Any, path: str, matches: Callable[[str], Q], equal: tuple[str, ...] = ("eq",)) -> Q:
    """A text, a list of which any may match, or operators."""

    def test(operator: str, given: Any) -> Q:
        if operator not in (*equal, "ne", "in", "nin"):
            raise InvalidInput(f"{path}.{operator[:80]} is not an operator that memconsole supports there.")
        options = _filled(given, list, path) if operator in ("in", "nin") else [given]
        found = reduce(or_, (matches(_filled(option, str, path)) for option in options))
        return ~found if operator in ("ne", "nin") else found

    tests = value if isinstance(value, dict) else {"in" if isinstance(value, list) else equal[0]: value}
    return reduce(and_, (test(operator, given) for operator, given in _filled(tests, dict, path).items()))


def _identity(name: str, value: str) -> Q:
    """As `rows` shows it. A blank value stands for having none."""
    if name not in IN_PROJECT:
        return Q(**{f"scope__{name.removesuffix('_id')}": value})
    is_kept = Q(metadata__has_any_keys=IN_PROJECT)
    kept = Q(metadata__contains={name: value}) if value else ~Q(metadata__has_key=name)
    return (is_kept & kept) | (~is_kept & Q(scope__project=value)) if name == "app_id" else kept


def _metadata(wanted: dict[str, Any], path: str) -> Q:
    def test(name: str, value: Any) -> Q:
        if not isinstance(value, dict):
            return Q(metadata__has_key=name) if value == ANY else Q(metadata__contains={name: value})
        if list(value) not in (["eq"], ["ne"]):
            raise InvalidInput(f"{path}.{name[:80]} takes a value, eq or ne, and not {', '.join(value)[:80] or '{}'}.")
        found = Q(metadata__contains={name: next(iter(value.values()))})
        return found if "eq" in value else ~found

    return reduce(and_, (test(name, value) for name, value in wanted.items()))


def _period(field: str, value: Any, path: str) -> Q:
    if not isinstance(value, dict) or not value or (unknown := value.keys() - _ORDERS):
        named = f", and not {min(unknown)[:80]}" if isinstance(value, dict) and value else ""
        raise InvalidInput(f"{path} takes {', '.join(_ORDERS)}{named}.")
    return Q(**{f"{field}__{order}": moment(given, f"{path}.{order}") for order, given in value.items()})


def _first_version(space: Space, holds: Q) -> Q:
    """An updated memory was created when its first version was."""
    heirs = space.memories.filter(state=State.CURRENT, origins__isnull=False).values_list("id", flat=True)
    firsts = {memory_id: line[0] for memory_id, line in versions.earlier(heirs).items()}
    matching = set(space.memories.filter(holds, pk__in=firsts.values()).values_list("id", flat=True))
    return (holds & ~Q(pk__in=list(firsts))) | Q(pk__in=[i for i, first in firsts.items() if first in matching])


def _version_of(memory_id: str, path: str) -> Q:
    try:
        return Q(pk=versions.later(UUID(memory_id))[-1])
    except ValueError:
        raise InvalidInput(f"{path} holds something that is not a memory's id.") from None


def _filled(value: Any, kind: type, path: str) -> Any:
    """An empty condition would match everything."""
    if not isinstance(value, kind) or not value:
        wanted = "an object" if kind is dict else "a list" if kind is list else "a string"
        raise InvalidInput(f"{path} takes {wanted} that is not empty.")
    return value
