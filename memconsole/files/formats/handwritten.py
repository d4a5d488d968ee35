"""YAML that people write by hand. Every value is a string, so `no` and `3.10` stay as typed, and errors have a line."""

import io
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from memconsole.core.errors import InvalidInput, naming_file

MOST_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Node:
    file: str
    raw: yaml.Node | None

    @property
    def line(self) -> int:
        return self.raw.start_mark.line + 1 if self.raw else 1

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.raw, yaml.MappingNode)

    def has(self, name: str) -> bool:
        return isinstance(self.raw, yaml.MappingNode) and any(
            str(key.value).lower() == name for key, _ in self.raw.value
        )

    def error(self, message: object) -> InvalidInput:
        return InvalidInput(f"{self.file}:{self.line}: {message}")

    def text(self, name: str) -> str:
        if self.raw is None:
            return ""
        if not isinstance(self.raw, yaml.ScalarNode):
            raise self.error(f"{name} must be text. Put quotes around text that has a colon or opens with a bracket.")
        return str(self.raw.value)

    def items(self) -> list["Node"]:
        """A list's items. One value stands for a list of one."""
        if isinstance(self.raw, yaml.SequenceNode):
            return [Node(self.file, item) for item in self.raw.value]
        return [self] if self.raw and self.raw.value else []

    def fields(self, what: str, known: Collection[str]) -> dict[str, "Node"]:
        """Each known field, empty if it is not given. A misspelt one is an error, or it would test nothing."""
        if self.raw and self.raw.value and not self.is_mapping:
            raise self.error(f"{what} must have fields: {', '.join(known)}.")
        found: dict[str, Node] = {}
        for raw_key, value in self.raw.value if self.raw else ():
            key = Node(self.file, raw_key)
            name = key.text("A field's name").casefold().replace("-", "_").replace(" ", "_")
            if name not in known:
                raise key.error(f"{what} has no field {name[:40]!r}. Its fields are {', '.join(known)}.")
            if name in found:
                raise key.error(f"{name} is given twice. Does a dash belong before it?")
            found[name] = Node(self.file, None if value.tag.endswith(":null") else value)
        return {name: found.get(name, Node(self.file, None)) for name in known}


def load(name: str, content: bytes) -> Node:
    if len(content) > MOST_BYTES:
        raise InvalidInput(f"{name} is larger than the limit of {MOST_BYTES // 2**20} MB.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
        return Node(name, yaml.compose(text, Loader=yaml.SafeLoader))
    except UnicodeDecodeError:
        raise InvalidInput(f"{name} is not UTF-8. Save it as UTF-8.") from None
    except RecursionError:
        raise InvalidInput(f"{name} is nested too deeply.") from None
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a control character"
        raise InvalidInput(
            f"{name}:{mark.line + 1 if mark else 1}: Not YAML: {problem}. "
            "Indent with spaces, and quote text that has a colon, opens with a backtick, or stands in [brackets]."
        ) from None


def read_bytes(path: Path) -> bytes:
    with naming_file("read", path), path.open("rb") as stream:
        return stream.read(MOST_BYTES + 1)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # YAML reads these as line breaks, and only double quotes escape them.
        style = '"' if set(data) & set("\x85\u2028\u2029") else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)


def dump(value: Any) -> str:
    """One value a line however long, which keeps diffs small."""
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
