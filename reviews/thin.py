"""Assessing how well memories are evidenced."""

import re

from django.db.models import QuerySet

from memconsole.core.thresholds import LOW_CONFIDENCE, MIN_QUOTED
from memconsole.core.vocabulary import Authority, MemoryType, State, Tier
from memconsole.engine.comparing.compare import Verdict, compare
from memconsole.store import spaces
from memconsole.store.cache import Models
from memconsole.store.models import Memory, Source, Space
from memconsole.text.split import Claim, split
from memconsole.text.words import overlap
from reviews.models import Assessed, ThinMark

REASONS = {
    "no source": "it has no source",
    "unsupported": "its source does not support it",
    "one episode": "it is a rule drawn from one episode",
    "few sources": "it was inferred from fewer than three sources",
    "echo": "its only sources are the agent itself",
    "low confidence": "its writer had low confidence in it",
}
SOURCES_FOR_A_RULE = 3
# So that a large import cannot flood the queue: this many of each changeset, and this many in all.
QUEUED_PER_CHANGESET = 5
QUEUED_AT_MOST = 50


def queued(space: Space) -> QuerySet[ThinMark]:
    return ThinMark.objects.filter(memory__space=space, memory__state=State.CURRENT, queued=True)


def assess(space: Space) -> None:
    """Looks at the memories that have entered or gained a source since last time."""
    progress = Assessed.objects.get_or_create(space=space)[0]
    models = Models(space)
    durable = Memory.objects.filter(state=State.CURRENT, tier=Tier.DURABLE).prefetch_related("sources")
    for changeset in space.changesets.filter(revision__gt=progress.revision).order_by("revision"):
        touched = durable.filter(pk__in=changeset.entries.values("memory"))
        memories = sorted(touched, key=lambda m: (not m.protection, -m.priority, m.confidence, m.id))
        found = dict(zip(memories, _reasons(memories, models), strict=True))
        with spaces.locked(space):
            # One that has changed since is assessed with that later changeset.
            changed = touched.filter(entries__changeset__revision__gt=changeset.revision)
            later = set(changed.values_list("pk", flat=True))
            _mark(space, {memory: reasons for memory, reasons in found.items() if memory.id not in later})
            Assessed.objects.filter(space=space, revision__lt=changeset.revision).update(revision=changeset.revision)


def _reasons(memories: list[Memory], models: Models) -> list[list[str]]:
    quotes = {memory: [_by_name(source) for source in memory.sources.all() if source.quote] for memory in memories}
    # The heading came with the note, and no quote need repeat it.
    cases = [
        (m, Claim(claim.text, is_code=claim.is_code))
        for m in memories
        if quotes[m] and all(source.quote != m.body for source in m.sources.all())
        for claim in split(m.text)
    ]
    supports = compare([(claim, quotes[memory]) for memory, claim in cases], models)
    unstated, unsupported = set(), set()
    for (memory, claim), support in zip(cases, supports, strict=True):
        quoted = overlap(claim.text, " ".join(quotes[memory]))
        if not support.kept or quoted < 1:
            unstated.add(memory)
        if not support.kept and (support.verdict == Verdict.CHANGED or quoted < MIN_QUOTED):
            unsupported.add(memory)
    found = []
    for memory in memories:
        authorities = [source.authority for source in memory.sources.all()]
        from_one_episode = memory.type == MemoryType.RULE and len(authorities) == 1 and memory in unstated
        applies = {
            "no source": not authorities,
            "unsupported": memory in unsupported and not from_one_episode and not memory.inferred,
            "one episode": from_one_episode,
            "few sources": memory.inferred and not from_one_episode and 0 < len(authorities) < SOURCES_FOR_A_RULE,
            "echo": set(authorities) == {Authority.AGENT},
            "low confidence": memory.confidence < LOW_CONFIDENCE,
        }
        found.append([] if Authority.REVIEWER in authorities else [reason for reason in REASONS if applies[reason]])
    return found


def _by_name(source: Source) -> str:
    """Its quote, with the speaker's name beside each "I" and "my", since a memory says "Ana" for those."""
    if not source.author:
        return source.quote
    return re.sub(r"\b(?:I|[Mm]y)\b(?!['’])", lambda word: f"{word[0]} ({source.author})", source.quote)


def _mark(space: Space, found: dict[Memory, list[str]]) -> None:
    ThinMark.objects.filter(memory__in=[memory for memory, reasons in found.items() if not reasons]).delete()
    known = set(ThinMark.objects.filter(memory__in=list(found)).values_list("pk", flat=True))
    room = min(QUEUED_PER_CHANGESET, QUEUED_AT_MOST - queued(space).count())
    marks = []
    for memory, reasons in found.items():
        if reasons:
            marks.append(ThinMark(memory=memory, reasons=reasons, queued=room > 0))
            room -= memory.id not in known
    ThinMark.objects.bulk_create(marks, update_conflicts=True, unique_fields=["memory"], update_fields=["reasons"])
