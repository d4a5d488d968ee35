"""Entries with a line of just § between them, as Hermes Agent keeps its memory."""

import re

SIGN = "§"
BETWEEN = f"\n{SIGN}\n"
# In the metadata of a note from such a file, so that an export can write the file the same way.
FIELD = "separated_by"

_SIGN_OR_FENCE = re.compile(rf"^(?:(?P<fence>```|~~~)[`~]*(?P<language>.*)|[ \t]*{SIGN}[ \t]*)$", re.M)


def _signs(content: str) -> list[re.Match[str]]:
    """Finds the separators outside code blocks.

    A block that is never closed hides none, or it would hide all the rest.
    """
    signs, in_code, fence = list[re.Match[str]](), list[re.Match[str]](), ""
    for found in _SIGN_OR_FENCE.finditer(content):
        if not found["fence"]:
            (in_code if fence else signs).append(found)
        elif not fence and "`" not in found["language"]:
            fence = found["fence"]
        elif found["fence"] == fence and not found["language"].strip():
            fence, in_code = "", []
    return signs + in_code


def entries(content: str) -> list[tuple[int, str]]:
    """The first line and the text of each entry, or nothing if there is no separator."""
    signs = _signs(content) if SIGN in content else []
    if not signs:
        return []
    starts, ends = [0, *(sign.end() for sign in signs)], [*(sign.start() for sign in signs), len(content)]
    found, line = [], 1
    for start, end in zip(starts, ends, strict=True):
        found.append((line, content[start:end]))
        line += content.count("\n", start, end)
    return found


def texts(content: str) -> list[str]:
    """Each entry that is not empty. A text without a separator is one entry."""
    return [text.strip() for _, text in entries(content) if text.strip()] or [content]


def as_rules(content: str) -> str:
    """The content with a Markdown rule for each separator, which ends a paragraph or a list as the separator does."""
    found = entries(content)
    return "___".join(text for _, text in found) if found else content
