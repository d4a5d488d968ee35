"""The classifier's examples. training/data/classes/README.md has the format of its files."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from memconsole.core.text import digest
from memconsole.ml import embedder
from memconsole.ml.classifier import KINDS, PROTECTIONS, Act
from memconsole.ml.words import WORD
from memconsole.text.excerpts import excerpt
from memconsole.text.split import facts

DATA = Path(__file__).parent / "data" / "classes"
HELD_OUT = 10  # one group in this many is never trained on
RELATIONS = {"N": "neither", "S": "same", "M": "more", "R": "replaces", "A": "announces", "P": "beside", "X": "excepts"}
REVERSED = {"more": "less", "announces": "replaces", "excepts": "rules"}
# Two sentences of one instruction file seldom conflict. They may repeat each other.
AT_PEACE = ("neither", "same", "more", "less", "beside")
# A note of the `kinds` files is a statement. A transient one may be filler, and one to be remembered may tell a secret.
MAY_ALSO_BE = {"T": Act.FILLER, "r": Act.SECRET}
FILES_PER_CLONE, PAIRS_PER_FILE, CLAIMS_PER_FILE, LONGEST_CLAIM = 45, 5, 40, 200


@dataclass(frozen=True)
class Case:
    """Each pass draws one of its `forms`: two texts, and for each head the classes that are right."""

    source: str
    forms: Sequence[tuple[str, str, tuple[tuple[str, ...], ...]]]
    is_held_out: bool = False
    secret_words: Sequence[bool] = ()  # for each word of a lone text, if that is known


def pairs() -> Iterator[Case]:
    for path in sorted(DATA.glob("pairs-*.txt")):
        for group in path.read_text(encoding="utf-8").strip().split("\n\n"):
            yield from _of_group(path.stem, [(line[0], line[2:]) for line in group.split("\n")])


def sentences() -> Iterator[Case]:
    for path in sorted(DATA.glob("kinds-*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            acts = (Act.STATEMENT, *(MAY_ALSO_BE[letter] for letter in line[:2] if letter in MAY_ALSO_BE))
            right = ((PROTECTIONS["njpibsr".index(line[0])],), (KINDS["RXDFT".index(line[1])],), acts)
            yield Case(path.stem, [(line[3:], "", right)], _is_held_out(line[3:]))
    for path in sorted(DATA.glob("acts-*.txt")):
        yield from (_of_act(path.stem, line) for line in path.read_text(encoding="utf-8").splitlines())


def _of_act(source: str, line: str) -> Case:
    act = list(Act)["sfxkpeho".index(line[0])]
    pieces = re.split("[{}]", line[2:]) if act == Act.SECRET else [line[2:]]
    text, is_secret = "".join(pieces), [number % 2 == 1 for number, piece in enumerate(pieces) for _ in piece]
    words = [is_secret[word.start()] for word in WORD.finditer(text)] if act != Act.FORGET else []
    typed = (text, text, text.rstrip(".?!") or text, text[0].lower() + text[1:])
    protections = {Act.STATEMENT: (), Act.FORGET: (), Act.SECRET: ("none", "remember")}.get(act, ("none",))
    return Case(source, [(one, "", (protections, (), (act,))) for one in typed], _is_held_out(text), words)


def _of_group(source: str, lines: list[tuple[str, str]]) -> Iterator[Case]:
    """A pair may be read the other way round, and the older may stand in its other wording."""
    (_, older), *newer = lines
    for letter, text in newer:
        relation = RELATIONS[letter]
        rewordings = [other for kind, other in newer if kind == "S" and other != text]
        forms = []
        for old in (older, older, *rewordings[:1]):
            forms += [(old, text, ((relation,),))] * (3 if relation == "announces" else 1)
            forms.append((text, old, ((REVERSED.get(relation, relation),),)))
        yield Case(source, forms, _is_held_out(older))


def _is_held_out(text: str) -> bool:
    return int(digest(text), 16) % HELD_OUT == 0


def neighbours_in(clone: Path) -> Iterator[Case]:
    """The likest sentences within each of some Markdown files of a repository."""
    git, random = ["git", "-C", str(clone)], Random(0)
    names = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", "HEAD"], text=True).split("\0")
    names = [name for name in names if name.endswith(".md")]
    for name in random.sample(names, min(FILES_PER_CLONE, len(names))):
        text = subprocess.check_output([*git, "show", f"HEAD:{name}"], errors="replace")
        claims = [claim for claim in facts(text) if not claim.is_code and len(claim.text) <= LONGEST_CLAIM]
        claims = claims[random.randint(0, max(len(claims) - CLAIMS_PER_FILE, 0)) :][:CLAIMS_PER_FILE]
        if len(claims) > PAIRS_PER_FILE:
            vectors = np.array(embedder.embed([claim.text for claim in claims]))
            cosines = np.triu(vectors @ vectors.T, 1)
            for row in np.argsort(-cosines.max(1))[: 2 * PAIRS_PER_FILE : 2]:
                one, other = (excerpt([claims[at]], labels=2).text.strip() for at in (row, cosines[row].argmax()))
                forms = [(one, other, (AT_PEACE,)), (other, one, (AT_PEACE,))]
                yield Case("neighbours", forms, _is_held_out(name))
