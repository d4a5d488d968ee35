"""The parts of a Markdown file that are not memory: comments, and the blocks that OpenClaw generates."""

import re
from dataclasses import dataclass, field

_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.S)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_NEW_BLOCK = re.compile(r"\n[ \t]*(?:\n|[-*+] |\d+[.)] |#{1,6} )")
_IMPORTANCE = re.compile(r"\bimportance\s*:\s*(10|[1-9])\b(?!\.\d)", re.I)
# With the heading that OpenClaw puts straight above it.
_DREAMING = re.compile(
    r"(?:^#+ [^\n]*\n)?^<!--\s*openclaw:dreaming:(\w+):start\s*-->"
    r"(?:(?!<!--\s*openclaw:dreaming:\w+:start).)*?<!--\s*openclaw:dreaming:\1:end\s*-->",
    re.M | re.S,
)


@dataclass
class Visible:
    content: str  # with the hidden parts blanked, so that every line keeps its number
    ratings: dict[int, int] = field(default_factory=dict)  # the importance that a comment states, by line
    skipped: list[tuple[int, str]] = field(default_factory=list)  # the first line of each hidden text, and what it is


def visible(content: str) -> Visible:
    found = Visible(content)
    for line, _ in _blank(found, list(_DREAMING.finditer(content))):
        found.skipped.append((line, "A block that OpenClaw generated from the memory was skipped."))
    outside_code = _CODE.sub(lambda code: re.sub(r"[^\n]", "`", code[0]), found.content)
    comments = [comment for comment in _COMMENT.finditer(outside_code) if _is_a_comment(comment)]
    for line, text in _blank(found, comments):
        if rating := _IMPORTANCE.search(text):
            found.ratings[line] = int(rating[1])
        if re.search(r"\w", _IMPORTANCE.sub("", text)) and not text.startswith("<!-- scope: "):
            found.skipped.append((line, "A comment was skipped."))
    return found


def _is_a_comment(found: re.Match[str]) -> bool:
    """Whether the marks make a comment. One that opens inside a paragraph or a list item must end there."""
    opens_a_line = found.start() == 0 or found.string[found.start() - 1] == "\n"
    return opens_a_line or not _NEW_BLOCK.search(found[0])


def _blank(found: Visible, spans: list[re.Match[str]]) -> list[tuple[int, str]]:
    """Takes the spans out of the content, and returns the first line and the text of each."""
    content, kept, taken, position, line = found.content, [], [], 0, 1
    for start, end in (span.span() for span in spans):
        line += content.count("\n", position, start)
        taken.append((line, content[start:end]))
        kept += [content[position:start], "\n" * content.count("\n", start, end)]
        line, position = line + content.count("\n", start, end), end
    found.content = "".join([*kept, content[position:]])
    return taken
