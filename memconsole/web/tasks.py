"""The work behind the pages that watch files. Celery finds tasks in the installed apps, of which this is one."""

from contextlib import suppress

from celery import shared_task

from consolidation.tasks import alone
from memconsole.core.errors import UserError
from memconsole.health import sources
from memconsole.linking import approved
from memconsole.linking.folder import Folder
from memconsole.loading import watching


@shared_task(name="watching.record_changes")
def record_changes() -> None:
    with alone("watching-files") as is_ours:
        if is_ours:
            watching.record_changes()
            for space, _ in sources.watched():
                with suppress(UserError):  # a probes file that cannot be read shows in the next check
                    approved.keep(Folder(space))
