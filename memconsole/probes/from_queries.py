"""A real query that keeps finding a memory becomes that memory's probe."""

from datetime import timedelta

from django.db.models import Count, F, Q
from django.db.models.functions import Lower

from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.probes import questions
from memconsole.probes.editing import Content
from memconsole.probes.models import Probe
from memconsole.store import clock, spaces
from memconsole.store.cache import Models
from memconsole.store.models import Dispute, Space

AUTHOR = Actor(ActorKind.SYSTEM, "real queries")
# Twice may be a retry.
TIMES, WITHIN = 3, timedelta(days=30)
AT_ONCE = 200


def propose(space: Space) -> list[Probe]:
    """Saves repeated queries as probes of memories with no question yet. A rejected one is not proposed again."""
    logged = space.recall_log.filter(at__gt=clock.now() - WITHIN).annotate(first=F("memory_ids__0")).exclude(query="")
    lacking, models = questions.lacking(space), Models(space)
    counted = logged.filter(first__in=lacking.values("pk")).values("first", asked=Lower("query"))
    written = []
    for row in counted.annotate(times=Count("*")).filter(times__gte=TIMES).order_by("-times")[:AT_ONCE]:
        memory = lacking.filter(pk=row["first"]).first()
        latest = logged.filter(first=row["first"], query__iexact=row["asked"]).order_by("-at").first()
        is_disputed = space.disputes.filter(Dispute.OPEN, Q(older=memory) | Q(newer=memory)).exists()
        if not memory or not latest or is_disputed or memory.probes.filter(author=str(AUTHOR)).exists():
            continue
        claim = questions.most_like(latest.query, memory, models)[0]
        if questions.fault(latest.query, claim):
            continue
        if probe := questions.protecting(memory, Content([latest.query], [claim]), AUTHOR, models):
            with spaces.locked(space):
                if lacking.filter(pk=memory.pk).exists() and not spaces.erased_since(space, space.revision):
                    probe.save(force_insert=True)
                    spaces.void_audits(space)
                    written.append(probe)
    return written
