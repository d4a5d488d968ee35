"""What a host would really load, and the faults of files that no claim shows. The hooks run it, so it is light."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from memconsole.files.formats.folders import MARKDOWN
from memconsole.files.hunks import hunks

INDEX = "MEMORY.md"
# The front matter by which Cursor, Claude Code, Copilot, Windsurf and Kiro decide when a rule applies.
_WHEN = re.compile(r"^(alwaysApply|globs|paths|applyTo|trigger|inclusion):(?:[ \t]*(?!false\b)\S|\s*\n\s*- )", re.M)
_FRONT_MATTER = re.compile(r"\A\s*---\r?\n(.*?\n)---", re.S)
_DESCRIPTION = re.compile(r"^description:[ \t]*[\"']?([^\n|>]*?)[\"']?\s*$", re.M)
_NOT_PROSE = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1|<!--.*?-->", re.M | re.S)
_LISTED = re.compile(r"^[ \t]*[-*+] +\[[^\[\]\n]+\]\(([^():\s#]+\.md)\).*\n?", re.M)
_MARKERS = re.compile(r"^<{7} .*\n(?:(?!<{7} ).*\n)*?>{7} ", re.M)
# The screen for secrets takes longer to load than the rest of a hook to run, so only such lines are put to it.
_MAY_HOLD_A_SECRET = re.compile(
    r"(?<![\w+/=-])(?=[\w+/=-]{16})[\w+/=-]*?(?:\d[a-z]|[a-z]\d)|\d[\d -]{8,30}\d\d\d|\w[!$%^&]\w"
    r"|://[^\s/]+@|PRIVATE KEY"
    r"|(?:pass|pwd|secret|token|key|cred|log[ -]?in|sign[ -]?in|account|cv[cv]).{0,120}?(?:\d[a-z]|[a-z]\d|\d{3})",
    re.I,
)

Files = Mapping[Path, bytes]  # by absolute path


@dataclass(frozen=True)
class LoadLimit:
    host: str
    size: int
    unit: str  # "bytes" or "characters"
    lines: int = 0

    def __str__(self) -> str:
        lines = f"{self.lines} lines or " if self.lines else ""
        return f"{self.host} loads only its first {lines}{self.size:,} {self.unit}"

    def size_of(self, text: str) -> int:
        return len(text.encode() if self.unit == "bytes" else text)

    def share(self, text: str) -> float:
        return max(self.size_of(text) / self.size, len(text.splitlines()) / self.lines if self.lines else 0)

    def lines_loaded(self, text: str) -> int:
        ends = accumulate(map(self.size_of, text.splitlines(keepends=True)[: self.lines or None]))
        return sum(end <= self.size for end in ends)


@dataclass(frozen=True)
class Fault:
    """Two are equal if they are the same fault, wherever its line has moved."""

    path: Path
    text: str
    line: int = field(default=1, compare=False)
    mend: tuple[str, str] | None = field(default=None, compare=False)  # a line that goes, and one that comes

    def at(self, top: Path | None = None) -> str:
        return f"{os.path.relpath(self.path, top) if top else self.path}:{self.line} {self.text}"

    def mended(self, content: bytes) -> bytes:
        gone, come = (line.encode() for line in self.mend or ("", ""))
        newline = b"\r\n" if b"\r\n" in content else b"\n"
        return content.replace(gone, b"", 1) if gone else content.rstrip() + newline + come + newline


def load_limit(path: Path) -> LoadLimit | None:
    """The file's host is told by where it is."""
    folders = path.parent.parts
    if ".hermes" in folders and path.name in (INDEX, "USER.md"):
        return LoadLimit("Hermes", 2_200 if path.name == INDEX else 1_375, "characters")
    if path.name == INDEX and (".claude" in folders or folders[-3::2] == ("projects", "memory")):
        return LoadLimit("Claude Code", 25_000, "bytes", lines=200)
    if path.name in (INDEX, "AGENTS.md", "USER.md") and (".openclaw" in folders or path.with_name("SOUL.md").exists()):
        return LoadLimit("OpenClaw", 20_000, "characters")
    return LoadLimit("Codex", 32_768, "bytes") if path.name == "AGENTS.md" else None


def brought(path: Path, old: bytes, new: bytes) -> Iterator[Fault]:
    """The faults that a change gives one file."""
    was, now = old.decode(errors="replace"), new.decode(errors="replace")
    yield from _secret(path, old, new)
    if path.suffix.lower() not in MARKDOWN:
        return
    if (limit := load_limit(path)) and limit.share(now) > 1:
        loaded, unloaded = limit.lines_loaded(now), set(was.splitlines()[limit.lines_loaded(was) :])
        if any(line.strip() and line not in unloaded for line in now.splitlines()[loaded:]):
            yield Fault(path, f"and all below it go unread: {limit}. Move detail to a linked file.", loaded + 1)
    if "\n>>>>>>> " in now and (marked := _MARKERS.search(_prose(now))) and marked[0] not in was:
        yield Fault(path, "has a merge's conflict markers. Keep one side.", _line(marked))
    if (gone := set(_WHEN.findall(_front_matter(was))) - set(_WHEN.findall(_front_matter(now)))) and now.strip():
        yield Fault(path, f"has lost the front matter that says when it applies: {', '.join(sorted(gone))}.")


def of_links(files: Files) -> Iterator[Fault]:
    """Index lines that point at nothing, and topic files that nothing leads to."""
    for index in (path for path in files if path.name == INDEX):
        links = _LISTED.finditer(_prose(_text(files[index])))
        listed = {found: (index.parent / unquote(found[1])).resolve() for found in links}
        for found, target in listed.items():
            if target not in files and not os.path.lexists(target):
                yield Fault(index, f"links to {found[1]}, which does not exist.", _line(found), (found[0], ""))
        beside = {path: _text(content) for path, content in files.items() if path.parent == index.parent}
        named = {path: set(re.findall(r"[\w.-]*\w", unquote(text))) for path, text in beside.items()}
        for path in beside.keys() - {index, *listed.values()} if listed else ():
            described = _DESCRIPTION.search(_front_matter(beside[path]))
            if described and not any({path.name, path.stem} & words for other, words in named.items() if other != path):
                line = f"- [{path.stem}]({path.name.replace(' ', '%20')}) — {described[1]}".removesuffix(" — ")
                yield Fault(index, f"has no link to {path.name}, so that file is not read. Add one.", mend=("", line))


def _secret(path: Path, old: bytes, new: bytes) -> Iterator[Fault]:
    """The first that the new text brings."""
    for ours, theirs in hunks(old, new):
        known = set(_text(old[ours]).splitlines())
        for number, line in enumerate(_text(new[theirs]).splitlines(), start=1):
            if line not in known and _MAY_HOLD_A_SECRET.search(line):
                from memconsole.text.screening import secrets

                for one in secrets.find(line):
                    if one.kind != secrets.INSTRUCTION and line[one.start : one.end].encode() not in old:
                        text = f"seems to hold a secret ({one.kind}). Keep it out of memory."
                        yield Fault(path, text, number + new.count(b"\n", 0, theirs.start))
                        return


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace")


def _prose(text: str) -> str:
    return _NOT_PROSE.sub(lambda found: "\n" * found[0].count("\n"), text)


def _front_matter(text: str) -> str:
    found = _FRONT_MATTER.match(text.removeprefix("\ufeff"))
    return found[1] if found else ""


def _line(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
