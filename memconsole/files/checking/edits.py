"""Whether a sentence has moved to a heading that turns it around."""

from memconsole.files.checking.statements import PlacedClaim
from memconsole.text.words import wording

# A label up to this long, such as "Don't" or "Things to avoid", turns around what stands under it.
POLAR_LABEL_WORDS = 6


def is_turned(old: PlacedClaim, new: PlacedClaim) -> bool:
    """Whether only one of the two stands under a heading such as "Don't", and neither has a negation of its own."""
    has_a_negation = _is_negative(old.claim.text) or _is_negative(new.claim.text)
    return _under_a_denial(old) != _under_a_denial(new) and not has_a_negation


def _is_negative(text: str) -> bool:
    return "negation" in wording(text.lower().replace("n'ts", "n't").replace("n’ts", "n't")).qualifiers


def _under_a_denial(statement: PlacedClaim) -> bool:
    return any(len(label.split()) <= POLAR_LABEL_WORDS and _is_negative(label) for label in statement.claim.labels[-1:])
