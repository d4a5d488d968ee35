"""Fitting a file to a size by moving its last sections into files that it links to. No word is lost."""

import os
import re
from collections.abc import Callable
from itertools import count
from pathlib import Path, PurePosixPath

from memconsole.core.text import plural, tokens_in
from memconsole.files import hosts
from memconsole.files.checking.versions import Side
from memconsole.files.writeback import sentences
from memconsole.files.writeback.layout import Layout, Part, Splice, spliced

NAME_CHARS = 50


def fit(path: Path, source: Side, contents: dict[str, bytes], budget: int | None) -> list[str]:
    """Fits each file to the budget, or else to what its host loads. It changes `contents`, and says how."""
    said = []
    for file in source.files:
        top = path.absolute().parent if file.alone else path.absolute()
        limit = hosts.load_limit(path.absolute() if file.alone else top / file.name)

        def fits(text: str, limit: hosts.LoadLimit | None = limit) -> bool:
            return tokens_in(text) <= budget if budget else not limit or limit.share(text) <= 1

        def exists(name: str, top: Path = top) -> bool:
            return name in contents or os.path.lexists(top / name)

        if not fits(text := contents.get(file.name, file.content).decode()):
            moved = _fitted(file.name, text, fits, exists)
            contents.update((name, content.encode()) for name, content in moved.items())
            how = f"{plural(len(moved) - 1, 'section')} moved to files that it links to"
            said.append(
                f"To fit {file.name}, {how}." if moved else f"{file.name} is too large, and no move would fit it."
            )
    return said


def _fitted(name: str, content: str, fits: Callable[[str], bool], exists: Callable[[str], bool]) -> dict[str, str]:
    """The file and those that are made beside it, or nothing if it fits already or cannot be made to."""
    layout, made, splices = Layout(content), dict[str, str](), list[Splice]()
    for section in reversed(_sections(layout.root)):
        if fits(spliced(content, splices)):
            break
        title, stop = section.text.splitlines()[0][sentences.body_start(section.text) :].strip(), section.last.stop
        stem = re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:NAME_CHARS] or "notes"
        names = (PurePosixPath(name).with_name(f"{stem}{f'-{n}' * (n > 1)}.md") for n in count(1))
        path = next(one for one in names if str(one) not in made and not exists(str(one)))
        link = f"{section.text}{layout.newline}- [{re.sub(r'[][]', '', title)}]({path.name}){layout.newline}"
        if len(link) < stop - section.start:
            above = "".join(part.text + layout.newline for part in reversed(list(section.ancestors())) if part.text)
            made[str(path)] = above + content[section.start : stop]
            splices.append(Splice(section.start, stop, link))
    return {name: spliced(content, splices), **made} if made and fits(spliced(content, splices)) else {}


def _sections(part: Part) -> list[Part]:
    """The highest level that has several."""
    found = [child for child in part.children if child.is_heading]
    return _sections(found[0]) if len(found) == 1 else found
