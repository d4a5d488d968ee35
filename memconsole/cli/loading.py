"""Reading files into a space: `import` and its undoing, and `sync`."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from memconsole.cli import fields
from memconsole.cli.common import OPERATOR, DryRun, SpaceOption, bar, connect, follow, link, progress_console, say
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput, NotFound, UserError, naming_file
from memconsole.core.text import one_line, plural
from memconsole.files.formats.mapping import FieldMap

if TYPE_CHECKING:
    from consolidation.models import Run
    from memconsole.loading.imports.models import Import
    from memconsole.loading.load import Loaded

NOTES_SHOWN = 5
SHOWN_CHARS = 100


@fields.as_mapping
def import_(
    path: Annotated[Path, typer.Argument(help="A file or folder of notes, an export of a space, or a probes file.")],
    space: SpaceOption,
    dry_run: DryRun = False,
    report: Annotated[
        bool | None,
        typer.Option(help="Wait for the first report, or make none. By default it is made, and awaited in a terminal."),
    ] = None,
    *,
    mapping: FieldMap,
) -> None:
    """Import a file or folder. The space is created if it is new."""
    connect()
    from memconsole.files.formats import archive, folders, handwritten
    from memconsole.loading import load
    from memconsole.store import spaces
    from memconsole.transfer import probe_files

    spaces.check_name(space)
    with naming_file("read", path):
        is_archive = False
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as stream:
                is_archive = archive.is_archive(stream.read(archive.HEAD_BYTES))
    if is_archive:
        return _restore(path, space, dry_run)
    if probe_files.is_probes_file(path.name) and not path.is_dir():
        added = probe_files.add(space, str(path), handwritten.read_bytes(path), OPERATOR, dry_run=dry_run)
        return say(f"{'Dry run. ' * dry_run}{added}")
    reading = load.read(folders.collect(path), mapping)
    outcomes, record = Counter[str](), None
    if dry_run:
        outcomes = _preview(space, reading)
    elif reading.notes:
        with bar("Importing", len(reading.notes)) as advance:
            outcomes = load.store(spaces.find_or_create(space), reading, OPERATOR, advance)
            record = outcomes.record
    _account(reading, outcomes, dry_run)
    if record:
        say(f"To undo it: memconsole undo-import {record.id} --space {space}", error=True)
        if report is not False:
            _report(record, wait=report or progress_console.is_terminal)
    raise typer.Exit(2 if reading.refused else 0)


def _restore(path: Path, space: str, dry_run: bool) -> None:
    from memconsole.transfer import restore
    from memconsole.transfer.survey import Survey

    restore.check_room(space)
    with path.open("rb") as stream:
        survey = Survey(str(path), stream)
        if not dry_run:
            with bar("Restoring", survey.states.total()) as advance:
                restore.restore(survey, space, advance)
    say(f"{'Dry run. It would restore' if dry_run else 'Restored'} {survey}.")


def _preview(space: str, reading: "Loaded") -> Counter[str]:
    from memconsole.loading import load

    fates = load.preview(space, reading)
    for parsed in reading.parsed:
        if parsed.fields:
            read_as = "; ".join(f"{part} from {name}" for part, name in parsed.mapping.named().items())
            say(f"{parsed.file} has the fields {', '.join(parsed.fields)}. It reads {read_as or 'none of them'}.")
    for fate in load.sample(fates, NOTES_SHOWN):
        say(f"{fate.outcome:<11} {fate.row.file}:{fate.row.line}  {one_line(fate.text, SHOWN_CHARS)}")
    return Counter(fate.outcome for fate in fates)


def _account(reading: "Loaded", outcomes: Counter[str], dry_run: bool) -> None:
    for name, why in reading.skipped.items():
        say(f"Skipped {name}: {why}.", error=True)
    for remark in reading.remarks:
        say(str(remark), error=True)
    for place, refusal in reading.refusals:
        say(f"Refused {place}: {refusal}", error=True)
    for place, reason in reading.omissions:
        say(f"Left out {place}: {reason}", error=True)
    if reading.ended:
        say(f"No longer true, and so kept only as history: {plural(reading.ended, 'note')}.", error=True)
    total = sum(parsed.total for parsed in reading.parsed)
    left_out = f", {len(reading.left_out):,} left out as deleted or replaced" if reading.left_out else ""
    formats = f" ({', '.join(reading.formats)})" if reading.formats else ""
    say(
        f"{'Dry run. ' * dry_run}"
        f"{plural(total, 'note')} in {plural(reading.files, 'file')}{formats}: "
        f"{outcomes['stored']:,} stored, {outcomes['folded']:,} folded into a memory already there, "
        f"{outcomes['quarantined']:,} quarantined, {len(reading.refused):,} refused{left_out}."
    )


def _report(record: "Import", *, wait: bool) -> None:
    from memconsole.loading.imports import reports

    run = reports.start_report(record)
    say(f"The first report will be at {link('import-report', record.space.name, record.id)}", error=True)
    if wait and (error := follow(run).error):
        say(f"No report: {error}", error=True)
    elif wait:
        say(f"Found {reports.report(record)}. The report changed nothing.", error=True)


def undo_import(
    space: SpaceOption,
    import_id: Annotated[UUID | None, typer.Argument(metavar="[ID]", help="The latest import, if left out.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Undo it even if other probes then fail.")] = False,
) -> None:
    """Take back a whole import, and keep what was written since."""
    connect()
    from memconsole.loading.imports import undoing
    from memconsole.store import spaces

    made = spaces.find(space).imports.order_by("id")
    record = (made.filter(pk=import_id) if import_id else made).last()
    if not record:
        raise NotFound(f"{space} has no import {import_id or 'to undo'}.")
    try:
        undone = undoing.undo(record, OPERATOR, despite_probes=force)
    except undoing.BreaksProbes as error:
        raise Conflict(f"{error} --force undoes it anyway.") from None
    say(f"Undid the import of {record.at:%Y-%m-%d %H:%M} UTC: {undone.left:,} removed and {undone.entered:,} restored.")


@fields.as_mapping
def sync(
    path: Annotated[Path, typer.Argument(help="A file or folder, in any format that can be imported.")],
    space: SpaceOption,
    history: Annotated[bool, typer.Option("--history", help="Record each git commit that changed the path.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Go on, and record each change.")] = False,
    settle: Annotated[
        float, typer.Option(min=0.1, max=3_600, metavar="SECONDS", help="How long watched files must stay unchanged.")
    ] = 5,
    *,
    mapping: FieldMap,
) -> None:
    """Record files as a snapshot in a mirror space. Exits with 1 if something was lost."""
    connect()
    from django.db import connection

    from consolidation import submit
    from memconsole.loading import sync
    from memconsole.store import spaces

    spaces.check_name(space)
    lost, mirror = history and _replay(path, space, mapping), None

    def present_name() -> str:
        """Once the mirror is known, it is followed through a renaming, and is not made again when deleted."""
        return spaces.as_it_is_now(mirror).name if mirror else space

    def warn(fault: str) -> None:
        say(fault, error=True)
        connection.close()
        submit.missed_snapshot(present_name(), OPERATOR, is_gone=sync.is_gone(path))

    if watch:
        say(f"Watching {path}. Ctrl-C stops it.", error=True)
        with suppress(KeyboardInterrupt):
            for notes in sync.changes(path, mapping, settle, warn):
                connection.close()  # the database may have restarted since the last change
                connect()
                mirror = sync.mirror_named(present_name())
                run = submit.snapshot(mirror, notes, OPERATOR)
                lost |= _has_lost(run, f"{run.created_at:%Y-%m-%d %H:%M:%S} ")
    elif not history:
        try:
            notes = sync.read(path, mapping)
        except InvalidInput as error:
            warn(str(error))
            raise typer.Exit(2) from None
        lost = _has_lost(submit.snapshot(sync.mirror_named(space), notes, OPERATOR), "")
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
