"""The names in a text. Only spellings of one name are taken as the same: Daniel is not Danielle, nor Ana "Ana Roy"."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from memconsole.text import lexicon, verbs
from memconsole.text.split import split
from memconsole.text.tokens import UNSPACED, Kind, Token, parts_of_speech, tokenize

LONGEST_NAME_CHARS = 80
NAMES_PER_TEXT = 50
_TITLES = re.compile(r"^(?:mr|mrs|ms|dr|prof)\.? |,? (?:inc|ltd|llc|gmbh|corp|plc)\.?$")
# An identifier that stands for a thing, such as a ticket, a file or a product, and not a snippet of code.
_THING = re.compile(r"[A-Za-z][\w./-]*\w")
_EDGE = rf"(?-i:[^\W_{UNSPACED}])"  # ignoring case would make these ranges slow to compile
_STARTS, _ENDS = re.compile(f"(?<!{_EDGE})"), re.compile(f"(?!{_EDGE})")
_ARTICLES = lexicon.words("a an the")
_BEFORE_A_NOUN = lexicon.DETERMINERS | lexicon.PREPOSITIONS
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
        elif _is_grammar(sentence, tokens, position):
            continue
        elif _is_name(token, following) or (not position and following and _leads_the_subject(sentence, following)):
            last = runs[-1][-1] if runs else None
            if last and not last.possessive and sentence[last.end : token.start] in (" ", "-", " of ", " & ", ". "):
                runs[-1].append(token)
            else:
                runs.append([token])
    named = (run for run in runs if not _is_emphasis(run, tokens) and not _is_a_label(run, sentence))
    yield from (sentence[run[0].start : run[-1].end] for run in named)


def _is_a_label(run: Sequence[Token], sentence: str) -> bool:
    """Ordinary words have their capitals from being a title, if all the words up to a colon or the end do."""
    label = sentence.partition(":")[0]
    words = [word for word in re.findall(r"\w+", label) if word not in lexicon.FUNCTION_WORDS]
    is_a_title = len(words) > 1 and not label.endswith((".", "?", "!")) and all(word[0].isupper() for word in words)
    return is_a_title and run[-1].end <= len(label) and all(parts_of_speech(token.text.lower()) for token in run)


def _is_grammar(sentence: str, tokens: Sequence[Token], position: int) -> bool:
    """A function word has its capitals from stress ("this AND that") or from opening a quotation, and is no name.

    It is one only where no function word could stand: "the US" after an article, and "ask Will" within a clause.
    """
    token = tokens[position]
    if token.text.lower() not in lexicon.FUNCTION_WORDS:
        return False
    before = tokens[position - 1] if position else None
    if not before or before.kind == Kind.STOP or sentence[before.end : token.start] != " ":
        return True
    return token.text.isupper() and before.text.lower() not in _ARTICLES


def _is_emphasis(run: Sequence[Token], tokens: Sequence[Token]) -> bool:
    """Ordinary words in capitals are a shout or a label, unless one stands alone as a noun: "billing runs on SAP"."""
    words = [token.text.lower() for token in run]
    if not all(token.text.isupper() and parts_of_speech(word) for token, word in zip(run, words, strict=True)):
        return False
    if words[0] in lexicon.FUNCTION_WORDS:  # which `_is_grammar` has let through
        return False
    uses, position = parts_of_speech(words[0]), tokens.index(run[0])
    if run[1:] or "NOUN" not in uses or "ADJ" in uses or "ADV" in uses:
        return True
    before = tokens[position - 1].text.lower() if position else ""
    after = tokens[position + 1].text.lower() if tokens[position + 1 :] else ""
    is_object = before in _BEFORE_A_NOUN or set(parts_of_speech(before)) == {"VERB"} or verbs.is_third_person(before)
    is_subject = after in lexicon.FINITE_AUXILIARIES or verbs.is_third_person(after)
    return not ((is_object and before not in lexicon.AUXILIARIES) or is_subject)


def _leads_the_subject(sentence: str, second: Token) -> bool:
    """ "Birch Dental pays" opens with a name, and "Ask Gustav" does not."""
    subject = verbs.subject(sentence) if second.kind == Kind.NAME else []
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
