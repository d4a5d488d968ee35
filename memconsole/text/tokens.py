"""A sentence as tokens, each with a key under which other spellings of it compare equal."""

import gc
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, lru_cache

import lemminflect
import snowballstemmer
from text_to_num import alpha2digit

from memconsole.core.thresholds import MOSTLY_ENGLISH
from memconsole.text import calendar, lexicon, quantities

UNSPACED = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"  # Chinese, Japanese, Korean and Thai
_W = rf"[^\W{UNSPACED}]"
CODE_SPAN = r"`{2,3}[^`].*?`{2,3}|`[^`]+`"  # with doubled backticks it may hold single ones
_PHRASES = "|".join(map(re.escape, lexicon.QUALIFIER_PHRASES))
_TOKEN = re.compile(
    rf"""
      (?P<code>{CODE_SPAN})
    | (?P<phrase>(?i:(?<!\bis\s)(?<!\bare\s)(?<!\bbe\s)\b(?:{_PHRASES})\b))
    | (?P<unspaced>[{UNSPACED}]+)
    | (?P<time>{calendar.TIME_OF_DAY})
    | (?P<number>(?:(?<![\w)%])[-−])?(?<![\w.])\d+(?:,\d{{3}})*(?:\.\d+)?(?![./:,_-]?\d))
      (?:(?P<suffix>[A-Za-z]{{1,4}})\b|(?!{_W}))
    | (?P<word>(?<![\w-])(?:--?|(?<!\.)\.|[~$@#]|\.{{0,2}}/)(?=[A-Za-z]){_W}+(?:(?:[-./:@=\\]+|['’]){_W}+)*
              |{_W}+(?:(?:[-./:@=\\?&]+|['’]){_W}+)*(?:\(\)|\+\+|\#)?)
    | (?P<symbol>[%$€£¥{lexicon.MARKS}]|~~|\[[ xX]\](?!\()|[<>≤≥≠]=?|!=)
    | (?P<stop>[,;:()—–→]|(?<=\s)-(?=\s)|[.!?](?=\s|$))
    """,
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"[\d_./:@=\\()+#$~?&]|^-|[a-z][A-Z]")
_CONTRACTION = re.compile(r"(.+)['’](s|ll|re|ve|d|m)")
_HYPHENATED = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)+")
_QUALIFIER = {word: kind for kind, words in lexicon.QUALIFIERS.items() for word in words}


class Kind(StrEnum):
    NUMBER = "number"
    UNIT = "unit"
    NAME = "name"  # capitalised, or unknown to the dictionary
    IDENTIFIER = "identifier"
    MARK = "mark"
    WORD = "word"
    QUALIFIER = "qualifier"
    FUNCTION = "function"
    STOP = "stop"


# The kinds that name or count something.
EXACT = frozenset({Kind.NUMBER, Kind.UNIT, Kind.NAME, Kind.IDENTIFIER, Kind.MARK})
CONTENT = EXACT | {Kind.WORD}


@dataclass(frozen=True)
class Token:
    text: str
    key: str
    kind: Kind
    start: int
    end: int
    possessive: bool = False


@lru_cache(maxsize=100_000)
def parts_of_speech(word: str) -> dict[str, tuple[str, ...]]:
    """The dictionary's lemmas for a lower-case word, by part of speech. Empty for a word that it does not know."""
    _load_dictionary()
    return dict(lemminflect.getAllLemmas(word))


@cache
def _load_dictionary() -> None:
    """Loads it for good, and hides it from the collector, which would spend 0.1 s on it in each full pass."""
    lemminflect.getAllLemmas("be")
    gc.freeze()


def lemma(word: str) -> str:
    found = parts_of_speech(word)
    return (found.get("VERB") or found.get("NOUN") or (word,))[0]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer object keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(lemma(word)))


