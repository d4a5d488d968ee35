"""What an agent would have before it when it meets a probe's question: the files as its host loads them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from memconsole.core.text import CHARS_PER_TOKEN
from memconsole.engine.ask.answers import Given, P
from memconsole.files import hosts
from memconsole.files.checking import faults
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import MARKDOWN
from memconsole.text.keywords import keywords

# The largest file that a host loads unasked fits, and two tries of it leave half of the default budget.
GIVEN_CHARS = 10_000 * CHARS_PER_TOKEN


def before_and_after(place: Path, side: Side, contents: Mapping[str, bytes], probes: Sequence[P]) -> list[Given[P]]:
    """What the probes are given now, and once these files are written."""
    return [given(loaded(place, one), probes) for one in (side, side.with_contents(contents))]


def loaded(place: Path, side: Side) -> dict[Path, str]:
    """Each file up to its load limit. Beside Claude Code's index, only those that a loaded text leads to."""
    texts, files = {}, faults.placed(place, side)
    for path in (path for path in files if path.suffix.lower() in MARKDOWN):
        text, limit = files[path].decode(errors="replace"), hosts.load_limit(path)
        texts[path] = "".join(text.splitlines(keepends=True)[: limit.lines_loaded(text) if limit else None])
    indexed = {path.parent for path in texts if (limit := hosts.load_limit(path)) and limit.host == "Claude Code"}
    found = {path: text for path, text in texts.items() if path.name == hosts.INDEX or path.parent not in indexed}
    while named := [p for p in texts.keys() - found.keys() if any(p.stem in text for text in found.values())]:
        found |= {path: texts[path] for path in named}
    return found


def given(texts: dict[Path, str], probes: Sequence[P]) -> Given[P]:
    """All the files, if they fit. Else those that the host always loads, and then those most like the question."""
    terms, found = {path: keywords(text) for path, text in texts.items()}, {}
    for probe in probes:
        asked, room, opened = keywords(probe.question), GIVEN_CHARS, []
        for path in sorted(texts, key=lambda path: (not hosts.load_limit(path), -len(asked & terms[path]), path)):
            opened += [f"{path.name}:\n{texts[path][:room]}"] if room > 0 else []
            room -= len(texts[path])
        found[probe] = tuple(sorted(opened))
    return found
