"""Recording in mirror spaces what the guard stopped and let through. The guard leaves it in the data folder."""

import json
import logging
import os
from pathlib import Path

from celery import shared_task

from consolidation import submit
from consolidation.tasks import alone
from memconsole.core.errors import UserError
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.files.formats.folders import File
from memconsole.files.formats.mapping import FieldMap
from memconsole.guard.journal import Journal
from memconsole.health import sources
from memconsole.launcher.home import Home
from memconsole.loading import sync
from memconsole.store.models import Space

logger = logging.getLogger(__name__)


@shared_task(name="guard.record")
def record() -> None:
    home = Home.find()
    if not (home.path / "guard").is_dir():
        return
    journal = Journal(home)
    with alone("guard") as is_ours:
        for path in journal.spooled() if is_ours else ():
            item = json.loads(path.read_bytes())
            try:
                _record(item["space"], item["host"], journal.contents(item["files"]), was_stopped=item["was_stopped"])
            except UserError as error:
                logger.warning(
                    "The guard's snapshot for %s was not recorded (%s).", item["space"], type(error).__name__
                )
            path.unlink()


def _record(space: str, host: str, contents: dict[str, bytes], *, was_stopped: bool) -> None:
    watched = [watch.path for _, watch in sources.watched() if not watch.is_paused]
    has_a_mirror = all(any(map(Path(path).is_relative_to, watched)) for path in contents)
    if has_a_mirror and not Space.objects.filter(name=space).exists():
        return
    top = os.path.commonpath([Path(path).parent for path in contents] or [Path("/")])
    offered = [File(os.path.relpath(path, top), content) for path, content in contents.items()]
    notes = sync.notes_in(offered, FieldMap()) if offered else []
    submit.snapshot(sync.mirror_named(space), notes, Actor(ActorKind.SYSTEM, f"guard in {host}"), dry_run=was_stopped)
