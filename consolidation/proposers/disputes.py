"""Contradictions. Wording cannot safely tell "changed" from "also", so a person is asked and nothing is superseded."""

from uuid import UUID

from consolidation.proposers.nominees import nominate
from consolidation.proposers.settled import Settled
from memconsole.claims.contradiction import contradiction
from memconsole.core.ranking import Document
from memconsole.store.models import Dispute, Space

# A changed value moves a short sentence a long way.
NOMINATED_COSINE = 0.5


def find(space: Space, documents: dict[UUID, Document], new: set[UUID], settled: Settled) -> list[Dispute]:
    """At most one for each memory, with the newest that contradicts it."""
    known = {frozenset(pair) for pair in space.disputes.values_list("older", "newer")}
    asked = set(space.disputes.filter(Dispute.OPEN).values_list("older", flat=True))
    pairs = [
        sorted((documents[first], documents[second]), key=lambda document: (document.last_observed_at, document.id))
        for first, second in nominate(documents.values(), new, NOMINATED_COSINE)
        if frozenset((first, second)) not in known and not settled.keeps_apart(first, second)
    ]
    found = {}
    for older, newer in sorted(pairs, key=lambda pair: pair[1].last_observed_at):
        if older.id not in asked and (how := contradiction(older.text, newer.text)):
            found[older.id] = Dispute(space=space, older_id=older.id, newer_id=newer.id, how=how)
    keys = dict(
        space.memories.filter(pk__in=[i for d in found.values() for i in (d.older_id, d.newer_id)]).values_list(
            "id", "key"
        )
    )
    # Where both have a key, the writer has said whether they are about the same thing.
    return [dispute for dispute in found.values() if not (keys[dispute.older_id] and keys[dispute.newer_id])]
