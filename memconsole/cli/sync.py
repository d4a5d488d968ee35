"""`memconsole sync`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memconsole.cli import fields
from memconsole.cli.common import OPERATOR, SpaceOption, connect, follow, link, say
from memconsole.core import limits
from memconsole.core.errors import InvalidInput, UserError
from memconsole.files.formats.mapping import FieldMap

if TYPE_CHECKING:
    from consolidation.models import Run


def sync(
    path: Annotated[Path, typer.Argument(help="A file or folder, in any format that can be imported.")],
    space: SpaceOption,
    history: Annotated[bool, typer.Option("--history", help="Record each git commit that changed the path.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Go on, and record each change.")] = False,
    settle: Annotated[
        float, typer.Option(min=0.1, max=3_600, metavar="SECONDS", help="How long watched files must stay unchanged.")
    ] = 5,
    text_field: fields.Text = None,
    title_field: fields.Title = None,
    time_field: fields.Time = None,
    id_field: fields.Id = None,
    user_field: fields.User = None,
    agent_field: fields.Agent = None,
    project_field: fields.Project = None,
    source_field: fields.Source = None,
    date_order: fields.Order = None,
) -> None:
    """Record files as a snapshot in a mirror space. Exits with 1 if something was lost."""
    connect()
    from django.db import connection

    from consolidation import submit
    from memconsole.loading import sync
    from memconsole.store import spaces
    from memconsole.store.models import Space

    spaces.check_name(space)
    named = (time_field, id_field, user_field, agent_field, project_field, source_field)
    mapping = fields.mapping(text_field, title_field, named, date_order)
    lost = _replay(path, space, mapping) if history else False

    # Once it is known, it is followed through a renaming, and is not made again when deleted.
    mirror: Space | None = None

    def present_name() -> str:
        return spaces.as_it_is_now(mirror).name if mirror else space

    def report_missed() -> None:
        connection.close()
        submit.missed_snapshot(present_name(), OPERATOR, is_gone=sync.is_gone(path))

    def warn(fault: str) -> None:
        say(fault, error=True)
        report_missed()

    try:
        if watch:
            say(f"Watching {path}. Ctrl-C stops it.", error=True)
            states = sync.changes(path, mapping, settle, warn)
        else:
            states = iter([] if history else [sync.read(path, mapping)])
    except InvalidInput:
        report_missed()
        raise
    try:
        for notes in states:
            connection.close()  # the database may have restarted since the last change
            connect()
            mirror = sync.mirror_named(present_name())
            run = submit.snapshot(mirror, notes, OPERATOR)
            lost |= _has_lost(run, f"{run.created_at:%Y-%m-%d %H:%M:%S} " if watch else "")
    except KeyboardInterrupt:
        if not watch:
            raise
    raise typer.Exit(1 if lost else 0)


def _replay(path: Path, name: str, mapping: FieldMap) -> bool:
    from memconsole.files.checking import git
    from memconsole.loading import sync

    commits = git.history(path)
    # A wrong path or field fails here, and does not pass for a history in which no commit can be read.
    sync.notes_in(git.collect(path, commits[-1].id, limits.IMPORT_BYTES), mapping)
    space, lost = sync.mirror_named(name), False
    commits = sync.unrecorded(space, commits)
    for number, commit in enumerate(commits, start=1):
        label = f"{number}/{len(commits)} {commit.at:%Y-%m-%d} {commit.id[:8]} "
        try:
            notes = sync.notes_at(commit, path, mapping)
        except InvalidInput as error:
            say(f"{label}Skipped: {error}", error=True)
        else:
            lost |= _has_lost(sync.submit_commit(space, commit, notes, OPERATOR), label)
    if not commits:
        say("No commit is newer than the last snapshot.")
    return lost


def _has_lost(run: "Run", label: str) -> bool:
    """Waits for the snapshot to be recorded, and says what it changed."""
    from consolidation import explain
    from consolidation.models import UNFINISHED, GateVerdict

    for waiting in run.space.runs.filter(status__in=UNFINISHED, pk__lte=run.pk).order_by("id"):
        follow(waiting, quiet=True)  # an interrupted sync may have left an earlier one
    run.refresh_from_db()
    if run.error:
        raise UserError(run.error)
    lost = run.gate == GateVerdict.FAILED
    address = f"\n  {link('run', run.space.name, run.id)}" if lost else ""
    say(label + explain.summary(run) + address)
    return lost
