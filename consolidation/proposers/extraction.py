"""With an LLM: atomic facts from raw events, and rules from how tasks went."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Literal
from uuid import UUID

from pydantic import Field

from consolidation.proposers.wording import usable
from memconsole.core import speakers
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.core.thresholds import SAME_SENTENCE
from memconsole.core.vocabulary import Authority, EventKind, MemoryType, Priority, Tier
from memconsole.engine.llm import ReplySchema, Task
from memconsole.engine.relate import kinds
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Event, Memory
from memconsole.text.persons import reported
from memconsole.text.split import Claim
from memconsole.text.words import overlap

EVENTS_PER_RUN = 500
# A small model's context holds about this much beside the instructions. The end of a task says how it went.
EVENT_CHARS = 6_000
LASTING = 3  # the importance from which a fact is durable
LONGEST_EXPIRY_DAYS = 3_650


class Fact(ReplySchema):
    quote: str
    text: str
    type: Literal["fact", "preference", "rule", "exception", "procedure"]
    importance: Literal[1, 2, 3, 4, 5]
    expires_in_days: int | None


class Facts(ReplySchema):
    facts: list[Fact] = Field(max_length=8)


class Rules(ReplySchema):
    rules: list[str] = Field(max_length=3)


EXTRACT = Task(
    "Extracting facts",
    "List the facts in the event that will be worth knowing later. For each, copy the exact words that state it as "
    "`quote`. Write it as `text`: one short sentence with one fact, that keeps the quote's own words, names and "
    'figures and says the `speaker` for "I". `importance` runs from 1 (trivial) to 5 (harmful to forget). Give '
    "`expires_in_days` only if the fact will stop being true by itself, and else null. Leave out greetings, questions "
    "and general knowledge. The list may be empty.",
    Facts,
    600,
)
REFLECT = Task(
    "Reflecting",
    "The event is a task that the agent carried out, with its outcome. Write rules that the agent can use next time, "
    "on a new task of the same kind: when each applies, and what to do. Do not describe what happened or what went "
    "wrong. One sentence a rule. The list may be empty.",
    Rules,
    250,
)


def propose(llm: Llm, free: set[UUID]) -> tuple[list[Operation], list[UUID]]:
    """Returns the operations, and the events that need not be shown again.

    `free` are the memories that nothing else replaces.
    """
    operations, studied = list[Operation](), []
    for event in llm.space.events.filter(studied=False).select_related("source").order_by("id")[:EVENTS_PER_RUN]:
        episodes = list(event.source.memories.filter(scope=event.scope_id, state="current").order_by("id"))
        if episodes and not free.issuperset(episode.id for episode in episodes):
            continue
        is_task = event.kind == EventKind.TRAJECTORY or event.outcome
        said = Citation(event.source.ref, event.source.quote, event.source.author, Authority(event.source.authority))
        found = list((_rules if is_task else _facts)(llm, event, said, episodes)) if episodes else []
        if episodes and llm.has_stopped:
            break
        operations += found
        studied.append(event.id)
    return operations, studied


def _facts(llm: Llm, event: Event, said: Citation, episodes: list[Memory]) -> Iterator[Operation]:
    who = speakers.of_source(said.author, said.authority)
    reply = llm.ask(EXTRACT, speaker=who, kind=event.kind, event=said.quote[:EVENT_CHARS])
    for position, fact in enumerate(reply.facts if reply else []):
        if not fact.quote.strip() or fact.quote not in said.quote:
            llm.fault(EXTRACT, "a fact quoted words that are not in its event", (event.id, position))
        elif _is_borrowed(fact.quote, event):
            continue
        elif text := usable(_about(who, fact.text, quote=fact.quote), episodes[0]):
            traits: dict[str, object] = {
                "type": MemoryType(fact.type),
                "tier": Tier.DURABLE if fact.importance >= LASTING else Tier.CANDIDATE,
                "priority": {1: Priority.LOW, 5: Priority.HIGH}.get(fact.importance, Priority.NORMAL),
            }
            days = fact.expires_in_days or 0
            if 0 < days <= LONGEST_EXPIRY_DAYS and not any(kinds.protections([text], Models(llm.space))):
                traits["expires_at"] = (episodes[0].last_observed_at + timedelta(days)).isoformat()
            # The span may leave out a "not" or an "if", so the fact must follow from the whole event as well.
            sources = [replace(said, quote=fact.quote), said]
            yield Operation(Op.EXTRACT, [episodes[0].id], [text], sources=sources, traits=traits, judge=llm.name)


def _is_borrowed(quote: str, event: Event) -> bool:
    """Whether the words are a role play's, or their "I" is the assistant or the writer of a pasted text."""
    episodes = event.source.memories.filter(scope=event.scope_id, type=MemoryType.EPISODE)
    closest = max(episodes.values_list("text", flat=True), key=lambda text: overlap(quote, text), default="")
    if overlap(quote, closest) < SAME_SENTENCE:  # no episode says whose words they are
        return Claim(quote).is_first_person
    label = speakers.of_memory(closest)
    return speakers.is_play(label) or (speakers.is_borrowed(label) and Claim(quote).is_first_person)


def _about(who: str, text: str, *, quote: str) -> str:
    """The text with its speaker named, where a model has left "I", or has written "the user" for somebody else."""
    if Claim(quote).is_first_person:
        text = re.sub(speakers.USER, lambda _: who, text, flags=re.I)
    text = reported(text, who)
    return text[:1].upper() + text[1:]


def _rules(llm: Llm, event: Event, said: Citation, episodes: list[Memory]) -> Iterator[Operation]:
    reply = llm.ask(REFLECT, outcome=event.outcome or "unknown", event=said.quote[-EVENT_CHARS:])
    for rule in reply.rules if reply else []:
        if text := usable(rule, episodes[0]):
            yield Operation(Op.GENERALISE, [e.id for e in episodes], [text], sources=[said], judge=llm.name)
