"""A space's decay policy, and memories by when they fade."""

from datetime import timedelta
from typing import Any

from django.db.models import (
    Case,
    DateTimeField,
    DurationField,
    ExpressionWrapper,
    F,
    FloatField,
    Q,
    QuerySet,
    Value,
    When,
)
from django.db.models.functions import Cast, Ceil, Greatest, Least

from memconsole.core import decay
from memconsole.core.decay import Curve, Decay, Fading
from memconsole.core.vocabulary import Mode, State, Tier
from memconsole.store import clock
from memconsole.store.models import Space


def decays(space: Space) -> dict[str, Decay]:
    given = {name: Decay(Curve(value["curve"]), value["days"]) for name, value in space.decay.items()}
    return {kind.value: given.get(kind, Decay(Curve.EXPONENTIAL, days)) for kind, days in decay.DEFAULT_DAYS.items()}


def fading(space: Space) -> Fading | None:
    """None for a mirror: how its memories fade is up to the store that holds them."""
    if space.mode == Mode.MIRROR:
        return None
    return Fading(clock.now(), decays(space), space.fade_threshold, timedelta(hours=space.working_hours))


def used_at(path: str = "") -> Greatest:
    return Greatest(f"{path}written_at", f"{path}last_recalled_at")


def fades_at(policy: Fading, path: str = "") -> Case:
    """`Fading.fades_at` as an expression. `path` leads from the query's model to the memory."""
    by_type = [
        When(Q(**{f"{path}type": kind}), then=days)
        for kind, curve in policy.decays.items()
        if (days := curve.days_until(policy.threshold)) is not None
    ]
    uses = Least(F(f"{path}recalls") + F(f"{path}restatements"), decay.COUNTED_USES)
    whole_days = Ceil(Case(*by_type, default=None, output_field=FloatField()) * decay.stretch(uses))
    lifetime = ExpressionWrapper(whole_days * timedelta(days=1), output_field=DurationField())
    working = Case(When(Q(**{f"{path}tier": Tier.WORKING}), then=used_at(path) + policy.working_life))
    end = Least(f"{path}expires_at", working, used_at(path) + lifetime, output_field=DateTimeField())
    return Case(When(Q(**{f"{path}protection": ""}), then=end))


def current(space: Space) -> QuerySet[Any]:
    """The current memories, each with its `fades_at`, which is null for one that never does."""
    policy = fading(space)
    end = fades_at(policy) if policy else Cast(Value(None), DateTimeField())
    return space.memories.filter(state=State.CURRENT).annotate(fades_at=end)
