"""Verdicts on the claims that are not spelled alike in both versions.

The comparator alone says whether a claim is kept. It is made for a memory and its replacement, though, and in a whole
file some sentence is always a little like the claim. So this picks the sentences that it sees, and tells which of them,
if any, is what became of a claim that was not kept.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memconsole.checking import edits
from memconsole.checking.nearby import Nearby, record_id, same_place
from memconsole.checking.statements import Statement
from memconsole.claims import lexicon
from memconsole.claims.compare import RECOGNISABLE, Judge, Verdict, compare
from memconsole.claims.guards import content, difference, wording
from memconsole.claims.split import Claim
from memconsole.claims.tokens import EXACT, Kind, Token, tokenize

# Away from its own place, a sentence is a claim's heir only with this many of its words, and this share of them.
HEIR_WORDS = 3
HEIR_SHARE = 0.5
# A sentence that was there all along is no heir, but with this share of the words it still says most of the claim.
REMNANT_SHARE = 0.75
# A claim may have been split. A neighbour of its heir counts if it has this many more of the claim's words.
NEIGHBOUR_WORDS = 2
NEIGHBOURS = 2


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    heirs: tuple[Statement, ...] = ()  # what supports the claim, or is left of it
    dropped: tuple[str, ...] = ()
    replaced: tuple[tuple[str, str], ...] = ()
    why: str = ""


class Index:
    """One version, ready to be searched."""

    def __init__(self, statements: Sequence[Statement], standing: set[Statement]) -> None:
        self.places = {statement.place for statement in statements}
        self._fresh = Nearby([statement for statement in statements if statement not in standing])
        self._standing = Nearby([statement for statement in statements if statement in standing])

    def candidates(self, statement: Statement) -> tuple[list[Statement], list[Statement]]:
        """The nearest sentences that only this version has, and the nearest that both have."""
        return self._fresh.to(statement), self._standing.to(statement)


def decide(asked: Sequence[Statement], own: Index, other: Index, judge: Judge) -> list[Outcome]:
    found = [other.candidates(statement) for statement in asked]
    fresh = [
        # "Port: 80" under Staging did not become "Port: 81" under Production.
        [one for one in near if not statement.subject or same_place(statement, one) or one.place not in own.places]
        for statement, (near, _) in zip(asked, found, strict=True)
    ]
    # A sentence that was there before must also be about the same thing. One that is new may have a new heading.
    outcomes = _kept(
        [(Claim(one.claim.text, "", one.claim.is_code), near) for one, near in zip(asked, fresh, strict=True)], judge
    )
    left = [index for index, outcome in enumerate(outcomes) if not outcome]
    cases = [(replace(asked[index].claim, context=asked[index].subject), found[index][1]) for index in left]
    for index, outcome in zip(left, _kept(cases, judge), strict=True):
        outcomes[index] = outcome
    return [
        outcome or _damage(statement, near, standing)
        for statement, outcome, near, (_, standing) in zip(asked, outcomes, fresh, found, strict=True)
    ]


def _kept(cases: Sequence[tuple[Claim, list[Statement]]], judge: Judge) -> list[Outcome | None]:
    groups = [_by_passage(candidates) for _, candidates in cases]
    texts = [[tuple(one.claim for one in group) for group in passages] for passages in groups]
    supports = compare([(claim, offered) for (claim, _), offered in zip(cases, texts, strict=True)], judge)
    outcomes: list[Outcome | None] = []
    for support, passages in zip(supports, groups, strict=True):
        heirs = (one for position in support.where for one in passages[position] if one.claim.text in support.sentence)
        outcomes.append(Outcome(Verdict.KEPT, tuple(heirs)) if support.kept else None)
    return outcomes


def _by_passage(candidates: list[Statement]) -> list[list[Statement]]:
    groups = defaultdict(list)
    for one in candidates:
        groups[id(one.passage)].append(one)
    return [sorted(group, key=_position) for group in groups.values()]


def _position(one: Statement) -> tuple[int, int]:
    return one.line, one.passage.text.find(one.claim.text[:30])


def _damage(old: Statement, fresh: list[Statement], standing: list[Statement]) -> Outcome:
    heir = next((one for one in fresh if _is_heir(one, old)), None)
    if not heir:
        return _remnant(old, standing)
    heirs = _with_neighbours(heir, fresh, old)
    now = Claim(" ".join(one.claim.text for one in heirs), heir.claim.context)
    dropped = lacking(old.claim.text, now)
    if replaced := edits.replacements(old.claim.text, heir.claim.text):
        replaced = [pair for pair in replaced if set(pair[0].split()) & set(dropped) or len(heirs) == 1]
    if replaced:
        return Outcome(Verdict.CHANGED, (heir,), dropped, tuple(replaced))
    if old.claim.is_code:
        only_shorter = set(heir.spelling.split("\n")) < set(old.spelling.split("\n"))
        return Outcome(Verdict.WEAKENED if only_shorter and dropped else Verdict.CHANGED, (heir,), dropped)
    if edits.is_reversed(old.claim.text, heir.claim.text):
        return Outcome(Verdict.CHANGED, (heir,), dropped, why="One denies what the other says.")
    if not dropped:
        return Outcome(Verdict.CHANGED, heirs, why="It has the same words, but may not say the same.")
    return Outcome(Verdict.WEAKENED if _share(now, old) >= RECOGNISABLE else Verdict.CHANGED, heirs, dropped)


def _shared(sentence: Claim, old: Statement) -> set[str]:
    return wording(sentence.text).shared(content(old.claim.text))


def _share(sentence: Claim, old: Statement) -> float:
    return len(_shared(sentence, old)) / max(len({token.key for token in content(old.claim.text)}), 1)


def _is_heir(one: Statement, old: Statement) -> bool:
    shared, share = len(_shared(one.claim, old)), _share(one.claim, old)
    if one.claim.is_code != old.claim.is_code and share < REMNANT_SHARE:
        return False
    if shared >= HEIR_WORDS and share >= HEIR_SHARE:
        return True
    if record_id(old) and same_place(old, one) and len(one.note.text) == len(one.claim.text):
        return True  # the record says one thing, and it is no longer this
    is_near = same_place(old, one) or old.place == one.place
    is_trimmed = shared >= 2 and _share(old.claim, one) >= REMNANT_SHARE  # it has little that the old one had not
    is_edited = edits.replaces(one.claim.text, old.claim.text) or edits.is_reversed(old.claim.text, one.claim.text)
    return (is_near and (is_edited or is_trimmed or (shared >= 2 and share >= HEIR_SHARE))) or (
        is_trimmed and shared >= HEIR_WORDS
    )


def _with_neighbours(heir: Statement, fresh: list[Statement], old: Statement) -> tuple[Statement, ...]:
    heirs, covered = [heir], _shared(heir.claim, old)
    for one in fresh:
        more = _shared(one.claim, old) - covered
        if one.heading == heir.heading and len(more) >= NEIGHBOUR_WORDS and len(heirs) <= NEIGHBOURS:
            if one.passage is heir.passage or _share(old.claim, one) >= HEIR_SHARE:
                heirs.append(one)
                covered |= more
    return tuple(sorted(heirs, key=_position))


def _remnant(old: Statement, standing: list[Statement]) -> Outcome:
    for one in standing:
        if one.spelling == old.spelling and old.subject and not same_place(old, one):
            where = f"under “{one.labels[-1]}”" if one.labels else "with no heading"
            return Outcome(Verdict.LOST, why=f"The same words remain only {where}.")
        is_close = len(_shared(one.claim, old)) >= HEIR_WORDS and _share(one.claim, old) >= REMNANT_SHARE
        if is_close and (not old.subject or same_place(old, one)) and (dropped := lacking(old.claim.text, one.claim)):
            found = difference(Claim(old.claim.text), one.claim)
            if not found.altered and not edits.replacements(old.claim.text, one.claim.text):
                return Outcome(Verdict.WEAKENED, (one,), dropped)
    return Outcome(Verdict.LOST)


def absent(text: str, other: Claim) -> list[Token]:
    """The text's telling words that the other sentence does not have, even in its headings."""
    theirs, telling = wording(str(other)), set(content(text))
    return [
        token
        for token in tokenize(text)
        if (token in telling and not theirs.has(token))
        or (
            token.kind == Kind.QUALIFIER
            and token.key in wording(text).qualifiers - wording(other.text).qualifiers
            and not lexicon.QUALIFIER_STAND_INS.get(token.key, set()) & wording(other.text).qualifiers
        )
    ]


def lacking(text: str, other: Claim) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.text for token in absent(text, other)))


def invented(new: Statement, outcome: Outcome, other: Index) -> tuple[str, ...] | None:
    """What a new claim says that the old version did not, or None if the old version has all that matters of it.

    A summary draws on more sentences than the comparator reads together, so its words are looked for in their notes.
    """
    if outcome.verdict == Verdict.KEPT:
        return None
    near = [one for group in other.candidates(new) for one in group if len(_shared(one.claim, new)) >= 2]
    around = Claim(" ".join(dict.fromkeys(one.passage.text for one in near)))
    unknown = absent(new.claim.text, around)
    words = tuple(dict.fromkeys(token.text for token in unknown))
    if outcome.verdict == Verdict.CHANGED and (outcome.replaced or outcome.dropped):
        return outcome.dropped
    if any(token.kind in EXACT for token in unknown) or len(unknown) > len(content(new.claim.text)) / 3:
        return words
    return None if near else words
