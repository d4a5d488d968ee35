"""A file's Markdown and its changes, for a page. Secrets are masked, HTML stays text, and no image is loaded."""

import posixpath
from collections.abc import Container
from difflib import SequenceMatcher
from textwrap import dedent
from urllib.parse import unquote

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from memconsole.files.writeback.layout import PartKind
from memconsole.linking.entries import ShownEntry
from memconsole.text.screening import secrets

MOST_DIFFERENCES = 200
_MARKDOWN = MarkdownIt("js-default").disable("image")


def rendered(entry: ShownEntry, name: str, files: Container[str], space: str) -> SafeString:
    """A link leads to another of the `files`, or to the web. Any other is only shown."""
    text = dedent(secrets.mask(entry.text, instructions=False))
    if entry.part.shape == PartKind.FRONT_MATTER:
        return format_html("<pre>{}</pre>", text.strip().strip("-").strip())
    tokens = _MARKDOWN.parse(text)
    for token in (one for block in tokens for one in (block, *(block.children or ()))):
        token.attrs.pop("style", None)  # a column's alignment, which the content policy would refuse
        if token.type.startswith("heading"):  # the page has its own first level
            token.tag = "h2" if token.tag == "h1" else "h3"
        if token.type == "link_open":
            address = str(token.attrs.pop("href"))
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(address.partition("#")[0])))
            if target in files:
                token.attrs["href"] = reverse("file", args=[space, target])
            elif address.startswith(("https://", "http://")):
                token.attrs |= {"href": address, "rel": "noreferrer nofollow"}
            token.attrs["title"] = address
    return mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def differences(old: bytes, new: bytes) -> list[tuple[int, str, str]]:
    """Each run of lines that changed: its first line's number, its old text and its new."""
    was, now = (secrets.mask(one.decode(errors="replace"), instructions=False).splitlines() for one in (old, new))
    return [
        (start + 1, "\n".join(was[start:stop]).strip("\n"), "\n".join(now[first:last]).strip("\n"))
        for kind, start, stop, first, last in SequenceMatcher(None, was, now).get_opcodes()
        if kind != "equal"
    ][:MOST_DIFFERENCES]
