"""Conflicts. The certain ones are settled by the policy, and the others are put to a person."""

from collections.abc import Mapping

import numpy as np

from memconsole.core import speakers
from memconsole.core.thresholds import CLOSEST
from memconsole.core.vocabulary import Authority, ConflictPolicy, MemoryType, Tier
from memconsole.engine.ask.ranking import TOGETHER
from memconsole.engine.judge import Judge
from memconsole.engine.propose.cuts import Clash, Cleanup, Cut
from memconsole.engine.propose.neighbours import Likeness, NoteView
from memconsole.engine.relate import relations
from memconsole.engine.relate.relations import ClaimPair, Related, Relation
from memconsole.text.dates import without_dates
from memconsole.text.logs import is_logged
from memconsole.text.split import facts


def find(read: Mapping[Likeness, Related]) -> list[Clash]:
    clashes: dict[object, Clash] = {}
    for one, related in read.items():
        if related.relation == Relation.UPDATE and _may_clash(one):
            clashes.setdefault(one.ids, Clash(one.older, one.newer)).found[one.old, one.new] = related
    return sorted(clashes.values(), key=lambda clash: (clash.newer.last_observed_at, clash.newer.id))


def settle(clashes: list[Clash], cleanup: Cleanup) -> None:
    """A note gives way to the first that replaced it, so that each value of a chain gets its own window."""
    for clash in clashes:
        clash.confirmed_by = "" if clash.is_certain else cleanup.second_opinion(clash)
        winner = _winner(clash, cleanup.policy)
        if winner is clash.newer:  # it may itself be superseded in the same run
            cleanup.add(Cut(clash.older, {old: new.text for old, new in clash.found}, winner, clash))
        elif winner and clash.newer.id not in cleanup.staying:
            cleanup.add(Cut(clash.newer, {new: old.text for old, new in clash.found}, winner, clash))
    open_ = (clash for clash in clashes if cleanup.has([clash.older.id, clash.newer.id]))
    cleanup.disputes = list({clash.older.id: clash for clash in open_}.values())  # each with the newest


def between(older: str, newer: str, judge: Judge) -> list[ClaimPair]:
    """The claims on which two notes that are known to disagree do so: those in conflict, or else the likeliest."""
    olds, news = ([one for one in facts(a) if one not in facts(b)] for a, b in ((older, newer), (newer, older)))
    if len(olds) * len(news) <= 1:
        return list(zip(olds, news, strict=False))
    ours, theirs = (np.array(judge.embed([claim.text for claim in side])) for side in (olds, news))
    nearest = np.argsort(-ours @ theirs.T)[:, :CLOSEST]
    pairs = [(old, news[at]) for old, row in zip(olds, nearest, strict=True) for at in row]
    related, odds = relations.relate(pairs, judge), dict(zip(pairs, relations.odds(pairs, judge), strict=True))
    found = [pair for pair, one in zip(pairs, related, strict=True) if one.relation == Relation.UPDATE]
    return found or [max(pairs, key=lambda pair: odds[pair].conflict + odds[pair].beside)]


def _may_clash(one: Likeness) -> bool:
    if one.older.key and one.newer.key:  # the writer has said whether they are about the same thing
        return False
    holds_both_sides = one.old in one.newer.claims or one.new in one.older.claims
    is_another_day = without_dates(one.old.text) == without_dates(one.new.text)  # "I am at home today"
    return not holds_both_sides and not is_another_day and not is_logged(one.older.text)


def _winner(clash: Clash, policy: ConflictPolicy) -> NoteView | None:
    older, newer = clash.older, clash.newer
    if policy == ConflictPolicy.ASK or newer.inferred or not clash.is_certain:
        return None
    if speakers.of_memory(older.text) != speakers.of_memory(newer.text):  # two people disagree
        return None
    if policy != ConflictPolicy.RECENCY and getattr(older, policy) != getattr(newer, policy):
        return max(older, newer, key=lambda note: getattr(note, policy))
    gap = newer.last_observed_at - older.last_observed_at
    is_unordered = not gap or (older.revision == newer.revision and gap < TOGETHER)
    # What a reviewer settled, what a user said or what is held as lasting does not give way to hearsay.
    is_firm = older.tier == Tier.DURABLE or older.authority >= Authority.USER
    is_hearsay = newer.type == MemoryType.EPISODE and newer.authority < Authority.USER and is_firm
    is_vouched = older.authority == Authority.REVIEWER and newer.authority < Authority.USER
    return None if (is_unordered and not clash.is_announced) or is_hearsay or is_vouched else newer
