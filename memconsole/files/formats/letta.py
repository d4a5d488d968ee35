"""Letta's agent files (.af). The memory is in the blocks; messages, tools and settings are not memory."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from memconsole.core.notes import Note, ScopeKey
from memconsole.files.formats import marks, passages, separators, topics
from memconsole.files.formats.mapping import value_of
from memconsole.files.formats.pieces import Piece
from memconsole.files.formats.records import Record, cite
from memconsole.files.formats.rows import Format, Parsed, Passage, Row

# The first files held one agent, with its blocks under the second name.
BLOCK_LISTS = ("blocks", "core_memory")
KEPT_FIELDS = ("id", "label", "description", "read_only")


def _list(fields: Any, wanted: str) -> list[Any]:
    found = value_of(fields, wanted)
    return found if isinstance(found, list) else []


def is_agent_file(document: Any) -> bool:
    blocks = [block for name in BLOCK_LISTS for block in _list(document, name)]
    has_agents = isinstance(value_of(document, "blocks"), list) and bool(_list(document, "agents"))
    return has_agents or any(value_of(block, "label") for block in blocks)


def read(name: str, document: dict[str, Any], blocks: Sequence[Record]) -> Parsed:
    parsed, owners = Parsed(name, Format.LETTA), defaultdict(list)
    for agent in _list(document, "agents"):
        for block_id in _list(agent, "block_ids"):
            owners[str(block_id)].append(str(value_of(agent, "name") or value_of(agent, "id") or ""))
    for block in blocks:
        value, agents = value_of(block.fields, "value"), owners[str(value_of(block.fields, "id"))]
        if block.refusal or not isinstance(value, str):
            parsed.refuse(block.line, block.refusal or "The block's value is not a string.")
        elif (marked := marks.read(block.fields)).fate:
            parsed.leave_out(block.line, marked.reason)
        elif not value.strip():
            parsed.remark(block.line, "This block is empty.")
        else:  # a block that agents share belongs to none of them
            _block(parsed, block, value, agents[0] if len(agents) == 1 else "")
    return parsed


def _block(parsed: Parsed, block: Record, value: str, agent: str) -> None:
    """A block is about one thing, as a topic file is, so a short one stays whole."""
    metadata = {name: found for name in KEPT_FIELDS if (found := value_of(block.fields, name))}
    label = str(metadata.get("label", "")).strip()
    value = value.replace("\r\n", "\n").replace("\r", "\n")
    if separators.entries(value):
        found = topics.separated(value, label)
    else:
        pieces = passages.cut(value, label)
        found = [Piece([label], value.strip(), [1], held=pieces)] if len(value) <= passages.TOPIC_CHARS else pieces
    for topic in found:
        with parsed.refusing(block.line):
            note = Note(
                topic.text,
                scope=ScopeKey(agent=agent),
                sources=[cite(parsed.file, block.line, topic.body, metadata.get("id", label))],
                pinned=metadata.get("read_only") is True,
                metadata=dict(metadata),
            )
            on_its_line = tuple(Passage(inner.text, (block.line,)) for inner in topic.passages)
            parsed.rows.append(Row(parsed.file, block.line, note, passages=on_its_line))
