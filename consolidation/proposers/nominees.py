"""Pairs worth a closer look. Similarity only nominates; it never decides."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from uuid import UUID

from memconsole.engine.ask.ranking import Document, Query
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.propose import neighbours
from memconsole.store.cache import Models
from memconsole.store.entities import Aliases
from memconsole.store.models import Memory
from memconsole.text.keywords import keywords
from memconsole.text.split import Claim, facts, split
from memconsole.text.statements import are_of_two_people

Pair = tuple[UUID, UUID]


@dataclass(frozen=True)
class Likeness:
    """A claim of an older memory and one of a newer, which may repeat or outdate it."""

    older: Memory
    newer: Memory
    old: Claim
    new: Claim
    cosine: float

    @property
    def ids(self) -> frozenset[UUID]:
        return frozenset((self.older.id, self.newer.id))


def nominate(searcher: Searcher, new: Iterable[Document], models: Models) -> list[Pair]:
    """Each new memory with its neighbours in its scope, so the work grows with the new and not with the store.

    They are found as recall finds them: by meaning, by shared words, and by the other names of an entity. A changed
    value moves a short sentence a long way, and meaning alone would miss it.
    """
    aliases, asked = Aliases(models.space), list[tuple[Document, Query]]()
    for document in new:
        claims = [str(claim) for claim in split(document.text)]
        texts = [document.text, *(claims if len(claims) > 1 else ())]
        for text, vector in zip(texts, [document.vector, *models.embed(texts[1:])], strict=True):
            terms = keywords(" ".join([text, *aliases.others(text)]))
            asked.append(
                (document, Query(terms, vector, neighbours.NOMINEES + 1, scope=document.scope, exact_scope=True))
            )
    results = searcher.search([query for _, query in asked])
    pairs = [(document.id, hit.document.id) for (document, _), hits in zip(asked, results, strict=True) for hit in hits]
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]))


def closest(pairs: list[Pair], new: set[UUID], memories: dict[UUID, Memory], models: Models) -> list[Likeness]:
    """For each claim of the `new` memories, the sentences of its neighbours that are worth the judge's time."""
    unified, near = Aliases(models.space).unified, defaultdict(list)
    for first, second in pairs:
        near[first].append(second)
        near[second].append(first)
    claims = {memory_id: facts(memories[memory_id].text) for memory_id in near}
    texts = list(dict.fromkeys(unified(claim.text) for found in claims.values() for claim in found))
    embedded = dict(zip(texts, models.embed(texts), strict=True))
    vectors = {claim: embedded[unified(claim.text)] for found in claims.values() for claim in found}

    chosen: dict[tuple[object, ...], Likeness] = {}
    for memory in (memories[memory_id] for memory_id in sorted(new & near.keys())):
        others = [(memories[memory_id], other) for memory_id in near[memory.id] for other in claims[memory_id]]
        for claim in claims[memory.id]:
            sides = [side for side in others if not are_of_two_people(claim, side[1])]
            offered = [_in_order((memory, claim), side, float(vectors[claim] @ vectors[side[1]])) for side in sides]
            for position in neighbours.closest([(o.old, o.new) for o in offered], [o.cosine for o in offered]):
                one = offered[position]
                if neighbours.is_worth_reading(one.cosine, (len(claims[one.older.id]), len(claims[one.newer.id]))):
                    chosen[one.older.id, one.newer.id, one.old, one.new] = one
    alike = list(chosen.values())
    return list(compress(alike, neighbours.on_one_point([(one.old, one.new) for one in alike], models)))


def _in_order(first: tuple[Memory, Claim], second: tuple[Memory, Claim], cosine: float) -> Likeness:
    (older, old), (newer, new) = sorted((first, second), key=lambda side: (side[0].last_observed_at, side[0].id))
    return Likeness(older, newer, old, new, cosine)
