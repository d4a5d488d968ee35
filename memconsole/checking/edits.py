"""Word by word, how one sentence differs from another."""

import re
from difflib import SequenceMatcher

from memconsole.checking.statements import PlacedClaim
from memconsole.claims.words import ALIGNED_WORDS, wording

# A label up to this long, such as "Don't" or "Things to avoid", turns around what stands under it.
POLAR_LABEL_WORDS = 6

Span = tuple[str, bool]  # a stretch of text, and whether the other sentence lacks it


def marked(text: str, other: str) -> list[Span]:
    """The text in stretches, for showing what sets it apart from the other."""
    ours, theirs = (re.findall(r"\s+|\w+(?:[-./'’]\w+)*|.", one) for one in (text, other))
    telling = [
        [(index, piece.casefold()) for index, piece in enumerate(side) if piece.strip(" \n\t`")]
        for side in (ours, theirs)
    ]
    keys = [[key for _, key in side[:ALIGNED_WORDS]] for side in telling]
    differing: set[int] = set()
    for action, start, end, _, _ in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        if action != "equal" and any(key not in ".,;:" for key in keys[0][start:end]):
            differing.update(range(telling[0][start][0], telling[0][end - 1][0] + 1))
    spans: list[Span] = []
    for index, piece in enumerate(ours):
        if spans and spans[-1][1] == (index in differing):
            spans[-1] = (spans[-1][0] + piece, spans[-1][1])
        else:
            spans.append((piece, index in differing))
    return spans


def is_turned(old: PlacedClaim, new: PlacedClaim) -> bool:
    """Whether only one of the two stands under a heading such as "Don't", and neither has a negation of its own."""
    has_a_negation = _is_negative(old.claim.text) or _is_negative(new.claim.text)
    return _under_a_denial(old) != _under_a_denial(new) and not has_a_negation


def _is_negative(text: str) -> bool:
    return "negation" in wording(text.lower().replace("n'ts", "n't").replace("n’ts", "n't")).qualifiers


def _under_a_denial(statement: PlacedClaim) -> bool:
    return any(len(label.split()) <= POLAR_LABEL_WORDS and _is_negative(label) for label in statement.claim.labels[-1:])
