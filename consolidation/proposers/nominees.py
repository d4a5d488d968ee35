"""Pairs worth a closer look. Similarity only nominates; it never decides."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from memconsole.claims.contradiction import Grade, conflict
from memconsole.claims.keywords import keywords
from memconsole.claims.split import Claim, facts, split
from memconsole.claims.tokens import Kind, tokenize
from memconsole.core.ranking import Document, Query
from memconsole.core.snapshot import Snapshot
from memconsole.store.cache import Models
from memconsole.store.entities import Aliases
from memconsole.store.models import Memory

NOMINEES = 12  # for each claim of a new memory

# Of those, the judge reads each claim beside this many of the closest sentences, if their cosine reaches the floor.
# That found 23 of the 24 updates in the tuning stories. Its twins do not count, or they would crowd out the rest.
CLOSEST, FLOOR, TWIN = 2, 0.27, 0.85
FLOOR_WITHOUT_NAMES = 0.14  # the least alike of the repeats and updates that were tried had 0.15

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


def nominate(snapshot: Snapshot, new: Iterable[Document], models: Models) -> list[Pair]:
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
            asked.append((document, Query(terms, vector, NOMINEES + 1, scope=document.scope, exact_scope=True)))
    pairs = (
        (document.id, hit.document.id)
        for (document, _), hits in zip(asked, snapshot.search([query for _, query in asked]), strict=True)
        for hit in hits
    )
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]))


def closest(pairs: list[Pair], new: set[UUID], memories: dict[UUID, Memory], models: Models) -> list[Likeness]:
    """For each claim of the `new` memories, the sentences of its neighbours that are worth the judge's time."""
    unified, neighbours = Aliases(models.space).unified, defaultdict(list)
    for first, second in pairs:
        neighbours[first].append(second)
        neighbours[second].append(first)
    claims = {memory_id: facts(memories[memory_id].text) for memory_id in neighbours}
    texts = list(dict.fromkeys(unified(claim.text) for found in claims.values() for claim in found))
    embedded = dict(zip(texts, models.embed(texts), strict=True))
    vectors = {claim: embedded[unified(claim.text)] for found in claims.values() for claim in found}

    chosen: dict[tuple[object, ...], Likeness] = {}
    for memory in (memories[memory_id] for memory_id in sorted(new & neighbours.keys())):
        for claim in claims[memory.id]:
            others = [(memories[i], other) for i in neighbours[memory.id] for other in claims[i]]
            scored = [(float(vectors[claim] @ vectors[other]), owner, other) for owner, other in others]
            scored = sorted((row for row in scored if row[0] >= FLOOR), key=lambda row: -row[0])[:NOMINEES]
            places = CLOSEST
            for cosine, owner, other in scored:
                one = _in_order((memory, claim), (owner, other), cosine)
                if places > 0 or conflict(one.old, one.new) > Grade.NONE:
                    chosen[one.older.id, one.newer.id, one.old, one.new] = one
                places -= cosine < TWIN
    return _on_one_point(list(chosen.values()), models)


def _on_one_point(alike: list[Likeness], models: Models) -> list[Likeness]:
    """Two sentences that name the same things are alike for that alone. What they say of them must be alike too."""
    rests = [_without_shared_names(one.old, one.new) for one in alike]
    texts = list(dict.fromkeys(text for rest in rests for text in rest))
    vectors = dict(zip(texts, models.embed(texts), strict=True))
    cosines = [vectors[rest[0]] @ vectors[rest[1]] if rest else 1 for rest in rests]
    return [one for one, cosine in zip(alike, cosines, strict=True) if cosine >= FLOOR_WITHOUT_NAMES]


def _without_shared_names(old: Claim, new: Claim) -> tuple[str, ...]:
    """Empty if they share none, or grammar sees another value in them."""
    tokens = [tokenize(claim.text) for claim in (old, new)]
    names = {token.key for side in tokens for token in side if token.kind == Kind.NAME and token.text[0].isupper()}
    shared = names.intersection(*({token.key for token in side} for side in tokens))
    rests = tuple(" ".join(token.text for token in side if token.key not in shared) for side in tokens)
    return rests if shared and all(rests) and conflict(old, new) == Grade.NONE else ()


def _in_order(first: tuple[Memory, Claim], second: tuple[Memory, Claim], cosine: float) -> Likeness:
    (older, old), (newer, new) = sorted((first, second), key=lambda side: (side[0].last_observed_at, side[0].id))
    return Likeness(older, newer, old, new, cosine)
