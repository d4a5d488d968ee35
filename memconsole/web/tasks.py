"""The work behind the pages that watch files. Celery finds tasks in the installed apps, of which this is one."""

from celery import shared_task

from consolidation.tasks import alone
from memconsole.loading import watching


@shared_task(name="watching.record_changes")
def record_changes() -> None:
    with alone("watching-files") as is_ours:
        if is_ours:
            watching.record_changes()
