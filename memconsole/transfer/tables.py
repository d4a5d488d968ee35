"""Which tables an export holds. Their fields, and the way from each to its space, are read off the models."""

from functools import cache
from typing import Any

from django.apps import apps
from django.db.models import QuerySet

from memconsole.core.vocabulary import Tier
from memconsole.store.models import Space

# In the order of the file, each after those that it needs. The names are part of the format.
EXPORTED = """
    store.space store.scope store.source store.event store.changeset store.memory store.entry store.evidence
    store.succession store.withheld store.dispute store.entity store.mention store.exceptionlink store.intake
    store.recall store.ruling
    probes.probe probes.proberevision probes.statuschange probes.suiteday probes.probemove probes.askedllm
    consolidation.run consolidation.proposal consolidation.erasure consolidation.veto consolidation.tightcluster
    reviews.decision reviews.thinmark reviews.assessed reviews.import reviews.replayedcommit imports.original
    health.alert health.watched
    evaluation.trial evaluation.label
""".split()

# These keep their names in the format, and belong to another app.
_MOVED = {"reviews.import": "imports.import", "reviews.replayedcommit": "imports.replayedcommit"}

# Earlier exports have these. They held work that was still to be done, and nothing of the user's.
RETIRED = {"probes.awaitingquestion"}
# And these fields.
_RETIRED_FIELDS = {"store.space": {"outdated_days"}, "store.dispute": {"examined", "cleared"}}

LEFT_OUT = {
    "access.key_spaces": "grants access",
    "access.membership": "grants access",
    "health.channel": "holds credentials",
    "health.delivery": "belongs to a channel",
    "consolidation.snapshot": "has not been screened for secrets yet",
    "store.indexentry": "is built again, with the models of the installation that imports it",
    "evaluation.measurement": "is measured again",
    "evaluation.mutant": "belongs to a measurement",
    "evaluation.shaped": "belongs to a measurement",
    "store.cachedvector": "is a cache",
    "store.cachedreply": "is a cache",
    "store.cachedjudgement": "is a cache",
}


def upgraded(table: str, row: dict[str, Any]) -> dict[str, Any]:
    """An earlier export's row, as the migrations would have left it."""
    if table == "store.dispute" and row.get("cleared"):
        row["both_kept"] = True
    if table == "store.entry" and isinstance(amended := row.get("amended"), dict) and "durable" in amended:
        amended["tier"] = [Tier.DURABLE if value else Tier.CANDIDATE for value in amended.pop("durable")]
    return {name: value for name, value in row.items() if name not in _RETIRED_FIELDS.get(table, ())}


def model_of(table: str) -> Any:
    return apps.get_model(_MOVED.get(table, table))


def name_of(model: Any) -> str:
    label = str(model._meta.label_lower)
    return next((table for table, moved in _MOVED.items() if moved == label), label)


@cache
def fields_of(table: str) -> dict[str, Any]:
    return {field.name: field for field in model_of(table)._meta.concrete_fields}


def rows_of(table: str, space: Space) -> QuerySet[Any]:
    return model_of(table).objects.filter(**{_way_to_space(model_of(table)): space.pk}).order_by("pk")


def _way_to_space(model: Any) -> str:
    if model is Space:
        return "pk"
    links = [field for field in model._meta.concrete_fields if field.is_relation and not field.null]
    link = next((field for field in links if field.related_model is Space), links[0])
    return f"{link.name}__{_way_to_space(link.related_model)}"
