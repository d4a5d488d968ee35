"""Reading only as much of the guarded files as a change calls for."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, islice

from memconsole.core.errors import InvalidInput
from memconsole.engine.follow.nearby import NEAREST, Nearby
from memconsole.engine.judge import Judge
from memconsole.files.checking import versions
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.versions import Side
from memconsole.files.formats import files, folders
from memconsole.files.formats.folders import File
from memconsole.guard import blocks

# A file up to this size is read whole, so that an entry which has lost a part is not taken for gone.
WHOLE_BYTES = 32_000
# A claim is looked for elsewhere by this many of its longest words, in this many lines for each.
SOUGHT_WORDS, LINES_PER_WORD = 6, 200
FILES_REMEMBERED = 64


@dataclass
class Changed:
    before: list[PlacedClaim] = field(default_factory=list)
    after: list[PlacedClaim] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # each a file that held notes, and why it cannot be compared
    _numbers: dict[str, list[int]] = field(default_factory=dict)

    def place(self, file: str, line: int) -> str:
        """Of an old claim."""
        return f"{file}:{self._numbers[file][line - 1] if file in self._numbers else line}"


def changed(texts: Mapping[str, Sequence[bytes | None]]) -> Changed:
    """`texts` has the two versions of each file. One that cannot be read costs only that file."""
    found, sides = Changed(), (list[File](), list[File]())
    for path, (old, new) in sorted(texts.items()):
        if old and new and max(len(old), len(new)) > WHOLE_BYTES and _is_by_lines(path):
            before, after = blocks.differing(old, new)
            old, new, found._numbers[path] = before.content, after.content, before.numbers
        if (why := refusal(path, old, new)) is not None:
            found.unread += [why] if why else []
            continue
        for side, content in zip(sides, (old, new), strict=True):
            side += [] if content is None else [File(path, content)]
    if sides[0]:
        earlier, later, _ = versions.read(Side("the memory", sides[0]), Side("the memory", sides[1]))
        found.before, found.after = earlier.statements, later.statements
    return found


def refusal(path: str, old: bytes | None, new: bytes | None) -> str | None:
    """None if both versions can be read. Otherwise what to say of it: nothing, for a file that held no notes."""
    rows = [files.parse(File(path, content)).rows if content else [] for content in (old, new)]
    why = next((row.refusal for side in rows for row in side if not row.note), None)
    is_memory = any(row.note for row in rows[0]) or (old and File(path, b"").suffix in folders.MARKDOWN)
    return why and (f"The change to {path} was not judged. {why}" if is_memory else "")


def elsewhere(claim: PlacedClaim, contents: Mapping[str, bytes], judge: Judge) -> list[PlacedClaim]:
    """The sentences of these files that are most like the claim. Only the blocks that have its words are parsed."""
    words = sorted(set(re.findall(r"\w+", claim.claim.text.lower())), key=lambda word: (-len(word), word))[
        :SOUGHT_WORDS
    ]
    hits = Counter[tuple[str, int]]()
    for path, content in contents.items():
        for word in words:
            hits.update({(path, line) for line in islice(_lines_with(word, content), LINES_PER_WORD)})
    chosen: dict[str, list[int]] = {}
    for (path, line), count in hits.most_common(NEAREST):
        if count > 1 or len(words) == 1:
            chosen.setdefault(path, []).append(line)
    found = [one for path, lines in chosen.items() for one in _claims(path, _around(path, contents[path], lines))]
    return Nearby(found, judge).to(claim)


def _is_by_lines(path: str) -> bool:
    return File(path, b"").suffix in (*folders.MARKDOWN, *folders.JSON_LINES)


def _lines_with(word: str, content: bytes) -> Iterator[int]:
    text = _lowered(content)
    at = text.find(word)
    while at >= 0:
        yield bisect_right(_line_ends(content), at)
        at = text.find(word, at + 1)


@lru_cache(FILES_REMEMBERED)
def _lowered(content: bytes) -> str:
    return content.decode(errors="replace").lower()


@lru_cache(FILES_REMEMBERED)
def _line_ends(content: bytes) -> list[int]:
    return list(accumulate(map(len, _lowered(content).splitlines(keepends=True))))


def _around(path: str, content: bytes, lines: Sequence[int]) -> bytes:
    """The blocks on these lines, each with the one before, on which it may lean."""
    if not _is_by_lines(path):
        return content
    found = _blocks(content)
    places = (bisect_right(found, line, key=lambda block: block.start) for line in lines)
    return blocks.excerpt(block for at in places for block in found[max(at - 2, 0) : at]).content


_blocks = lru_cache(FILES_REMEMBERED)(blocks.blocks)


@lru_cache(FILES_REMEMBERED)
def _claims(path: str, content: bytes) -> list[PlacedClaim]:
    try:
        return versions.read(Side(path, []), Side(path, [File(path, content)]))[1].statements
    except InvalidInput:  # it vouches for nothing
        return []
