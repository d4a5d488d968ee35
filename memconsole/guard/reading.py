"""Reading only as much of the guarded files as a change calls for."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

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
# On each side of such a line this much is read, for the rest of its block and the lead-in that governs it.
AROUND_BYTES = 8_000

Texts = Mapping[str, Sequence[bytes | None]]  # the two versions of each file


@dataclass
class Changed:
    before: list[PlacedClaim] = field(default_factory=list)
    after: list[PlacedClaim] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # each a file that held notes, and why it cannot be compared
    _numbers: dict[str, list[int]] = field(default_factory=dict)

    def place(self, file: str, line: int) -> str:
        """Of an old claim."""
        return f"{file}:{self._numbers[file][line - 1] if file in self._numbers else line}"


def changed(texts: Texts) -> Changed:
    found, cut = Changed(), dict(texts)
    for path, (old, new) in texts.items():
        if old and new and max(len(old), len(new)) > WHOLE_BYTES and _is_by_lines(path):
            was, now = blocks.differing(old, new)
            cut[path], found._numbers[path] = (was.content, now.content), was.numbers
    before, after, unread = readable(cut)
    found.unread = list(unread.values())
    if before:
        earlier, later, _ = versions.read(Side("the memory", before), Side("the memory", after))
        found.before, found.after = earlier.statements, later.statements
    return found


def readable(texts: Texts) -> tuple[list[File], list[File], dict[str, str]]:
    """The earlier and the later files, less those that cannot be read, and what to say of each such that held notes."""
    before, after, unread = list[File](), list[File](), {}
    for path, (old, new) in sorted(texts.items()):
        rows = [files.parse(File(path, content)).rows if content else [] for content in (old, new)]
        why = next((row.refusal for side in rows for row in side if not row.note), None)
        if why is None:
            before += [] if old is None else [File(path, old)]
            after += [] if new is None else [File(path, new)]
        elif any(row.note for row in rows[0]) or (old and File(path, b"").suffix in folders.MARKDOWN):
            unread[path] = f"The change to {path} was not judged. {why}"
    return before, after, unread


class Elsewhere:
    """All the guarded files. Only the blocks that have a claim's words are parsed."""

    def __init__(self, contents: Mapping[str, bytes], judge: Judge) -> None:
        self._files, self._judge = {path: blocks.Lines(content) for path, content in contents.items()}, judge
        self._claims, self._lines_with, self._lowered = cache(_claims), cache(self._find), cache(bytes.lower)

    def near(self, claim: PlacedClaim) -> list[PlacedClaim]:
        words = set(re.findall(r"\w+", claim.claim.text))
        sought = sorted({word.encode().lower() for word in words}, key=lambda word: (-len(word), word))[:SOUGHT_WORDS]
        hits = Counter(line for word in sought for line in self._lines_with(word))
        chosen: dict[str, list[int]] = {}
        for (path, start), count in hits.most_common(NEAREST):
            if count > 1 or len(sought) == 1:
                chosen.setdefault(path, []).append(start)
        found = [one for path, starts in chosen.items() for one in self._claims(path, self._around(path, starts))]
        return Nearby(found, self._judge).to(claim)

    def _find(self, word: bytes) -> list[tuple[str, int]]:
        """Each file and offset at which a line with the word starts."""
        found = []
        for path, lines in self._files.items():
            text = self._lowered(lines.content)
            matches = islice(re.finditer(re.escape(word) + b".*", text), LINES_PER_WORD)
            found += [(path, text.rfind(b"\n", 0, match.start()) + 1) for match in matches]
        return found

    def _around(self, path: str, starts: Sequence[int]) -> bytes:
        """The blocks on these lines, each with the one before, on which it may lean."""
        lines, chosen = self._files[path], list[blocks.Block]()
        if not _is_by_lines(path):
            return lines.content
        for start in starts:
            number = lines.content.count(b"\n", 0, start)
            around = lines.blocks(start - AROUND_BYTES, start + AROUND_BYTES)
            chosen += [one for one in around if one.start <= number][-2:]
        return blocks.excerpt(chosen).content


def _is_by_lines(path: str) -> bool:
    return File(path, b"").suffix in (*folders.MARKDOWN, *folders.JSON_LINES)


def _claims(path: str, content: bytes) -> list[PlacedClaim]:
    try:
        return versions.read(Side(path, []), Side(path, [File(path, content)]))[1].statements
    except InvalidInput:  # it vouches for nothing
        return []
