"""What kind of thing a claim is, by its English wording, and so how much it weighs. That has no say in a verdict."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum

from memconsole.engine.comparing.compare import Support, Verdict
from memconsole.files.checking.entries import listed_under
from memconsole.files.checking.statements import PlacedClaim
from memconsole.text.tokens import Kind, Token
from memconsole.text.words import content, wording

# A claim that now says something else misleads the agent, which is worse than leaving it ignorant.
CHANGED_WEIGHT = 4.0
OTHER_TOPICS = 0.2
# "Never do X" was written to last. "X must be fixed" is often about one day's work.
ORDER_WEIGHT = 1.5
# A sentence that was trimmed of a word of these kinds looks unharmed, and now claims too much.
LIMITS = frozenset({"exception", "restriction", "negation", "earlier", "hedge"})
UNSURE_SHARE = 0.2
# Every sentence of a lesson is of its kind, and those that tell its story matter less than the one that states it.
INHERITED_SHARE = 0.5


class Topic(StrEnum):
    RULE = "rule"
    EXCEPTION = "exception"
    DECISION = "decision"
    REASON = "reason"
    PRIORITY = "priority"  # its own file pins it, or gives it a high priority
    IDENTIFIER = "identifier"


# These are kinds of entry too, and the summary counts them. Identifiers are in half the lines of a technical memory.
KINDS = (Topic.RULE, Topic.EXCEPTION, Topic.DECISION)
# An agent acts on a rule without being asked, and cannot find it again by looking at its work. It can look up a name.
WEIGHTS = {
    Topic.RULE: 6,
    Topic.PRIORITY: 6,
    Topic.EXCEPTION: 5,
    Topic.DECISION: 4,
    Topic.REASON: 2,
    Topic.IDENTIFIER: 1,
}

_CLAUSE = r"(?:^\W*|[:;—–(]\s*|[,.] | - )"
_LABEL = r"^\W*(?:\w+ ){{0,2}}(?:{})s?(?: \w+)?\W{{0,2}}:"
# "Never copy it" is an order, and "it never fires" is a report, so such words count only where a clause opens.
_ORDER = re.compile(
    rf"{_CLAUSE}(?:always|never|do not|don['’]t|avoid|prefer|make sure|be sure|remember to)\b(?!-)"
    r"(?! (?:\w+[^e]ed|\w+[^s]s)\b)",
    re.I,
)
_NOT_A_TASK = r"(?!-| be (?:fixed|resolved|addressed|corrected|done)\b)"
_WORDING = {
    Topic.RULE: rf"{_ORDER.pattern}|\b(?:must|mustn['’]t|shall|forbidden|prohibited|not allowed|mandatory)\b"
    rf"{_NOT_A_TASK}|\b(?:should|we|you|I) (?:always|never)\b|\bprefers\b|"
    + _LABEL.format("rule|policy|convention|how to apply|lesson|insight|learning|takeaway|important|warning"),
    Topic.EXCEPTION: r"\b(?:except|unless|only (?:if|when|after|with)|apart from|other than)\b|"
    + _LABEL.format("exception|caveat"),
    Topic.DECISION: r"\b(?:decided|agreed|chose|chosen|opted|settled on|approved|rejected|in favou?r of)\b|"
    + _LABEL.format("decision|verdict"),
    Topic.REASON: r"\b(?:because|so that|in order to|due to|otherwise|to (?:avoid|prevent)|is why)\b|"
    + _LABEL.format("why|reason|rationale|cause"),
}
_PATTERNS = {topic: re.compile(pattern, re.I) for topic, pattern in _WORDING.items()}
# By an entry's kind or a note's type.
_OF_KIND = {"lesson": Topic.RULE, "preference": Topic.RULE} | {str(topic): topic for topic in KINDS}
# Code, a path, a flag, an address or a name in a programmer's spelling. "3/4", "and/or" and "e2e" are none.
_LOOKED_UP = re.compile(r"`|^--?\w|\w[_@]\w|[a-z][A-Z]|\(\)|://|[A-Za-z]\.[A-Za-z]{2}|^[.~$/]|/.*/")


def inherited(statement: PlacedClaim) -> set[Topic]:
    """What its entry's kind, its lead-in and its note's type say that it is."""
    kinds = [statement.entry.kind, statement.note.type, *map(listed_under, statement.claim.labels[-2:])]
    return {topic for kind, topic in _OF_KIND.items() if kind in kinds}


def by_weight(found: set[Topic]) -> tuple[Topic, ...]:
    return tuple(sorted(found, key=lambda topic: (-WEIGHTS[topic], topic)))


def stated(statement: PlacedClaim, dropped: Sequence[str] | None, is_gone: Callable[[Token], bool]) -> set[Topic]:
    """Returns the topics that the claim's own words give it.

    `dropped` is None if all of the claim is at stake, or else the words that are.
    """
    claim = statement.claim
    found = {topic for topic, pattern in _PATTERNS.items() if not claim.is_code and pattern.search(claim.text)}
    if statement.is_pinned:
        found.add(Topic.PRIORITY)
    at_stake = (token for token in content(claim.text) if dropped is None or any(token.text in one for one in dropped))
    if any(token.kind == Kind.IDENTIFIER and _LOOKED_UP.search(token.text) and is_gone(token) for token in at_stake):
        found.add(Topic.IDENTIFIER)
    return found


def weight_of(statement: PlacedClaim, outcome: Support, stated: set[Topic]) -> float:
    """The weightiest topic counts in full and the others add a little, all scaled by how much of the claim went."""
    from_above = (INHERITED_SHARE * WEIGHTS[topic] for topic in inherited(statement) - stated)
    weights = sorted([*(WEIGHTS[topic] for topic in stated), *from_above], reverse=True)
    is_order = not statement.claim.is_code and _ORDER.search(statement.claim.text) is not None
    weight = max(weights, default=0) + OTHER_TOPICS * sum(weights[1:]) + ORDER_WEIGHT * is_order
    if outcome.unsure:
        return weight * UNSURE_SHARE
    if outcome.verdict == Verdict.CHANGED:
        return weight + CHANGED_WEIGHT
    if not LIMITS.isdisjoint(wording(" ".join(outcome.missing)).qualifiers):
        return weight
    return weight * (1 - max(outcome.likeness, 0))
