"""The exports of other memory systems that are lists of records, and how each is recognised."""

from collections.abc import Sequence
from typing import Any

from memconsole.core.errors import InvalidInput
from memconsole.core.text import with_heading
from memconsole.files.formats import lead_ins, marks, titles
from memconsole.files.formats.mapping import Fields, first_of, spelling
from memconsole.files.formats.records import NAMES, Dialect, Record
from memconsole.files.formats.rows import Format

# Parts of a LangGraph namespace that say what is kept there. If one other part is left, it says for whom.
SHELVES = frozenset(
    "memories memory user users profile profiles preferences facts triples episodes semantic episodic procedural "
    "instructions collection chat".split()
)
TRIPLE = ("subject", "predicate", "object")


def _take(fields: Fields, wanted: str) -> Any:
    return fields.pop(first_of([wanted], fields) or wanted, None)


def _mcp(fields: Fields) -> list[Fields]:
    """Returns a record for each observation, under its entity's name, and one for each relation."""
    rest = dict(fields)
    kind = str(_take(rest, "type") or "")
    if kind.startswith("_"):  # a marker by which a server knows its own file
        return []
    if first_of(["relationType"], rest):
        ends = {part: _take(rest, part) for part in ("from", "relationType", "to")}
        if not all(isinstance(value, str) and value.strip() for value in ends.values()):
            raise InvalidInput("A relation needs from, relationType and to.")
        text = f"{ends['from']} {ends['relationType'].replace('_', ' ')} {ends['to']}"
        return [{**rest, "text": text, "metadata": ends}]
    name, entity_type, observations = _take(rest, "name"), _take(rest, "entityType"), _take(rest, "observations") or []
    if not isinstance(name, str) or not name.strip():
        raise InvalidInput("This is neither an entity with a name nor a relation.")
    if not isinstance(observations, list) or not all(isinstance(text, str) for text in observations):
        raise InvalidInput("observations is not a list of strings.")
    heading = f"{name} ({entity_type})" if entity_type else name
    texts = [with_heading(heading, text.strip()) for text in observations if text.strip()] or [heading]
    return [{**rest, "text": text, "id": name, "entityType": entity_type} for text in texts]


def _langgraph(fields: Fields) -> list[Fields]:
    rest = dict(fields)
    value, key, namespace = (_take(rest, name) for name in ("value", "key", "namespace"))
    parts = [str(part) for part in namespace] if isinstance(namespace, list) else str(namespace or "").split(".")
    owners = [part for part in parts if part and part.casefold() not in SHELVES]
    scope = {"user": owners[0]} if len(owners) == 1 else {"project": "/".join(owners)}
    text, others = _content(value)
    text = titles.headed(text, titles.of(others))
    return [{**scope, **rest, "text": text, "id": key, "namespace": namespace, "metadata": others}]


def _content(value: Any) -> tuple[str, Fields]:
    """A stored value as text, and those of its fields that are not in the text."""
    if not isinstance(value, dict):
        return _spelled(value), {}
    if name := first_of((*NAMES["text"], "data"), value):
        text, inner = _content(value[name])
        others = {key: other for key, other in value.items() if key != name}
        if lead_ins.ends_in_colon(text) and (lists := titles.lists_in(others)):
            text += f"\n{titles.as_bullets(titles.unpacked(others.pop(lists[0])))}"
        return text, others | inner
    is_triple = all(isinstance(value.get(part), str) for part in TRIPLE)
    lines = [" ".join(value[part] for part in TRIPLE)] if is_triple else []
    marked = {key: other for key, other in value.items() if marks.is_a_mark(key)}
    others = {key: _spelled(other) for key, other in value.items() if not (is_triple and key in TRIPLE)}
    return "\n".join([*lines, *(f"- {key}: {text}" for key, text in others.items() if text)]), marked


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_spelled(inner)}" for key, inner in value.items() if inner is not None)
    return ", ".join(map(_spelled, value)) if isinstance(value, list) else "" if value is None else str(value)


MEM0 = Dialect(
    Format.MEM0,
    {
        "text": ("memory",),
        "time": ("updated_at", "created_at"),  # the text is as it was last updated
        "project": ("project_id", "run_id", "session_id", "app_id"),
        "tags": ("categories", "tags"),
    },
)
GRAPHITI = Dialect(
    Format.GRAPHITI,
    {
        "text": ("fact",),
        "time": ("valid_at", "created_at"),
        "project": ("group_id", "graph_id", "project_id", "session_id"),
        "valid_until": ("invalid_at", "expired_at"),  # a fact that the system retired is not current either
        "title": (),  # a fact's name is that of its relation, such as WORKS_AT
    },
)
LANGGRAPH = Dialect(Format.LANGGRAPH, {"time": ("updated_at", "created_at")}, _langgraph)
MCP = Dialect(Format.MCP, reshape=_mcp)

# A dialect is known by a record that has all of the first fields and one of the second.
_SIGNS = (
    (MCP, "name observations", "entitytype type"),
    (MCP, "from to", "relationtype"),
    (LANGGRAPH, "namespace key", "value"),
    (GRAPHITI, "fact", "uuid validat invalidat expiredat factembedding"),
    (MEM0, "id memory", "userid agentid runid sessionid categories hash updatedat expirationdate"),
)


def recognise(records: Sequence[Record]) -> Dialect:
    for names in dict.fromkeys(frozenset(map(spelling, record.fields)) for record in records):
        for dialect, all_of, one_of in _SIGNS:
            if names.issuperset(all_of.split()) and names.intersection(one_of.split()):
                return dialect
    return Dialect()
