"""What code checks, because it is exact and the judge is measured to miss it: identifiers, quantities and names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from memconsole.core.thresholds import HYPHENATED_LOOKALIKE, LOOKALIKE, RARE_LOOKALIKE
from memconsole.text.quantities import Quantity, quantities, with_dates_in_words
from memconsole.text.tokens import Kind, Token, parts_of_speech, stem, tokenize
from memconsole.text.words import absent, spells, wording

# A code this short, such as Q3 or k8s, is often written out in words, which only the judge can tell.
SHORT_CODE = 3

_CODE = re.compile(
    r"""  ^`  | ^--?[A-Za-z] | ^[.~$@\#/] | [_@\\] | :// | \(\)    # marked as code, a flag, or a variable
        | ^(?![\d/]+$).*/.*/ | \w\.[A-Za-z]\w | \d\.\d+\.\d         # a path, a file, a host or a version
        | ^[a-z]{2,}[A-Z] | ^[A-Za-z]+\d | ^[A-Z]{2,}-\d          # camelCase, QX7L2M, PROJ-12
        | ^\d+[A-Za-z]+\d+[A-Za-z]+\d                             # a hash
    """,
    re.VERBOSE,
)
WIKI_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
_STARTS_AN_ITEM = re.compile(r"(?:^|[,;:.] |\()$")
_WORDS_WITH_SLASHES = re.compile(r"[\w-]+(?:/[\w-]+)+")
_BOXES = ("[ ]", "[x]")
_HYPHENATED = re.compile(r"\b[a-z]+(?:-[a-z]+)+\b")


@dataclass(frozen=True)
class Gap:
    """Something exact that a claim has and its premise lacks."""

    wanted: str
    instead: str = ""  # what the premise has in its place
    is_certain: bool = True  # or else the premise may say it in a way that code cannot read

    def place_in(self, claim: str) -> tuple[int, int] | None:
        """None for a part of a date, which is compared in words."""
        found = re.search(rf"(?<!\w){re.escape(self.wanted)}(?!\w)", claim)
        return found.span() if found else None


def gaps(claim: str, premise: str, closest: str, *, with_names: bool = True) -> list[Gap]:
    """`closest` is the premise's sentence that is most like the claim. Only there can something stand in its place."""
    claim, premise, closest = map(with_dates_in_words, (claim, premise, closest))
    found = [*_identifiers(claim, premise, closest), *_quantities(claim, premise, closest)]
    return list(dict.fromkeys([*found, *(_names(claim, premise, closest) if with_names else ())]))


def respelled(premise: str, claim: str) -> str:
    """The premise with its quantities written as the claim writes them. The judge cannot convert units."""
    ours, edge = _quantities_of(claim), len(premise)
    for theirs in sorted(_quantities_of(premise), key=lambda quantity: -quantity.start):
        alike = [one for one in ours if one.number and one.dimension == theirs.dimension and one.equals(theirs)]
        end = theirs.start + len(theirs.text)
        if alike and theirs.dimension and theirs.number and end <= edge:
            premise, edge = premise[: theirs.start] + alike[0].text + premise[end:], theirs.start
    return premise


def identifiers(text: str) -> list[Token]:
    found = (token for token in tokenize(text) if token.kind == Kind.IDENTIFIER and _CODE.search(token.text))
    # A slash that follows something is an "or" or a "per", and starts no path.
    return [token for token in found if not (token.text[0] == "/" and text[: token.start].endswith(tuple("`)]%”")))]


def _identifiers(claim: str, premise: str, closest: str) -> Iterator[Gap]:
    known = wording(premise)
    for token in identifiers(claim):
        key, is_marked = token.key.strip("\"'").removesuffix("()").rstrip("/") or token.key, token.text[0] == "`"
        if spells(known.text, key) or (not is_marked and spells(known.text.lower(), key.lower())):
            continue
        if any(key in other.key.split("/") for other in identifiers(premise) if other.text[0] != "`"):  # "a.md/b.md"
            continue
        is_a_list = _WORDS_WITH_SLASHES.fullmatch(token.text)  # "map/filter/reduce"
        if _is_shortened(key, premise) or (is_a_list and not absent(key.replace("/", " "), premise.replace("/", " "))):
            continue
        if is_marked or len(key) > SHORT_CODE:
            yield Gap(token.text)
        else:
            rivals = [other.text for other in identifiers(closest) if len(other.text) == len(key)]
            yield from (Gap(token.text, rival) for rival in rivals[:1] if rival not in claim)
    yield from (Gap(link[0]) for link in WIKI_LINK.finditer(claim) if not spells(known.text, link[1]))
    ticks = (token for token in tokenize(claim) if token.kind == Kind.MARK and token.text[0] not in "<>≤≥≠!")
    has_boxes = any(token.key in _BOXES for token in tokenize(closest))  # or else the list has become prose
    gone = (tick for tick in ticks if not known.has(tick) and (has_boxes or tick.key not in _BOXES))
    yield from (Gap(tick.text, is_certain=False) for tick in gone)


