"""The retention policy: what is promoted, what expires, which episodes degrade and what the size budget archives."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import chain, groupby
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from memconsole.core import limits
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Authority, MemoryType, Priority, Reason, State, Tier
from memconsole.engine.ask.ranking import Document
from memconsole.engine.propose import finished
from memconsole.store import clock, strength
from memconsole.store.models import Evidence, Memory, Space
from memconsole.text import chatter
from memconsole.text.condense import condense

# The uses that earn each tier. They count double for what a user said, as against a document or the agent.
USES_FOR = {Tier.DURABLE: 6, Tier.CANDIDATE: 3, Tier.EPISODIC: 1}
SUMMARY_SENTENCES, GIST_SENTENCES = 3, 1
# What the admission policy puts on trial.
RULES = (MemoryType.RULE, MemoryType.PROCEDURE)
MATTERS = Q(priority=Priority.HIGH) | Q(authority=Authority.REVIEWER) | ~Q(protection="")


def propose(space: Space, *, untouchable: set[UUID], leaving: int = 0) -> list[Operation]:
    """`leaving` is how many memories the rest of the run removes, which counts towards the size budget."""
    operations: dict[UUID, Operation] = {}
    dated, working = _current(space).filter(expires_at__lte=clock.now()), _current(space).filter(tier=Tier.WORKING)
    idle = working.filter(used_at__lte=clock.now() - timedelta(hours=space.working_hours), protection="")
    for operation in chain(_expiring(dated), _promotions(space), _expiring(idle), _degradations(space)):
        if operation.ids[0] not in untouchable:
            operations.setdefault(operation.ids[0], operation)
    leaving += sum(operation.op == Op.FORGET and not operation.texts for operation in operations.values())
    if space.size_budget and (surplus := space.size - leaving - space.size_budget) > 0:
        staying = {i for i, operation in operations.items() if operation.op == Op.PROMOTE or not operation.texts}
        least_used = _expendable(space).order_by("priority", F("recalls") + F("restatements"), "tier", "used_at", "id")
        for memory_id in least_used.exclude(pk__in=untouchable | staying).values_list("id", flat=True)[:surplus]:
            operations[memory_id] = Operation(Op.FORGET, [memory_id], policy=Reason.ARCHIVE)
    return list(operations.values())


def offered(space: Space, documents: Iterable[Document]) -> Iterator[Operation]:
    """What is plainly finished or expired, as one decision."""
    today = clock.now().date()
    over = [document.id for document in documents if finished.is_over(document.text, today)]
    unprotected = _current(space).filter(pk__in=over, protection="").values_list("id", flat=True)
    if len(ids := list(unprotected[: limits.MEMORIES_PER_OPERATION])) >= finished.FEWEST:
        yield Operation(Op.FORGET, ids, policy=Reason.ARCHIVE, waits="It archives what is finished or expired.")


def bundled(operations: list[Operation], allowance: int) -> list[Operation]:
    """What is past the cap on forgetting waits for a person, who should get a few questions and not thousands."""
    forgetting = [operation for operation in operations if operation.op == Op.FORGET]
    removals = sorted((o for o in forgetting[allowance:] if not o.texts), key=lambda operation: operation.reason)
    bundles, size = [], limits.MEMORIES_PER_OPERATION
    for policy, group in groupby(removals, key=lambda operation: operation.reason):
        ids = [operation.ids[0] for operation in group]
        bundles += [Operation(Op.FORGET, ids[i : i + size], policy=policy) for i in range(0, len(ids), size)]
    # A shortening past the cap is left for the next run.
    return [*(operation for operation in operations if operation.op != Op.FORGET), *forgetting[:allowance], *bundles]


def _current(space: Space) -> QuerySet[Any]:
    return space.memories.filter(state=State.CURRENT).alias(used_at=strength.used_at()).order_by("id")


def _expiring(memories: QuerySet[Any]) -> Iterator[Operation]:
    return (Operation(Op.FORGET, [i], policy=Reason.EXPIRE) for i in memories.values_list("id", flat=True))


def _promotions(space: Space) -> Iterator[Operation]:
    used = Q(recalls__gt=0) | Q(restatements__gt=0)
    for memory in _current(space).filter(MATTERS | used, tier__lt=Tier.DURABLE):
        if (earned := min(_earned(memory), highest_tier(space, memory))) > memory.tier:
            yield Operation(Op.PROMOTE, [memory.id], tier=earned)


def highest_tier(space: Space, memory: Memory) -> Tier:
    """That a run may give it. A safety rule must get its probes even if the model obeys it unasked, so it is exempt."""
    return Tier.CANDIDATE if space.admission and memory.type in RULES and not _matters(memory) else Tier.DURABLE


def _matters(memory: Memory) -> bool:
    return bool(memory.protection) or memory.priority == Priority.HIGH or memory.authority == Authority.REVIEWER


def _earned(memory: Memory) -> Tier:
    if _matters(memory):
        return Tier.DURABLE
    uses = 0 if chatter.is_chatter(memory.text) else memory.life.uses * (2 if memory.authority >= Authority.USER else 1)
    return next((tier for tier, needed in USES_FOR.items() if uses >= needed), Tier.WORKING)


def _expendable(space: Space) -> QuerySet[Any]:
    """Unprotected, and with no raw source that is still in its grace period."""
    recent = clock.now() - timedelta(days=space.source_grace_days)
    in_grace = Evidence.objects.filter(memory=OuterRef("pk"), source__created_at__gt=recent).exclude(source__quote="")
    return _current(space).filter(~Exists(in_grace), protection="")


def _degradations(space: Space) -> Iterator[Operation]:
    """The furthest stage comes first, and takes precedence."""
    episodes = _expendable(space).filter(tier=Tier.EPISODIC)
    stages = ((space.tombstone_days, 0), (space.gist_days, GIST_SENTENCES), (space.summary_days, SUMMARY_SENTENCES))
    for days, sentences in stages:
        idle = episodes.filter(used_at__lte=clock.now() - timedelta(days=days)) if days else episodes.none()
        for memory_id, text in idle.values_list("id", "text"):
            texts = [condense(text, sentences)] if sentences else []
            if texts != [text]:
                yield Operation(Op.FORGET, [memory_id], texts, policy=Reason.DEGRADE)
