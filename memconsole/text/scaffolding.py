"""What a harness wraps around a turn: reminders, the state of the editor, and memories that were recalled for it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE_OR_TAG = re.compile(
    r"(?ms)^ {0,3}```.*?(?:^ {0,3}```|\Z)|`[^`\n]+`"
    r"|<(?P<name>[A-Za-z][\w:-]{0,60})(?: [^<>]{0,500})?>"
)
# A line such as "[Request interrupted by user]".
_BRACKETED_LINE = re.compile(r"(?m)^\[[^\[\]\n]+ [^\[\]\n]+\][ \t]*$")
# Harnesses name their tags in several words, as in <environment_details>. These are the names of one word, and the
# only ones that are taken out of a tool's result, where other markup is the result itself.
_ADDED = re.compile(r"system|reminder|memor(?:y|ies)|context|think|instructions|\benv\b", re.I)
# The tags in which harnesses put the user's own words.
_OWN_WORDS = re.compile(
    r"(?:(?:user|human)[_-]?)?(?:query|message|request|prompt|input|question)"
    r"|task|feedback|answer|user|human",
    re.I,
)


class _Element(NamedTuple):
    name: str
    start: int
    end: int
    content: str


def without_scaffolding(text: str, *, by_tool: bool) -> str:
    """The speaker's own words. Any other element, such as <email>, becomes a Markdown quotation."""
    pieces, position = [], 0
    for element in _elements(text):
        pieces += [text[position : element.start], _in_its_place(element, text, by_tool=by_tool)]
        position = element.end
    spoken = "".join([*pieces, text[position:]])
    return (spoken if by_tool else _BRACKETED_LINE.sub("", spoken)).strip()


def _in_its_place(element: _Element, text: str, *, by_tool: bool) -> str:
    if _ADDED.search(element.name):
        return "\n\n"
    if _OWN_WORDS.fullmatch(element.name) and not by_tool:
        return f"\n\n{without_scaffolding(element.content, by_tool=False)}\n\n"
    is_within_a_line = "\n" not in element.content and text[max(element.start - 1, 0) : element.start] not in "\n>"
    if by_tool or is_within_a_line:
        return text[element.start : element.end]
    if re.search("[_:-]", element.name):
        return "\n\n"
    return "\n\n" + "".join(f"> {line}\n" for line in element.content.strip().splitlines()) + "\n"


def _elements(text: str) -> Iterator[_Element]:
    """The outermost ones that are closed, and are not in code."""
    closed = set(re.findall(r"</([\w:-]+)>", text))
    position = 0
    while found := _FENCE_OR_TAG.search(text, position):
        position, name = found.end(), found["name"]
        if name not in closed:
            continue
        closing = text.find(f"</{name}>", position)
        if closing < 0:
            closed.remove(name)
            continue
        position = closing + len(f"</{name}>")
        yield _Element(name, found.start(), position, text[found.end() : closing])