def _is_shortened(key: str, premise: str) -> bool:
    """One text has `Order.Items` or `src/api/main.go`, and the other its last part. The judge says if that will do."""
    for other in (token.key.removesuffix("()").rstrip("/") for token in identifiers(premise)):
        short, long = sorted((key, other), key=len)
        if " " not in long and long.endswith(short) and long.removesuffix(short)[-1:] in (".", "/", ":"):
            return True
    return False


def _quantities_of(text: str) -> tuple[Quantity, ...]:
    """Returns the quantities that stand outside the text's identifiers."""
    for token in identifiers(text):
        text = text[: token.start] + " " * len(token.text) + text[token.end :]
    return quantities(text)


def _quantities(claim: str, premise: str, closest: str) -> Iterator[Gap]:
    ours = _quantities_of(claim)
    spare = [theirs for theirs in _quantities_of(closest) if not any(map(theirs.equals, quantities(claim)))]
    for wanted in ours:
        if any(map(wanted.equals, quantities(premise))):
            continue
        rivals = [other for other in spare if other.dimension == wanted.dimension and _is_like(wanted, other)]
        if rivals or (wanted.is_figure and not _is_an_ordinal(wanted, claim)):
            yield Gap(wanted.text, rivals[0].text if rivals else "", is_certain=bool(rivals) and wanted.is_figure)


def _is_an_ordinal(quantity: Quantity, text: str) -> bool:
    """Whether it only numbers an item, as in "(2)" and "Step 2:". A list does that with no figure in its sentences."""
    before, after = text[: quantity.start], text[quantity.start + len(quantity.text) :]
    is_a_label = len(before.split()) <= 1 and after.startswith(":")
    is_bracketed = after.startswith(")") and _STARTS_AN_ITEM.search(before) is not None
    return quantity.text.isdigit() and len(quantity.text) <= 2 and (is_a_label or is_bracketed)


def _is_like(wanted: Quantity, other: Quantity) -> bool:
    """A period's rival is a period, and a bare number in words has none: "the blue one" counts nothing."""
    is_bare_word = any(not one.is_figure and not one.dimension for one in (wanted, other))
    return bool(wanted.number) == bool(other.number) and not is_bare_word


def _names(claim: str, premise: str, closest: str) -> Iterator[Gap]:
    ours, theirs = (re.findall(r"\w+", text) for text in (claim, closest))
    if [word.removesuffix("s") for word in ours] == [word.removesuffix("s") for word in theirs]:
        # Nothing but a plural differs, so the word may be a name: a table called users.
        yield from (Gap(one, other, is_certain=False) for one, other in zip(ours, theirs, strict=True) if one != other)
    spare = [name for key, name in _named(closest).items() if key not in _named(claim)]
    for key, name in _named(claim).items():
        if key in wording(premise).keys or key in _named(premise) or spells(premise.replace("/", " "), name):
            continue
        likeness = {other: SequenceMatcher(None, name.lower(), other.lower()).ratio() for other in spare}
        other = max(spare, key=likeness.__getitem__, default="")
        is_common_noun = name.islower() or other.islower() or name[:2].isupper()
        has_its_root = stem(name.lower()).rstrip("s") == stem(other.lower()).rstrip("s")
        if not other or (is_common_noun and has_its_root):
            continue
        if likeness[other] >= (HYPHENATED_LOOKALIKE if "-" in name else LOOKALIKE):
            # Without a capital it may be no name, but "tokenise" for "tokenize".
            yield Gap(name, other, is_certain=not is_common_noun)
        elif likeness[other] >= RARE_LOOKALIKE and _are_rare_and_whole(name.lower(), other.lower()):
            yield Gap(name, other, is_certain=False)


def _are_rare_and_whole(one: str, other: str) -> bool:
    """No dictionary has either, and neither is an abbreviation."""
    one, other = one.removesuffix("s"), other.removesuffix("s")
    is_short_form = one.startswith(other) or other.startswith(one) or min(len(one), len(other)) <= SHORT_CODE
    return not (is_short_form or "-" in one + other or parts_of_speech(one) or parts_of_speech(other))


def _named(text: str) -> dict[str, str]:
    """Names and hyphenated words, by a key that their other forms share."""
    named = [
        token for token in tokenize(text) if token.kind == Kind.NAME or re.search("^[A-Z].*[a-z][A-Z]", token.text)
    ]
    compounds = (compound.rpartition("-") for compound in _HYPHENATED.findall(text))
    return {token.key.lower(): token.text for token in named} | {
        f"{head}-{stem(last)}": f"{head}-{last}" for head, _, last in compounds
    }
