"""What a harness wraps around a turn: reminders, the state of the editor, and memories that were recalled for it."""

import re
from collections.abc import Iterator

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


def without_scaffolding(text: str, *, by_tool: bool) -> str:
    """The speaker's own words. Any other element, such as <email>, becomes a Markdown quotation."""
    pieces, position = [], 0
    for tag, content, end in _elements(text):
        if (replacement := _in_its_place(tag, content, by_tool=by_tool)) is not None:
            pieces += [text[position : tag.start()], replacement]
            position = end
    spoken = "".join([*pieces, text[position:]])
    return (spoken if by_tool else _BRACKETED_LINE.sub("", spoken)).strip()


def _in_its_place(tag: re.Match[str], content: str, *, by_tool: bool) -> str | None:
    if _ADDED.search(tag["name"]):
        return "\n\n"
    if _OWN_WORDS.fullmatch(tag["name"]) and not by_tool:
        return f"\n\n{without_scaffolding(content, by_tool=False)}\n\n"
    is_within_a_line = "\n" not in content and tag.string[max(tag.start() - 1, 0) : tag.start()] not in "\n>"
    if by_tool or is_within_a_line:
        return None
    if re.search("[_:-]", tag["name"]):
        return "\n\n"
    return "\n\n" + "".join(f"> {line}\n" for line in content.strip().splitlines()) + "\n"


def _elements(text: str) -> Iterator[tuple[re.Match[str], str, int]]:
    """The outermost ones that are closed, and are not in code: each one's opening tag, content and end."""
    last_closing = {found[1]: found.start() for found in re.finditer(r"</([\w:-]+)>", text)}
    position = 0
    while tag := _FENCE_OR_TAG.search(text, position):
        position, closing = tag.end(), f"</{tag['name']}>"
        if last_closing.get(tag["name"], -1) >= position:
            content = text[position : text.index(closing, position)]
            position += len(content + closing)
            yield tag, content, position