@lru_cache(maxsize=50_000)
def tokenize(sentence: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(sentence):
        text, span = match[0], match.span()
        if match["code"]:
            tokens.append(Token(text, " ".join(text.strip("` ").split()), Kind.IDENTIFIER, *span))
        elif match["phrase"]:
            tokens.append(Token(text, lexicon.QUALIFIER_PHRASES[text.lower()], Kind.QUALIFIER, *span))
        elif match["unspaced"]:
            tokens.append(Token(text, text, Kind.NAME, *span))
        elif match["time"]:
            tokens.append(Token(text, "{}:{:02}".format(*quantities.time_of_day(text)), Kind.NUMBER, *span))
        elif match["number"]:
            tokens += _number(match)
        elif match["word"]:
            opens = not tokens or tokens[-1].text in ".!?:—" or tokens[-1].kind == Kind.MARK
            tokens += _word(text, match.start(), opens)
        elif match["symbol"]:
            kind = Kind.UNIT if text in lexicon.UNITS else Kind.MARK
            tokens.append(Token(text, lexicon.UNITS.get(text, text.lower()), kind, *span))
        else:
            tokens.append(Token(text, text, Kind.STOP, *span))
    return tuple(tokens)


def _number(match: re.Match[str]) -> list[Token]:
    # Decimals stay as written, because 3.1 and 3.10 are different versions.
    value, suffix = match["number"].replace(",", "").replace("−", "-").removesuffix(".00"), match["suffix"]
    if not suffix or suffix in ("st", "nd", "rd", "th"):
        return [Token(match[0], re.sub(r"^0(?=\d$)", "", value), Kind.NUMBER, *match.span())]
    if suffix in lexicon.MAGNITUDE_LETTERS:
        return [Token(match[0], match[0].lower(), Kind.NUMBER, *match.span())]
    if suffix.lower() in lexicon.UNITS:
        unit = Token(suffix, lexicon.UNITS[suffix.lower()], Kind.UNIT, *match.span("suffix"))
        return [Token(match["number"], value, Kind.NUMBER, *match.span("number")), unit]
    return [Token(match[0], match[0], Kind.IDENTIFIER, *match.span())]


def _word(text: str, start: int, opens_sentence: bool) -> list[Token]:
    end, lower = start + len(text), text.lower().replace("’", "'")
    if lower.endswith("n't") or lower == "cannot":
        verb = "can" if lower.startswith("can") else lower[:-3]
        readings = _key_and_kind(verb, True), ("negation", Kind.QUALIFIER)
        return [Token(text, key, kind, start, end) for key, kind in readings]
    if contraction := _CONTRACTION.fullmatch(text):
        *head, last = _word(contraction[1], start, opens_sentence)
        return [*head, replace(last, possessive=contraction[2] == "s" and last.kind in CONTENT)]
    if lower in ("e.g", "i.e"):
        return [Token(text, lower, Kind.FUNCTION, start, end)]
    if _IDENTIFIER.search(text):
        return [Token(text, text, Kind.IDENTIFIER, start, end)]
    tokens = []
    for part in text.split("-") if _HYPHENATED.fullmatch(text) else [text]:
        tokens.append(Token(part, *_key_and_kind(part, opens_sentence), start, start + len(part)))
        start, opens_sentence = start + len(part) + 1, False
    return tokens


@lru_cache(maxsize=100_000)
def _key_and_kind(text: str, opens_sentence: bool) -> tuple[str, Kind]:
    lower = text.lower()
    capitalised = text[:1].isupper() and not opens_sentence and text != "I"
    shouted = text.isupper() and len(text) > 1
    qualifier = _QUALIFIER.get(lower) or _QUALIFIER.get(lemma(lower))
    if lower in lexicon.UNITS:
        return lexicon.UNITS[lower], Kind.UNIT
    if (figure := alpha2digit(lower, "en", threshold=0)) != lower and lower != "first":
        return figure.rstrip("stndrh"), Kind.NUMBER
    if qualifier and (shouted or not capitalised):
        return qualifier, Kind.QUALIFIER
    if lower in lexicon.FUNCTION_WORDS and not capitalised:
        return lower, Kind.FUNCTION
    if not parts_of_speech(lower):
        return lower, Kind.NAME
    return stem(lower), Kind.NAME if capitalised or shouted else Kind.WORD


def is_english(text: str) -> bool:
    """Whether English grammar can be applied to it."""
    return unknown_share(text) <= MOSTLY_ENGLISH


def unknown_share(text: str) -> float:
    """The share of its words that the English dictionary lacks. Names and identifiers say nothing either way."""
    if re.search(f"[{UNSPACED}]", text):
        return 1.0
    words = [token for token in tokenize(text) if token.text.isalpha() and not token.text[0].isupper()]
    return sum(token.kind == Kind.NAME for token in words) / max(len(words), 1)
