"""Conflicts. The certain ones are settled by the space's policy, and the others are put to a person."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from uuid import UUID

from consolidation.proposers.nominees import Likeness, Pair, closest
from consolidation.proposers.verdicts import Opinions
from memconsole.conversation.dates import without_dates
from memconsole.core import speakers
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Authority, ConflictPolicy, MemoryType, Reason
from memconsole.engine.propose import series
from memconsole.engine.relate import relations, updates
from memconsole.store.cache import Models
from memconsole.store.entities import Aliases
from memconsole.store.models import Dispute, Memory
from memconsole.text.split import Claim, facts
from memconsole.text.statements import without_speaker

# An LLM's word settles a conflict only if the judge finds this much of a contradiction too.
CONTRADICTS = 0.9
# Undated notes that arrive together are in the order of their file, which says nothing about which is newer.
TOGETHER = timedelta(seconds=1)


@dataclass
class Clash:
    older: Memory
    newer: Memory
    found: list[relations.Outdating] = field(default_factory=list)
    claims: list[tuple[Claim, Claim]] = field(default_factory=list)  # the older's, and the newer's
    confirmed_by: str = ""

    @property
    def is_certain(self) -> bool:
        return all(one.is_certain for one in self.found)

    @property
    def dispute(self) -> Dispute:
        return Dispute(space_id=self.older.space_id, older=self.older, newer=self.newer, how=self.found[0].how)


@dataclass
class FoundConflicts:
    operations: list[Operation] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)
    if_refused: dict[UUID, Dispute] = field(default_factory=dict)  # by the memory that an operation would replace


def find(alike: list[Likeness], models: Models) -> list[Clash]:
    unified = Aliases(models.space).unified
    alike = [one for one in alike if _may_clash(one)]

    def as_read(claim: Claim) -> Claim:
        return replace(without_speaker(claim), text=unified(claim.text))

    pairs = [(as_read(one.old), as_read(one.new)) for one in alike]
    clashes: dict[Pair, Clash] = {}
    for one, outdating in zip(alike, relations.outdatings(pairs, models), strict=True):
        if outdating:
            clash = clashes.setdefault((one.older.id, one.newer.id), Clash(one.older, one.newer))
            clash.found.append(outdating)
            clash.claims.append((one.old, one.new))
    return sorted(clashes.values(), key=lambda clash: (clash.newer.last_observed_at, clash.newer.id))


def _may_clash(one: Likeness) -> bool:
    if one.older.key and one.newer.key:  # the writer has said whether they are about the same thing
        return False
    holds_both_sides = one.old in facts(one.newer.text) or one.new in facts(one.older.text)
    is_another_day = without_dates(one.old.text) == without_dates(one.new.text)  # "I am at home today"
    return not holds_both_sides and not is_another_day and not series.is_logged(one.older.text)


def disputed_claims(older: Memory, newer: Memory, models: Models) -> list[tuple[Claim, Claim]]:
    memories = {older.id: older, newer.id: newer}
    found = find(closest([(older.id, newer.id)], set(memories), memories, models), models)
    return [claims for clash in found for claims in clash.claims]


def confirm(found: list[Clash], opinions: Opinions) -> None:
    """An uncertain conflict can be settled if an LLM agrees with the judge."""
    for clash in found:
        is_open = not clash.is_certain and all(one.contradicted >= CONTRADICTS for one in clash.found)
        if is_open and all(opinions.says("replaces", str(old), str(new)) for old, new in clash.claims):
            clash.confirmed_by = opinions.llm.name


def settle(found: list[Clash], policy: str, *, already_asked: set[UUID]) -> FoundConflicts:
    """A memory gives way to the first that replaced it, so that each value of a chain gets its own window."""
    result, leaving, staying = FoundConflicts(), set[UUID](), set[UUID]()
    for clash in found:
        winner = _winner(clash, ConflictPolicy(policy))
        loser = clash.older if winner is clash.newer else clash.newer
        is_chain = winner is clash.newer  # its successor may itself be superseded in the same run
        if not winner or {loser.id, winner.id} & leaving or (loser.id in staying and not is_chain):
            continue
        if operation := giving_way(loser, winner, [pair[loser is clash.newer] for pair in clash.claims]):
            operation.judge = clash.confirmed_by
            result.operations.append(operation)
            result.if_refused[loser.id] = clash.dispute
            leaving.add(loser.id)
            staying.add(winner.id)
    open_ = (clash for clash in found if not {clash.older.id, clash.newer.id} & leaving)
    newest = {clash.older.id: clash for clash in open_ if clash.older.id not in already_asked}
    result.disputes = [clash.dispute for clash in newest.values()]
    return result


def giving_way(loser: Memory, winner: Memory, claims: list[Claim]) -> Operation | None:
    """Keeps the loser's other claims. None if they cannot be parted from these."""
    rest = updates.without(loser.text, claims)
    if rest is None:
        return None
    if winner.last_observed_at >= loser.last_observed_at:
        return Operation(Op.UPDATE, [loser.id], [rest] if rest else [], into=winner.id)
    return Operation(Op.FORGET, [loser.id], [rest] if rest else [], into=winner.id, policy=Reason.OVERRULE)


def _winner(clash: Clash, policy: ConflictPolicy) -> Memory | None:
    older, newer = clash.older, clash.newer
    if policy == ConflictPolicy.ASK or newer.inferred or not (clash.is_certain or clash.confirmed_by):
        return None
    if speakers.of_memory(older.text) != speakers.of_memory(newer.text):  # two people disagree
        return None
    if policy != ConflictPolicy.RECENCY and getattr(older, policy) != getattr(newer, policy):
        return max(older, newer, key=lambda memory: getattr(memory, policy))
    announces = any(one.is_announced for one in clash.found)
    gap = newer.last_observed_at - older.last_observed_at
    is_unordered = not gap or (older.revision == newer.revision and gap < TOGETHER)
    # What a reviewer settled, what a user said or what is held as lasting does not give way to hearsay.
    is_firm = older.durable or older.authority >= Authority.USER
    is_hearsay = newer.type == MemoryType.EPISODE and newer.authority < Authority.USER and is_firm
    is_vouched = older.authority == Authority.REVIEWER and newer.authority < Authority.USER
    return None if (is_unordered and not announces) or is_hearsay or is_vouched else newer
