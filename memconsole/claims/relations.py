"""The word lists behind conflicts: which things have one value at a time, and how a change is announced."""

import re

from memconsole.claims.lexicon import words
from memconsole.claims.tokens import stem


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


# A subject has exactly one of each, so a second value replaces the first.
ONE_ATTRIBUTE = _stems(
    "address name surname title birthday birthdate age height weight salary timezone zone capital population "
    "limit cap quota threshold budget price cost fee rate balance total count size capacity headcount timeout "
    "version deadline date expiry owner manager boss supervisor ceo cto cfo officer president chair chairperson "
    "commander captain assignee landlord spouse wife husband employer headquarters status stage tier level priority "
    "policy period retention interval window length duration target goal quorum"
)
# People have several of these, so the word before "address" matters.
SEVERAL_ADDRESSES = _stems("email mail ip web")
# Any attribute becomes single with one of these in front.
UNIQUE = _stems("default main primary current preferred favourite favorite sole official chief head home usual")
# One of these may be one of many: "Ana's friend is Bo" leaves room for Cy.
ONE_OF_MANY = _stems(
    "friend colleague coworker neighbour neighbor child son daughter sister brother sibling cousin aunt uncle "
    "grandchild parent pet dog cat hobby interest allergy skill customer client member user teammate competitor "
    "supplier investor example reason option step task issue problem result answer error idea lesson fix note"
)
# Their values are ordinary words, and still exclude one another.
STATES = _stems("status stage state level tier priority colour color role title position job mode theme plan")

# Verbs, with the word that must follow, whose subject has one value at a time.
ONE_VALUE = frozenset(
    (stem(verb), after)
    for phrase in (
        "live in, base in, locate in, locate at, headquarter in, own by, pin to, pin at, set to, cap at, limit to, "
        "price at, cost -, weigh -, expire on, expire in, expire at, renew on, renew in, report to, marry to, "
        "open at, close at, start at, start on, end at, end on, schedule for, due on, due in, due by"
    ).split(", ")
    for verb, after in [phrase.split()]
)
# Usually one value, and sometimes more: a service can run on Postgres and on Kubernetes.
OFTEN_ONE_VALUE = _stems(
    "assign run host listen work employ manage maintain lead head handle write deploy store hold pay bill name call bear die "
    "drive study stay sit park meet ship"
)
MANY_VALUES = _stems(
    "like love enjoy hate dislike visit know want need speak read watch eat drink use take raise own have support "
    "include contain accept offer attend play learn try collect mention ask follow buy sell serve allow value admire"
)

# Endings, and the states that they end: "quit the choir" ends "attends the choir", and not "likes the choir".
ENDINGS = _stems("quit stop cancel leave sell drop end resign abandon close retire")
ONGOING = _stems("take attend use have own work go subscribe play study drive rent smoke belong do")
# Events after which an earlier state may no longer hold.
TURNING_POINTS = ENDINGS | _stems(
    "graduate sign finish complete launch promote replace switch migrate move relocate join upgrade downgrade rename "
    "transfer reassign postpone reschedule deprecate remove resolve fix divorce marry recover become change lose win"
)

# These announce that what follows replaces something, and are no part of it.
ANNOUNCEMENTS = re.compile(
    r"^(?:correction|updated?|edit|actually|change of plans?)\b[:,!]? ?|^(?:as of|since|starting|effective) [^,]{1,30}, "
    r"|,? ?\b(?:from now on|going forward|these days|any ?more|now|again|instead(?! of))\b,?|(?<=['’]s) new\b|\bspel(?:led|t) ",
    re.I,
)
_HAS_BEEN = r"(?:(?:has|have|was|were|been|got|just|recently|officially) )*"
_FROM = r"(?: from (?P<former>[^,;]{1,40}?))?"
# Each change, said as the state that it leads to.
CHANGES = (
    (
        re.compile(
            rf"\b{_HAS_BEEN}(?:raised|lowered|increased|decreased|reduced|cut|bumped|extended|shortened|changed|updated"
            rf"|rescheduled|postponed|pushed(?: back)?|brought forward|corrected|went (?:up|down)){_FROM} to\b"
        ),
        "is",
    ),
    (re.compile(rf"\b{_HAS_BEEN}(?:moved|relocated)(?: back)?{_FROM} to\b"), "moves to"),
)
# The newer sentence names the value that it replaces.
FORMER_VALUE = re.compile(
    r"\b(?:(?:switched|migrated|moved|changed|upgraded|downgraded|went)(?: over| away)? from (?P<a>[^,;]{1,40}?) to\b"
    r"|instead of (?P<b>[^,;.]{1,40})|replaced (?P<c>[^,;]{1,40}?) (?:with|by)\b|took over from (?P<d>[^,;.]{1,40}))"
)
