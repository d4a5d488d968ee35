"""Memories and quotes as the engine follows them, and what it finds as the gate reports it."""

from collections.abc import Container, Iterable, Sequence
from uuid import UUID

from memconsole.core import speakers
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.engine.ask.grading import Finding
from memconsole.engine.ask.ranking import Query
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.follow.following import Fate, Following
from memconsole.engine.follow.nearby import Nearby
from memconsole.engine.follow.placed import Placed, placed, supporting
from memconsole.engine.follow.rules import drawn_from
from memconsole.engine.judge import Judge
from memconsole.store.models import Memory
from memconsole.text.keywords import keywords
from memconsole.text.persons import reported
from memconsole.text.split import Claim

# A claim that its replacement does not hold is looked for in this many other memories.
NEIGHBOURS = 10


def claims_of(memories: Iterable[Memory]) -> list[Placed]:
    return [one for memory in memories for one in placed([(memory.id, memory.text)], memory.scope.key)]


def finding(fate: Fate[Placed]) -> Finding:
    return Finding.of(fate.support, (heir.holder for heir in fate.heirs))


def elsewhere(
    claim: Placed, searcher: Searcher, passed_over: Container[UUID], spare: int, judge: Judge
) -> list[Placed]:
    """The sentences of other memories that are nearest to the claim. `spare` is how many may be passed over."""
    (vector,) = judge.embed([str(claim.claim)])
    query = Query(keywords(str(claim.claim)), vector, NEIGHBOURS + spare, scope=claim.scope, exact_scope=True)
    near = [hit.document for hit in searcher.search([query])[0] if hit.document.id not in passed_over][:NEIGHBOURS]
    found = Nearby(placed([(document.id, document.text) for document in near], claim.scope), judge)
    return [*found.to(claim), *found.by_meaning(claim)] if near else []


def holder(claims: Sequence[Claim], memories: list[Memory], judge: Judge) -> UUID | None:
    """The memory in which a probe's claims live on, if they all do."""
    if not memories or not claims:
        return memories[0].id if memories else None
    asked = placed([("probe", "")], memories[0].scope.key, lambda _: claims)
    found = _findings(asked, claims_of(memories), judge)
    return UUID(found[0].memory_ids[0]) if all(one.kept for one in found) else None


def grounding(
    operation: Operation, memories: list[Memory], judge: Judge, *, beside: Sequence[str] = ()
) -> list[Finding]:
    """Whether each new claim follows from the memories, from the quotes that the operation cites, or from `beside`."""
    new = placed(enumerate(operation.texts))
    evidence: list[tuple[object, str]] = [(memory.id, memory.text) for memory in memories]
    evidence += enumerate(filter(None, [*(source.quote for source in operation.sources), *beside]))
    if operation.op == Op.EXTRACT:
        return [_in_every_source(claim, operation.sources, judge) for claim in new]
    if operation.op == Op.GENERALISE:
        supports = (drawn_from(one.claim, [text for _, text in evidence], judge) for one in new)
        return [Finding.of(support, (evidence[at][0] for at in support.where)) for support in supports]
    return _findings(new, supporting(evidence), judge)


def are_said(texts: Sequence[str], by: Sequence[str], judge: Judge) -> dict[Claim, bool]:
    claims = placed(enumerate(texts))
    fates = Following(claims, supporting(enumerate(by)), judge).judge()
    return {one.claim: fates[one].support.kept for one in claims}


def _in_every_source(claim: Placed, sources: list[Citation], judge: Judge) -> Finding:
    """The worst finding among the sources, with "I" read as each one's speaker."""
    quotes = (reported(source.quote, speakers.of_source(source.author, source.authority)) for source in sources)
    return min((_findings([claim], placed([(0, quote)]), judge)[0] for quote in quotes), key=lambda found: found.kept)


def _findings(before: Sequence[Placed], after: Sequence[Placed], judge: Judge) -> list[Finding]:
    fates = Following(before, after, judge).judge()
    return [finding(fates[one]) for one in before]
