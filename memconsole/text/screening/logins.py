"""Passwords in prose: a word that is made like one, where a sentence about signing in would have one."""

import re

from memconsole.text import lexicon
from memconsole.text.tokens import parts_of_speech

_SIGNING_IN = re.compile(
    r"\b(?:(?:log|sign)(?:s|g?ed|g?ing)?[ -]?(?:in|on)(?:s|to)?|cred(?:ential)?s|user ?names?"
    r"|pass(?:word|phrase|code)s?|pwd?|authenticat\w+|accounts?)\b",
    re.I,
)
_WORD = re.compile(r"""[^\s/:"'`“”()]{6,64}(?<![.,;])""")
# Both cases, a digit, and a sign that no name or address has inside it. It is a password in any sentence.
_UNMISTAKABLE = re.compile(
    r"(?<!\S)(?=\S{0,40}[a-z])(?=\S{0,40}[A-Z])(?=\S{0,40}\d)[A-Za-z\d]{3,20}[!$%^&][A-Za-z\d]{3,20}(?=[.,;]?(?:\s|$))"
)
# The second of a pair, as in "sam / ...", or what a word for it names.
_AFTER_A_NAME = re.compile(r"""(?:^|[\s("'`])[\w.@+-]+["'`]?(?: ?/ ?|:)["'`]?$""")
_AFTER_ITS_WORD = re.compile(r"""\b(?:pass(?:word|phrase|code)?|pwd?)(?:,| to| of| for .{1,40} is)? ["'`“(]?$""", re.I)
_BEFORE_ITS_WORD = re.compile(r"""["'`”]? (?:as|for|is) (?:\w+ ){1,2}pass(?:word|phrase|code)""", re.I)
_NO_PASSWORD = re.compile(r"[$<{\[].*|[\w.+-]+@[\w-]+\.[\w.]+|.*\.[a-z]{2,4}|[A-Z]+-\d+|v?[\d.]+\w?")
# "The wifi password is sunflower": all that is left of the clause.
_TOLD = re.compile(
    r"(?:(?i:\bpass(?:word|phrase|code))|\bPIN(?: code| number)?|(?i:\bpin (?:code|number)))"
    r"(?: (?:for|to|of|on|at)(?: [\w'’.@-]{1,40}){1,5}?)?"
    r"(?: is(?: now| still)?:?|(?: (?:was|is|has been))? (?:re)?(?:set|changed) to) "
    r"""(?P<quote>["'`“])?(?P<secret>(?![$<{\[*])[^\s"'`“”]{1,64}?(?: [^\s"'`“”]{1,20}?){0,5}?)"""
    r"""(?(quote)["'`”]|(?=[.,;!]?(?:\s*$|\s+(?:and|but|so|if|in case|for|now)\b)|[.,;!]\s))""",
    re.M,
)
# How far apart the sign and the password may stand, and how much is read before the password.
REACH = 120
PHRASE_WORDS = 3  # a passphrase of this many may well open with an adjective


def spans(text: str) -> list[tuple[int, int]]:
    found = {word.span() for word in _UNMISTAKABLE.finditer(text)}
    found |= {told.span("secret") for told in _TOLD.finditer(text) if _is_told(told)}
    if _SIGNING_IN.search(text):
        found |= {word.span() for word in _WORD.finditer(text) if _is_made_like_one(word[0]) and _stands_as_one(word)}
    return sorted(found)


def _is_told(told: re.Match[str]) -> bool:
    """Whether it is the password, and not something said of it: "expired", "in the vault", "16 characters"."""
    words = told["secret"].lower().split()
    if told["secret"].isupper() and "_" in told["secret"]:  # a variable
        return False
    if told["quote"]:
        return True
    if set(words) & lexicon.FUNCTION_WORDS or (words[1:] and words[0].isdigit() and not words[-1].isdigit()):
        return False
    return not (_describes(words[-1]) or (len(words) < PHRASE_WORDS and _describes(words[0])))


def _describes(word: str) -> bool:
    last = word.rpartition("-")[2]
    uses = set(parts_of_speech(last))
    return bool(uses & {"ADJ", "ADV"}) or (last.isalpha() and last.endswith(("ed", "ing"))) or uses == {"VERB"}


def _is_made_like_one(word: str) -> bool:
    has_letters_and_digits = re.search(r"[A-Za-z]", word) and re.search(r"\d", word)
    is_mixed = re.search(r"[a-z]", word) and re.search(r"[A-Z]", word) and _has_an_odd_sign(word)
    return bool(has_letters_and_digits or is_mixed) and not _NO_PASSWORD.fullmatch(word)


def _has_an_odd_sign(word: str) -> bool:
    return re.search(r"\w[!@#$%^&*]+\w|\d[!@#$%^&]", word) is not None


def _stands_as_one(word: re.Match[str]) -> bool:
    before = word.string[max(word.start() - REACH, 0) : word.start()].rpartition("\n")[2]
    after = word.string[word.end() : word.end() + REACH].partition("\n")[0]
    if after.startswith(("/", ":")) or re.search(r"/\S*[/:=?]$|://\S*$", before):  # part of a path or an address
        return False
    if _AFTER_ITS_WORD.search(before) or _BEFORE_ITS_WORD.match(after):
        return True
    if not _SIGNING_IN.search(f"{before} {after}"):
        return False
    # "auth/oauth2-client" is a branch.
    is_a_name = before.endswith("/") and not before.endswith(" /") and re.search("[-_.]", word[0])
    return _has_an_odd_sign(word[0]) or bool(_AFTER_A_NAME.search(before) and not is_a_name)
