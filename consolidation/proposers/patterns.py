"""With an LLM: one rule from several observations, keeping its sources and its exceptions."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from consolidation.models import Proposal
from consolidation.proposers.wording import usable
from memconsole.core.operations import Op, Operation
from memconsole.core.thresholds import PATTERN_COSINE
from memconsole.engine.ask.ranking import Document
from memconsole.engine.llm import ReplySchema, Task
from memconsole.engine.propose.neighbours import Pair
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Memory

FEWEST, MOST = 3, 10


class Rule(ReplySchema):
    rule: str | None
    follows_from: list[str]
    exceptions: list[str]


GENERALISE = Task(
    "Drawing a rule",
    "If several of the observations show one pattern, write it as one `rule` that the agent can use next time, no "
    "stronger than they warrant. List the ids that it `follows_from`, and the ids of any `exceptions` to it. If they "
    "show none, the rule is null.",
    Rule,
    200,
)


def propose(pairs: list[Pair], documents: dict[UUID, Document], llm: Llm, models: Models) -> Iterator[Operation]:
    for cluster in _clusters(pairs, documents, models):
        memories = Memory.objects.in_bulk(cluster)
        named = {f"m{number}": memories[memory_id] for number, memory_id in enumerate(cluster, start=1)}
        reply = llm.ask(GENERALISE, observations={name: memory.text for name, memory in named.items()})
        if not reply or not reply.rule or not (text := usable(reply.rule, named["m1"])):
            continue
        if not named.keys() >= {*reply.follows_from, *reply.exceptions}:
            llm.fault(GENERALISE, "the reply named an id that it was not given", cluster[0])
            continue
        # One that the model overlooked, or that it counted as support, is an exception all the same.
        readings = models.read([(memory.text, text) for memory in named.values()])
        against = {*reply.exceptions, *(name for name, reading in zip(named, readings, strict=True) if reading.denies)}
        sources = [named[name].id for name in named if name in reply.follows_from and name not in against]
        if len(sources) >= FEWEST - 1 and len(sources) > len(against):
            exceptions = [named[name].id for name in named if name in against]
            yield Operation(Op.GENERALISE, sources, [text], exceptions=exceptions, judge=llm.name)


def _clusters(pairs: list[Pair], documents: dict[UUID, Document], models: Models) -> Iterator[list[UUID]]:
    """Episodes that are alike, and have not been generalised before."""
    drawn = Proposal.objects.filter(run__space=models.space, run__dry_run=False, operations__0__op=Op.GENERALISE)
    used = {i for ids in drawn.filter(operations__0__sources=[]).values_list("memory_ids", flat=True) for i in ids}
    near = defaultdict(set)
    for first, second in pairs:
        are_episodes = documents[first].is_episode and documents[second].is_episode
        if are_episodes and documents[first].vector @ documents[second].vector >= PATTERN_COSINE:
            near[first].add(second)
            near[second].add(first)
    for centre in sorted(near, key=lambda memory_id: (-len(near[memory_id]), memory_id)):
        cluster = sorted({centre, *near[centre]} - used)[:MOST]
        if centre not in used and len(cluster) >= FEWEST:
            used.update(cluster)
            yield cluster
