"""What a question tells about the one who asks it. This goes by grammar."""

import re

from memconsole.text import lexicon
from memconsole.text.tokens import tokenize
from memconsole.text.words import content

_REASON = r"(?:since|because|as|given(?: that)?|now that|seeing (?:as|that)|considering(?: that)?|although|though)"
_CLAUSE = r"(?:I|we|my|our)\b"
_ASKS = (
    r"(?:(?:so|and|but|then) )?(?:what|which|who|where|when|why|how|any|"
    r"(?:can|could|would|should|will|do|does|did|is|are|have|has) (?:I|we|you|it|there|that|this|the|an?)\b)"
)
# "Since I work nights, when should I eat?" and "When should I eat, given that I work nights?"
_BEFORE = re.compile(rf"(?:{_REASON} )?(?P<fact>{_CLAUSE}.+?)(?:[,;:]| [—–-]|—) ?(?={_ASKS})", re.I)
_AFTER = re.compile(rf",? {_REASON} (?P<fact>{_CLAUSE}[^?]+)\?", re.I)
# "As a nurse, ..." and "..., who is deaf, ...".
_ASIDE = re.compile(r"^(?:as|being) an? [^,]+,|, (?:who|which) |\([^()]+\)", re.I)
_OPENS_A_QUESTION = lexicon.words("what which who where when why how whether can could should would may might must")
_BEFORE_A_SUBJECT = lexicon.AUXILIARIES | _OPENS_A_QUESTION


def fact_in(question: str) -> str:
    """The statement that it holds; all of it if that cannot be parted from it; or "" for a plain question."""
    for found in (_BEFORE.match(question), _AFTER.search(question)):
        if found and content(found["fact"]):
            return f"{found['fact'][0].upper()}{found['fact'][1:]}."
    return question if _ASIDE.search(question) or _presupposes(question) else ""


def _presupposes(question: str) -> bool:
    """Whether it tells something of the asker. "Is it safe with my warfarin?" does, and "What is my name?" does not."""
    tokens = tokenize(question)
    for position, token in enumerate(tokens[1:], 1):
        before = tokens[position - 1]
        words_before = re.split("['’]", question[before.start : token.start].strip().lower())
        is_asked_about = bool(set(words_before) & _BEFORE_A_SUBJECT) or before.key == "negation"
        if token.key in ("i", "we", "my", "our") and not is_asked_about and not _asks_to_recall(question, token.start):
            return True
    return False


def _asks_to_recall(question: str, position: int) -> bool:
    """ "What is the name of my dog?" and "Do you remember my address?" hold nothing but what they ask for."""
    return len(content(question[:position])) <= 1 and re.search(r"\b(?:of|you \w+) $", question[:position]) is not None
