"""Which pairs of claims are worth reading. Similarity only nominates; it never decides."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memconsole.core.thresholds import (
    CLOSEST,
    FLOOR_BETWEEN_LONG_CLAIMS,
    FLOOR_BETWEEN_LONG_NOTES,
    LONG_CLAIM_WORDS,
    LONG_NOTE_CLAIMS,
    NEIGHBOUR_FLOOR,
    TWIN_COSINE,
)
from memconsole.core.vocabulary import Authority, MemoryType, Tier
from memconsole.engine.ask.ranking import Document, Hit, Query
from memconsole.engine.judge import Judge
from memconsole.text.aliases import Aliases
from memconsole.text.keywords import keywords
from memconsole.text.persons import are_of_two_people
from memconsole.text.split import Claim, split
from memconsole.text.words import content

NOMINEES = 12  # notes, for each claim

Pair = tuple[UUID, UUID]


@dataclass(frozen=True, eq=False)
class NoteView:
    """A memory or a passage of a file, as a clean-up sees it."""

    id: UUID
    text: str
    claims: Sequence[Claim]
    observed_at: datetime
    last_observed_at: datetime
    revision: int = 0  # notes with the same one arrived together
    key: str = ""
    protection: str = ""
    type: str = MemoryType.FACT
    tier: int = Tier.DURABLE
    authority: int = Authority.DOCUMENT
    confidence: float = 1.0
    inferred: bool = False


@dataclass(frozen=True)
class Likeness:
    """A claim of an older note and one of a newer, which may repeat or outdate it."""

    older: NoteView
    newer: NoteView
    old: Claim
    new: Claim
    cosine: float

    @property
    def ids(self) -> frozenset[UUID]:
        return frozenset((self.older.id, self.newer.id))


def nominate(
    new: Iterable[Document], search: Callable[[Sequence[Query]], list[list[Hit]]], aliases: Aliases, judge: Judge
) -> list[Pair]:
    """Each new note with its neighbours in its scope, so the work grows with the new and not with the store.

    They are found as recall finds them: by meaning, by shared words, and by the other names of an entity. A changed
    value moves a short sentence a long way, and meaning alone would miss it.
    """
    asked = []
    for document in new:
        claims = [str(claim) for claim in split(document.text)]
        texts = [document.text, *(claims if len(claims) > 1 else ())]
        for text, vector in zip(texts, [document.vector, *judge.embed(texts[1:])], strict=True):
            terms = keywords(" ".join([text, *aliases.others(text)]))
            asked.append((document.id, Query(terms, vector, NOMINEES + 1, scope=document.scope, exact_scope=True)))
    results = search([query for _, query in asked])
    pairs = [(ours, hit.document.id) for (ours, _), hits in zip(asked, results, strict=True) for hit in hits]
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]))


def closest(
    pairs: Sequence[Pair], new: set[UUID], notes: Mapping[UUID, NoteView], aliases: Aliases, judge: Judge
) -> list[Likeness]:
    """For each claim of the `new` notes, the sentences of its neighbours that are worth reading."""
    near = defaultdict(list)
    for first, second in pairs:
        near[first].append(notes[second])
        near[second].append(notes[first])
    claims = list(dict.fromkeys(claim for note_id in near for claim in notes[note_id].claims))
    vectors = dict(zip(claims, judge.embed([aliases.unified(claim.text) for claim in claims]), strict=True))
    chosen: dict[tuple[object, ...], Likeness] = {}
    for note in (notes[note_id] for note_id in sorted(new & near.keys())):
        others = [(other, claim) for other in near[note.id] for claim in other.claims]
        for claim in note.claims:
            cosines = {side: float(vectors[claim] @ vectors[side[1]]) for side in others}
            sides = (side for side in sorted(cosines, key=lambda side: -cosines[side])[:NOMINEES])
            places = CLOSEST
            for side in (side for side in sides if not are_of_two_people(claim, side[1])):
                if places > 0 and cosines[side] >= _floor((note, claim), side):
                    (older, old), (newer, its) = sorted(((note, claim), side), key=_age)
                    chosen[older.id, newer.id, old, its] = Likeness(older, newer, old, its, cosines[side])
                places -= cosines[side] < TWIN_COSINE
    return list(chosen.values())


def _floor(*sides: tuple[NoteView, Claim]) -> float:
    if all(len(note.claims) >= LONG_NOTE_CLAIMS for note, _ in sides):
        return FLOOR_BETWEEN_LONG_NOTES
    are_long = all(len(content(claim.text)) >= LONG_CLAIM_WORDS for _, claim in sides)
    return FLOOR_BETWEEN_LONG_CLAIMS if are_long else NEIGHBOUR_FLOOR


def _age(side: tuple[NoteView, Claim]) -> tuple[datetime, UUID]:
    return side[0].last_observed_at, side[0].id
