"""The names in a text. Only spellings of one name are taken as the same: Daniel is not Danielle, nor Ana "Ana Roy"."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from memconsole.claims import lexicon
from memconsole.claims.split import Claim, split
from memconsole.claims.statements import statement
from memconsole.claims.tokens import UNSPACED, Kind, Token, parts_of_speech, tokenize

LONGEST_NAME_CHARS = 80
NAMES_PER_TEXT = 50
_TITLES = re.compile(r"^(?:mr|mrs|ms|dr|prof)\.? |,? (?:inc|ltd|llc|gmbh|corp|plc)\.?$")
# An identifier that stands for a thing, such as a ticket, a file or a product, and not a snippet of code.
_THING = re.compile(r"[A-Za-z][\w./-]*\w")
_EDGE = rf"(?-i:[^\W_{UNSPACED}])"  # ignoring case would make these ranges slow to compile
_STARTS, _ENDS = re.compile(f"(?<!{_EDGE})"), re.compile(f"(?!{_EDGE})")
_NOBODY = lexicon.words("user users customer client agent assistant correction note update why todo")


def key(name: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("`", "").split())
    return _TITLES.sub("", re.sub(r"['’]s?$", "", plain))


@lru_cache(maxsize=20_000)
def names(text: str) -> dict[str, str]:
    """Each name as it is first spelled, by its key."""
    found: dict[str, str] = {}
    for claim in split(text):
        for name in () if claim.is_code else _names(claim.text):
            if 1 < len(key(name)) <= LONGEST_NAME_CHARS and len(found) < NAMES_PER_TEXT:
                found.setdefault(key(name), name)
    return found


def pattern(name: str) -> str:
    """Matches the name as whole words."""
    return rf"(?<!{_EDGE}){re.escape(name)}(?!{_EDGE})"


def finder(spellings: Sequence[str]) -> Callable[[str], bool]:
    """Finds any of them as whole words, in any letter case. Compiling a `pattern` would take as long as a recall."""
    wanted = [spelling.casefold() for spelling in spellings]

    def is_in(text: str) -> bool:
        text = text.casefold()
        for name in wanted:
            start = -1
            while (start := text.find(name, start + 1)) >= 0:
                if _STARTS.match(text, start) and _ENDS.match(text, start + len(name)):
                    return True
        return False

    return is_in


def _names(sentence: str) -> Iterator[str]:
    tokens, runs = tokenize(sentence), list[list[Token]]()
    for position, token in enumerate(tokens):
        following = tokens[position + 1] if position + 1 < len(tokens) else None
        if token.kind == Kind.IDENTIFIER and not token.text[0].isupper():
            yield from filter(_THING.fullmatch, [token.key])
        elif _is_name(token, following) or (not position and following and _leads_the_subject(sentence, following)):
            last = runs[-1][-1] if runs else None
            if last and not last.possessive and sentence[last.end : token.start] in (" ", "-", " of ", " & ", ". "):
                runs[-1].append(token)
            else:
                runs.append([token])
    yield from (sentence[run[0].start : run[-1].end] for run in runs)


def _leads_the_subject(sentence: str, second: Token) -> bool:
    """ "Birch Dental pays" opens with a name, and "Ask Gustav" does not."""
    subject = said.subject if (said := statement(Claim(sentence))) and second.kind == Kind.NAME else ()
    is_all_capitals = len(subject) > 1 and all(token.text[0].isupper() for token in subject)
    return is_all_capitals and subject[0].kind == Kind.WORD and subject[0].text.lower() not in _NOBODY


def _is_name(token: Token, following: Token | None) -> bool:
    """A dictionary word that opens a sentence counts only as the start of a longer name, as in "Birch Dental"."""
    if not token.text[0].isupper() or token.text.lower() in _NOBODY:
        return False
    if token.kind in (Kind.NAME, Kind.IDENTIFIER):
        return True
    uses = parts_of_speech(token.text.lower())
    leads_a_name = following is not None and following.kind == Kind.NAME and following.text[0].isupper()
    return token.kind == Kind.WORD and leads_a_name and "VERB" not in uses and "ADV" not in uses
