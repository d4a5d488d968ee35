from celery import shared_task
from django.core.cache import cache

from consolidation.tasks import alone
from memconsole.health import activity, ageing, alerts, delivery, digest
from memconsole.probes import questions, suite
from memconsole.store import figures, usage
from memconsole.store.models import Space
from reviews import insights, queues, today

FIGURES = (
    suite.tally,
    suite.coverage,
    questions.progress,
    queues.long_counts,
    today.recent_questions,
    insights.failures_by_kind,
    insights.queue_ages,
    activity.ledger_counts,
    ageing.leaders,
    ageing.forecast,
)
# After counting, a worker rests this many times as long.
COUNTING_REST = 10


@shared_task(name="health.watch")
def watch() -> None:
    with alone("watching") as is_ours:
        if is_ours:
            for space in alerts.needing_a_look():
                alerts.catch_up(space)
    with alone("delivering") as is_ours:
        if is_ours:
            delivery.send_due()
            digest.send_due()


@shared_task(name="health.count")
def count() -> None:
    """A space is counted again when it has changed, and before its figures expire, since time changes some of them."""
    with alone("counting", rest=COUNTING_REST) as is_ours:
        for space in Space.objects.filter(size__gte=figures.LARGE) if is_ours else ():
            tested = space.tested_at and space.tested_at.timestamp()
            if cache.add(
                f"counted:{space.pk}:{space.revision}:{space.epoch}:{tested}", True, figures.KEPT_SECONDS // 2
            ):
                figures.recount(space, FIGURES)


@shared_task(name="health.trim_recall_logs")
def trim_recall_logs() -> None:
    for space in Space.objects.all():
        usage.trim_recall_log(space)
