"""Conflicts. The certain ones are settled by the space's policy, and the others are put to a person."""

from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from consolidation.proposers.nominees import Pair
from consolidation.proposers.verdicts import Opinions
from memconsole.claims import updates
from memconsole.claims.contradiction import Grade, clashes
from memconsole.claims.split import Claim
from memconsole.claims.statements import statement
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Authority, ConflictPolicy, MemoryType, Reason
from memconsole.store.cache import Models
from memconsole.store.entities import Aliases
from memconsole.store.models import Dispute, Memory

# The judge must find a contradiction too. It knows what wording cannot, such as that Lisbon is in Portugal.
CONTRADICTS = 0.9
MAY_CONTRADICT = 0.5
# Undated notes that arrive together are in the order of their file, which says nothing about which is newer.
TOGETHER = timedelta(seconds=1)
PLACE, NOT_PLACES = "a city, region or country", ("a company or organisation", "software or a product")


@dataclass
class Clash:
    older: Memory
    newer: Memory
    grade: Grade
    how: str
    claims: list[tuple[Claim, Claim]]  # the older's, and the newer's
    score: float  # the judge's
    confirmed_by: str = ""

    @property
    def dispute(self) -> Dispute:
        return Dispute(space_id=self.older.space_id, older=self.older, newer=self.newer, how=self.how)


@dataclass
class Conflicts:
    operations: list[Operation] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)
    if_refused: dict[UUID, Dispute] = field(default_factory=dict)  # by the memory that an operation would replace


def find(pairs: list[Pair], memories: dict[UUID, Memory], models: Models) -> list[Clash]:
    aliases, found = Aliases(models.space), []
    for pair in pairs:
        older, newer = sorted((memories[i] for i in pair), key=lambda memory: (memory.last_observed_at, memory.id))
        if not (older.key and newer.key):  # or else the writer has said whether they are about the same thing
            found += [(older, newer, *clash) for clash in clashes(older.text, newer.text, aliases.unified)]
    texts = [(aliases.unified(old.text), aliases.unified(new.text)) for _, _, old, new, _ in found]
    scores = models.contradiction(texts)
    unsure = [position for position, score in enumerate(scores) if score < CONTRADICTS]
    for position, score in zip(unsure, models.contradiction([texts[i][::-1] for i in unsure]), strict=True):
        scores[position] = max(scores[position], score)
    by_pair: dict[Pair, Clash] = {}
    for (older, newer, old, new, conflict), score in zip(found, scores, strict=True):
        if conflict.is_announced or score >= (MAY_CONTRADICT if conflict.grade > Grade.RIVAL else CONTRADICTS):
            grade = max(conflict.grade, Grade.LIKELY) if score >= CONTRADICTS else Grade.LIKELY
            if not all(_is_a_place(name, models) for name in conflict.places):
                grade = Grade.LIKELY
            clash = by_pair.setdefault((older.id, newer.id), Clash(older, newer, grade, conflict.how, [], score))
            clash.grade, clash.claims = min(clash.grade, grade), [*clash.claims, (old, new)]
    return sorted(by_pair.values(), key=lambda clash: (clash.newer.last_observed_at, clash.newer.id))


def _is_a_place(name: str, models: Models) -> bool:
    vector, place, *others = models.embed([name, PLACE, *NOT_PLACES])
    return all(vector @ place > vector @ other for other in others)


def confirm(found: list[Clash], opinions: Opinions) -> None:
    """A likely conflict can be settled if the judge and an LLM both agree with the wording."""
    for clash in found:
        is_open = clash.grade == Grade.LIKELY and clash.score >= CONTRADICTS
        if is_open and all(opinions.says("replaces", str(old), str(new)) for old, new in clash.claims):
            clash.confirmed_by = opinions.llm.name


def settle(found: list[Clash], policy: str, *, already_asked: set[UUID]) -> Conflicts:
    """A memory gives way to the first that replaced it, so that each value of a chain gets its own window."""
    result, leaving, staying = Conflicts(), set[UUID](), set[UUID]()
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
    if policy == ConflictPolicy.ASK or newer.inferred or (clash.grade < Grade.CERTAIN and not clash.confirmed_by):
        return None
    if policy != ConflictPolicy.RECENCY and getattr(older, policy) != getattr(newer, policy):
        return max(older, newer, key=lambda memory: getattr(memory, policy))
    announces = any((said := statement(new)) and said.announces for _, new in clash.claims)
    gap = newer.last_observed_at - older.last_observed_at
    is_unordered = not gap or (older.revision == newer.revision and gap < TOGETHER)
    # What a reviewer settled, or what is held as lasting, does not give way to hearsay.
    is_hearsay = newer.type == MemoryType.EPISODE and newer.authority < Authority.USER and older.durable
    is_vouched = older.authority == Authority.REVIEWER and newer.authority < Authority.USER
    return None if (is_unordered and not announces) or is_hearsay or is_vouched else newer
