"""Pairs worth a closer look. Similarity only nominates; it never decides."""

from collections.abc import Iterable
from uuid import UUID

from memconsole.claims.keywords import keywords
from memconsole.claims.split import split
from memconsole.core.ranking import Document, Query
from memconsole.core.snapshot import Snapshot
from memconsole.store.cache import Models
from memconsole.store.entities import Aliases

NOMINEES = 12  # for each claim of a new memory

Pair = tuple[UUID, UUID]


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
