"""Fitting a file to a size by moving its last sections into files that it links to. No word is lost."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import PurePosixPath

from memconsole.files.writeback import sentences
from memconsole.files.writeback.layout import Layout, Part, Splice, spliced

NAME_CHARS = 50


def fitted(name: str, content: str, fits: Callable[[str], bool], exists: Callable[[str], bool]) -> dict[str, str]:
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
