"""Word by word, how one sentence differs from another."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from memconsole.checking.statements import Statement
from memconsole.claims import lexicon
from memconsole.claims.guards import content, wording
from memconsole.claims.split import Claim
from memconsole.claims.tokens import CONTENT, EXACT, Kind, Token, tokenize

# A value is a few words. A longer stretch in another's place is a rewording.
VALUE_WORDS = 3
# Sentences this alike are one sentence, edited. Any word in another's place then changes what it says.
SAME_FRAME = 0.6
# Aligning costs the product of two lengths, so only this much of each text is aligned.
ALIGNED_WORDS = 400
# A label up to this long, such as "Don't" or "Things to avoid", turns around what stands under it.
POLAR_LABEL_WORDS = 6

# In capitals, as in "MY job", these pass for names. "US" and "IT" are names.
_GRAMMAR = lexicon.DETERMINERS | lexicon.CONNECTIVES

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


def absent(text: str, other: Claim) -> list[Token]:
    """The text's telling words that the other sentence does not have, even in its headings."""
    ours, theirs, telling = wording(text), wording(other.text).qualifiers, set(content(text))
    unqualified = {
        kind for kind in ours.qualifiers - theirs if not lexicon.QUALIFIER_STAND_INS.get(kind, set()) & theirs
    }
    return [
        token
        for token in ours.tokens
        if (token in telling and not _has(str(other), token))
        or (token.kind == Kind.QUALIFIER and token.key in unqualified)
    ]


def spelled(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.text for token in tokens))


def _has(text: str, token: Token) -> bool:
    """More lenient than the guards, since this only picks the words to show: "a.md/b.md" names b.md."""
    words = wording(text)
    if words.has(token) or token.text.lower() in _GRAMMAR:
        return True
    is_inside = token.kind == Kind.IDENTIFIER and token.key in words.text
    return is_inside and re.search(rf"(?<![\w.-]){re.escape(token.key)}(?![\w-]|\.\w)", words.text) is not None


def _lacking(tokens: Sequence[Token], other: str) -> list[Token]:
    return [
        token
        for token in tokens
        if (token.kind in CONTENT and not wording(other).has(token) and token.text.lower() not in _GRAMMAR)
        or (token.kind == Kind.QUALIFIER and token.key not in wording(other).qualifiers)
    ]


def _shortens(old: Token, new: Token) -> bool:
    """ "src/cli/main.py" became "main.py", or "repository" became "repo", which says less and nothing else."""
    if old.kind == Kind.IDENTIFIER:
        return old.key.endswith(f"/{new.key}")
    return old.kind == Kind.WORD and new.kind == Kind.NAME and old.text.startswith(new.text)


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


def is_reversed(old: str, new: str) -> bool:
    """Nearly the same sentence, but for a negation."""
    ours, theirs = wording(old), wording(new)
    alike = 2 * len(ours.keys & theirs.keys) >= SAME_FRAME * (len(ours.keys) + len(theirs.keys))
    if "contrast" in ours.qualifiers | theirs.qualifiers:  # "X rather than Y" denies Y too
        return False
    return alike and bool(_denied(old) & (theirs.keys - _denied(new)) or _denied(new) & (ours.keys - _denied(old)))


def _denied(text: str) -> set[str]:
    """The word that each negation bears on."""
    keys = [token.key for token in tokenize(text) if token.kind in CONTENT or token.key == "negation"]
    return {key for before, key in pairwise(keys) if before == "negation"}


def is_turned(old: Statement, new: Statement) -> bool:
    """One stands under a heading such as "Don't" and the other does not, and neither has a negation of its own."""
    return _under_a_denial(old) != _under_a_denial(new) and not (_is_negative(old.said) or _is_negative(new.said))


def _is_negative(text: str) -> bool:
    return "negation" in wording(text.lower().replace("n'ts", "n't").replace("n’ts", "n't")).qualifiers


def _under_a_denial(statement: Statement) -> bool:
    return any(len(label.split()) <= POLAR_LABEL_WORDS and _is_negative(label) for label in statement.labels[-1:])
