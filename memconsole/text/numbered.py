"""Things that are known by a number, such as tickets and orders. To an embedder, all of them are alike."""

import re
from collections.abc import Callable

from memconsole.text import lexicon, verbs
from memconsole.text.tokens import parts_of_speech

# "WEB-12", "INV20417", "#418", or a noun and a number, as in "order 88213".
_NUMBERED = re.compile(
    r"(?<![\w-])(?:(?P<prefix>[A-Z][A-Z\d]{1,9}-(?=\d\d)|[A-Za-z]{2,10}[-_]?(?=\d{3}))|#"
    r"|(?P<noun>[A-Za-z]{2,}) (?:no\. ?|number )?(?=\d{3}))"
    r"(?P<number>\d+)(?!\w|[-.,:/]\d)"
)


def hyphenated(text: str) -> str:
    """ "WEB412" as "WEB-412", which is how a tracker writes what people type."""
    return re.sub(r"(?<![\w-])([A-Z]{2,10}(?=\d\d)|[a-z]{2,10}(?=\d{3}))(\d+)\b", r"\1-\2", text)


def others_than_in(query: str) -> Callable[[str], bool] | None:
    """Tells whether a text names a thing of the kind that the query asks about, and none of the query's own."""
    asked = [found for found in _NUMBERED.finditer(query) if _is_asked_about(found)]
    if not asked:
        return None
    kinds = {_kind(found) for found in asked}

    def is_about_another(text: str) -> bool:
        named = list(_NUMBERED.finditer(text))
        if any(_is_named(wanted, text, named) for wanted in asked):
            return False
        return any(_kind(found) in kinds for found in named)

    return is_about_another


def _is_asked_about(found: re.Match[str]) -> bool:
    """Whether the number is a value in question, as in "Is the port 8080?". Another value is then a good answer."""
    words_before = found.string[: found.start()].lower().split()
    is_yes_or_no = bool(words_before) and words_before[0] in lexicon.AUXILIARIES
    if noun := (found["noun"] or "").lower():
        is_a_noun = noun not in lexicon.FUNCTION_WORDS and (found["noun"].isupper() or "NOUN" in parts_of_speech(noun))
        is_last = not found.string[found.end() :].strip("?. ")
        return is_a_noun and noun not in lexicon.UNITS and not (is_yes_or_no and is_last)
    follows_a_verb = len(words_before) > 1 and verbs.is_plain(words_before[-1])
    return not (is_yes_or_no and follows_a_verb)


def _kind(found: re.Match[str]) -> str:
    return (found["noun"] or "").lower()


def _is_named(wanted: re.Match[str], text: str, named: list[re.Match[str]]) -> bool:
    """A number with another prefix is another thing, and one with none may be the same."""
    prefixes = {_prefix(found) for found in named if found["number"] == wanted["number"]}
    if _prefix(wanted) and prefixes:
        return bool(prefixes & {_prefix(wanted), ""})
    return re.search(rf"(?<!\d){wanted['number']}(?!\d)", text) is not None


def _prefix(found: re.Match[str]) -> str:
    return (found["prefix"] or "").rstrip("-_").lower()
