"""How the probes and the reviewing are going."""

from typing import Any

from django.db.models import Count, Min, Q

from memconsole.probes.models import Status
from memconsole.store.models import Space
from reviews import queues
from reviews.items import EDIT


def failures_by_kind(space: Space) -> list[Any]:
    kinds = space.probes.filter(active=True).values("kind")
    failing = Count("pk", filter=Q(status=Status.FAILING))
    return list(kinds.annotate(total=Count("*"), failing=failing).order_by("-failing", "-total"))


def verdicts_by_author(space: Space) -> list[Any]:
    authors = space.decisions.filter(undone_at=None).exclude(probe_author="").values("probe_author")
    edited, rejected = (Count("pk", filter=Q(verdict=verdict)) for verdict in (EDIT, "reject"))
    return list(authors.annotate(total=Count("*"), edited=edited, rejected=rejected).order_by("-total"))


def queue_ages(space: Space) -> list[dict[str, Any]]:
    ages = {queue: queue.causes(space).aggregate(total=Count("*"), oldest=Min("since")) for queue in queues.BY_RISK}
    return [{"name": queue.name, "label": queue.label, **age} for queue, age in ages.items()]
