from celery import shared_task

from consolidation.tasks import alone
from memconsole.health import alerts, delivery
from memconsole.store import usage
from memconsole.store.models import Space


@shared_task(name="health.watch")
def watch() -> None:
    with alone("watching") as is_ours:
        if is_ours:
            for space in alerts.needing_a_look():
                alerts.catch_up(space)
    with alone("delivering") as is_ours:
        if is_ours:
            delivery.send_due()


@shared_task(name="health.trim_recall_logs")
def trim_recall_logs() -> None:
    for space in Space.objects.all():
        usage.trim_recall_log(space)
