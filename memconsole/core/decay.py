"""Strength: how much a memory has faded since it was last written or recalled. It orders recall and never deletes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from memconsole.core.vocabulary import MemoryType, Priority, Protection, Tier

# Each use lengthens a memory's life by this share of its first, up to a cap, so that a loop cannot make it immortal.
STRETCH_PER_USE = 0.5
COUNTED_USES = 8


class Curve(StrEnum):
    EXPONENTIAL = "exponential"
    LINEAR = "linear"
    STEP = "step"
    NONE = "none"


@dataclass(frozen=True)
class Decay:
    curve: Curve
    days: int  # until half the strength is gone, or for a step all of it

    def strength(self, age: float) -> float:
        return {
            Curve.EXPONENTIAL: 0.5 ** (age / self.days),
            Curve.LINEAR: max(1 - age / (2 * self.days), 0.0),
            Curve.STEP: float(age < self.days),
            Curve.NONE: 1.0,
        }[self.curve]

    def days_until(self, threshold: float) -> float | None:
        return {
            Curve.EXPONENTIAL: -self.days * math.log2(threshold),
            Curve.LINEAR: 2 * self.days * (1 - threshold),
            Curve.STEP: float(self.days),
            Curve.NONE: None,
        }[self.curve]


# What happened once matters for weeks. How things are done changes least.
DEFAULT_DAYS = {
    MemoryType.FACT: 180,
    MemoryType.PREFERENCE: 365,
    MemoryType.RULE: 365,
    MemoryType.EXCEPTION: 365,
    MemoryType.PROCEDURE: 365,
    MemoryType.EPISODE: 30,
}


@dataclass(frozen=True)
class Life:
    """What a memory's strength and importance depend on."""

    type: str
    tier: int
    protection: str
    priority: int
    written_at: datetime
    last_recalled_at: datetime | None
    recalls: int
    restatements: int
    expires_at: datetime | None

    @property
    def used_at(self) -> datetime:
        return max(self.written_at, self.last_recalled_at or self.written_at)

    @property
    def importance(self) -> int:
        """-1, 0 or 1."""
        return 1 if self.protection == Protection.PINNED else (self.priority - Priority.NORMAL) // 10

    @property
    def uses(self) -> int:
        return min(self.recalls + self.restatements, COUNTED_USES)


def stretch(uses: Any) -> Any:
    """Takes a number or a query expression."""
    return 1 + STRETCH_PER_USE * uses


@dataclass(frozen=True, eq=False)
class Fading:
    """A space's decay policy, at one moment."""

    now: datetime
    decays: Mapping[str, Decay]
    threshold: float
    working_life: timedelta

    def fades_at(self, life: Life) -> datetime | None:
        """When it drops out of ordinary recall, if nothing uses it before. `store.strength` says the same in SQL."""
        if life.protection:
            return None
        days = self.decays[life.type].days_until(self.threshold)
        ends = [
            life.expires_at,
            life.used_at + self.working_life if life.tier == Tier.WORKING else None,
            None if days is None else life.used_at + timedelta(days=math.ceil(days * stretch(life.uses))),
        ]
        return min(filter(None, ends), default=None)

    def has_faded(self, life: Life) -> bool:
        return (end := self.fades_at(life)) is not None and end <= self.now

    def strength(self, life: Life) -> float:
        """From 0 to 1. Age counts in whole days, so that the order of results holds still within one."""
        if life.protection:
            return 1.0
        curve = self.decays[life.type].strength(max((self.now - life.used_at).days, 0) / stretch(life.uses))
        return 0.0 if curve > self.threshold and self.has_faded(life) else curve
