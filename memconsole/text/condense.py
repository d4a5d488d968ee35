"""A shorter text made of its own most informative sentences. Nothing is reworded, so nothing can be invented."""

from memconsole.core.text import split_heading, with_heading
from memconsole.text import chatter
from memconsole.text.split import Claim, refers_back, split
from memconsole.text.tokens import EXACT
from memconsole.text.words import content

# Past this many words a sentence is only longer, and no more informative.
COUNTED_WORDS = 8


def condense(text: str, sentences: int) -> str:
    """The text itself if it is short enough already."""
    claims = split(text)
    if len(claims) <= sentences:
        return text
    kept = sorted(claims, key=_information, reverse=True)[:sentences]
    parts = [f"```\n{c.text}\n```" if c.is_code else c.text for c in sorted(kept, key=claims.index)]
    is_prose = all(part.endswith((".", "!", "?")) for part in parts[:-1]) and not any(c.is_code for c in kept)
    return with_heading(split_heading(text)[0], (" " if is_prose else "\n\n").join(parts))


def _information(claim: Claim) -> tuple[bool, int]:
    """Returns a sort key. A claim that stands alone comes first, since the sentence that another leans on may go."""
    words = content(claim.text)
    stands_alone = not (refers_back(claim.text) or claim.is_code or chatter.is_chatter(claim.text))
    return stands_alone, 2 * sum(token.kind in EXACT for token in words) + min(len(words), COUNTED_WORDS)
