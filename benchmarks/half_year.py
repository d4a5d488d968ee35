"""Half a year of facts that are restated and change, with a run each night."""

import random
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from statistics import mean
from uuid import uuid4

from common import BENCHMARK, space_named
from figures import Figure

from consolidation import runs, submit
from memconsole.core.errors import Conflict
from memconsole.core.notes import Note
from memconsole.core.text import tokens_in
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.recalling.recall import recall
from memconsole.remembering.remember import remember
from memconsole.store import clock
from memconsole.store.models import Space
from reviews import decisions, queues

REVIEWER = Actor(ActorKind.PERSON, "benchmark")
MONTHS, DAYS = 6, 30
RESTATED, CHANGED, ASKED = 5, 1, 5  # each day
PEOPLE = "Ana Bruno Chiara Dmitri Elif Farid Greta Hiro Ines Jonas".split()
SERVICES = "Atlas Borealis Cinder Dynamo Ember Fathom Gantry Helix Indigo Juniper".split()
CITIES = "Porto Ghent Leeds Turin Graz Lyon Malmo Cork Brno Bergen Tartu Osaka".split()
# Its subjects, its values, the question, and the wordings that it comes in.
ATTRIBUTES = (
    (PEOPLE, CITIES, "Where does {} live?", ("{} lives in {}.", "{} currently lives in {}.", "{} resides in {}.")),
    (
        PEOPLE,
        range(100, 999),
        "What is the phone extension of {}?",
        ("{}'s phone extension is {}.", "The phone extension of {} is {}.", "Reminder: {}'s phone extension is {}."),
    ),
    (
        SERVICES,
        range(100, 5_000, 50),
        "What is the rate limit of the {} API?",
        (
            "The rate limit of the {} API is {} requests a minute.",
            "The rate limit of the {} API is {} requests per minute.",
            "The {} API's rate limit is {} requests a minute.",
        ),
    ),
    (
        SERVICES,
        PEOPLE,
        "Who owns the {} service?",
        ("The {} service is owned by {}.", "The owner of the {} service is {}."),
    ),
)


def measure() -> Iterator[Figure]:
    yield from _live_through(is_reviewed=True)
    yield from _live_through(is_reviewed=False)


def _review(space: Space) -> int:
    """Stands in for a person who takes the newer value wherever they are asked. Returns how often they were."""
    decided = 0
    # An update of a value that a person settled is held, since it ends a probe that they approved.
    for queue, verdict in ((queues.CONFLICTS, "keep newer"), (queues.HELD, "approve")):
        for cause in list(queue.causes(space)):
            with suppress(Conflict):  # an earlier decision has settled this one too
                item = queue.item(cause)
                decisions.decide(space, decisions.SeenItem(queue, item.id, item.version), verdict, REVIEWER)
                decided += 1
    return decided


def _live_through(*, is_reviewed: bool) -> Iterator[Figure]:
    draw, space, start = random.Random(0), space_named(f"half-year-{uuid4().hex}"), clock.now()
    facts = [(subject, *rest) for subjects, *rest in ATTRIBUTES for subject in subjects]
    value = [draw.choice(values) for _, values, _, _ in facts]
    sizes, tokens, newest, written, decided = [], [], [], 0, 0
    for day in range(MONTHS * DAYS):
        with clock.simulated(start + timedelta(days=day - MONTHS * DAYS)):
            told = draw.sample(range(len(facts)), RESTATED + CHANGED if day else len(facts))
            for n in told[:CHANGED]:
                value[n] = draw.choice(facts[n][1])
            notes = [Note(draw.choice(facts[n][3]).format(facts[n][0], value[n])) for n in told]
            written += len(remember(space, notes, BENCHMARK))
            runs.see_through(submit.consolidation(space, BENCHMARK), patience=0)
            decided += _review(space) if is_reviewed and day % 7 == 6 else 0
            space.refresh_from_db()
            sizes.append(space.size)
            for n in draw.sample(range(len(facts)), ASKED):
                hits = recall(space, facts[n][2].format(facts[n][0]), reinforce=True)
                tokens.append(sum(tokens_in(hit.document.text) for hit in hits))
                newest.append(bool(hits) and f" {value[n]}" in hits[0].document.text)

    monthly = [mean(tokens[month * DAYS * ASKED : (month + 1) * DAYS * ASKED]) for month in range(MONTHS)]
    result = f"{', '.join(f'{each:.0f}' for each in monthly)}; the newest value is first in {mean(newest):.0%}"
    how = f"with {decided} updates decided weekly" if is_reviewed else "unattended"
    yield Figure(f"Tokens a recall by month, {how}", result, "last ≤ 1.1× first", monthly[-1] <= 1.1 * monthly[0])
    closing = sizes[DAYS - 1 :: DAYS]
    result = f"{', '.join(map(str, closing))}, from {written:,} notes on {len(facts)} facts"
    yield Figure(f"Current memories by month, {how}", result, "last ≤ 1.1× first", closing[-1] <= 1.1 * closing[0])
