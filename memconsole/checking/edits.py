"""Word by word, how one sentence differs from another."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from memconsole.claims.guards import wording
from memconsole.claims.tokens import CONTENT, EXACT, Kind, Token, tokenize

# A value is a few words. A longer stretch in another's place is a rewording.
VALUE_WORDS = 3
# Sentences this alike are one sentence, edited. Any word in another's place then changes what it says.
SAME_FRAME = 0.6
# Aligning costs the product of two lengths, so only this much of each text is aligned.
ALIGNED_WORDS = 400

Span = tuple[str, bool]  # a stretch of text, and whether the other sentence lacks it


def replacements(old: str, new: str) -> list[tuple[str, str]]:
    """The old sentence's words that have another in their place, each with that other."""
    ours, theirs = tokenize(old)[:ALIGNED_WORDS], tokenize(new)[:ALIGNED_WORDS]
    aligned = SequenceMatcher(None, [token.key for token in ours], [token.key for token in theirs], autojunk=False)
    same_frame = aligned.ratio() >= SAME_FRAME
    steps, found = aligned.get_opcodes(), []
    for position, (action, start, end, new_start, new_end) in enumerate(steps):
        if action != "replace":
            continue
        gone, come = _lacking(ours[start:end], new), _lacking(theirs[new_start:new_end], old)
        around = [ours[step[1] : step[2]] for step in steps[max(position - 1, 0) : position + 2] if step[0] == "equal"]
        anchored = any(token.kind in CONTENT for stretch in around for token in stretch)
        if not (anchored and 0 < len(gone) <= VALUE_WORDS and 0 < len(come) <= VALUE_WORDS):
            continue
        pairs = [(a, b) for a in gone for b in come if a.kind in EXACT and a.kind == b.kind and not _shortens(a, b)]
        if pairs and (same_frame or len(gone) == len(come) == 1):
            found.append((pairs[0][0].text, pairs[0][1].text))
        elif same_frame and len(gone) == len(come) and not any(map(_shortens, gone, come)):
            found.append((" ".join(token.text for token in gone), " ".join(token.text for token in come)))
    return found


def replaces(new: str, old: str) -> bool:
    """It is the old sentence with another value."""
    return bool(replacements(old, new)) and abs(len(tokenize(old)) - len(tokenize(new))) <= VALUE_WORDS


def _lacking(tokens: Sequence[Token], other: str) -> list[Token]:
    words = wording(other)
    return [
        token
        for token in tokens
        if (token.kind in CONTENT and not words.has(token))
        or (token.kind == Kind.QUALIFIER and token.key not in words.qualifiers)
    ]


def _shortens(old: Token, new: Token) -> bool:
    """ "src/cli/main.py" became "main.py", which says less and nothing else."""
    return old.kind == Kind.IDENTIFIER and old.key.endswith(f"/{new.key}")


def marked(text: str, other: str) -> list[Span]:
    """The text in stretches, for showing what sets it apart from the other."""
    ours, theirs = (re.findall(r"\s+|\w+(?:[-./'’]\w+)*|.", one) for one in (text, other))
    telling = [
        [(index, piece.casefold()) for index, piece in enumerate(side) if piece.strip(" \n\t`")]
        for side in (ours, theirs)
    ]
    keys = [[key for _, key in side[:ALIGNED_WORDS]] for side in telling]
    differing: set[int] = set()
    for action, start, end, _, _ in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():
        if action != "equal" and any(key not in ".,;:" for key in keys[0][start:end]):
            differing.update(range(telling[0][start][0], telling[0][end - 1][0] + 1))
    spans: list[Span] = []
    for index, piece in enumerate(ours):
        if spans and spans[-1][1] == (index in differing):
            spans[-1] = (spans[-1][0] + piece, spans[-1][1])
        else:
            spans.append((piece, index in differing))
    return spans


def is_reversed(old: str, new: str) -> bool:
    """Nearly the same sentence, but for a negation."""
    ours, theirs = wording(old), wording(new)
    alike = 2 * len(ours.keys & theirs.keys) >= SAME_FRAME * (len(ours.keys) + len(theirs.keys))
    return alike and bool(_denied(old) & (theirs.keys - _denied(new)) or _denied(new) & (ours.keys - _denied(old)))


def _denied(text: str) -> set[str]:
    """The word that each negation bears on."""
    keys = [token.key for token in tokenize(text) if token.kind in CONTENT or token.key == "negation"]
    return {key for before, key in pairwise(keys) if before == "negation"}
