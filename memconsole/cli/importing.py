"""`memconsole import`, and undoing one."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from memconsole.cli import fields
from memconsole.cli.common import OPERATOR, SpaceOption, bar, connect, follow, link, progress_console, say
from memconsole.core.errors import Conflict, NotFound, naming_file
from memconsole.core.text import plural

if TYPE_CHECKING:
    from memconsole.loading.imports.models import Import
    from memconsole.loading.load import Loaded

NOTES_SHOWN = 5
SHOWN_CHARS = 100


def import_(
    path: Annotated[Path, typer.Argument(help="A file or folder of notes, an export of a space, or a probes file.")],
    space: SpaceOption,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be imported, and store nothing.")] = False,
    report: Annotated[
        bool | None,
        typer.Option(help="Wait for the first report, or make none. By default it is made, and awaited in a terminal."),
    ] = None,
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
    """Import a file or folder. The space is created if it is new."""
    connect()
    from memconsole.files.formats import folders, handwritten
    from memconsole.loading import load
    from memconsole.store import spaces
    from memconsole.transfer import probe_files

    spaces.check_name(space)
    if _is_archive(path):
        return _restore(path, space, dry_run)
    if probe_files.is_probes_file(path.name) and not path.is_dir():
        added = probe_files.add(space, str(path), handwritten.read_bytes(path), OPERATOR, dry_run=dry_run)
        return say(f"{'Dry run. ' * dry_run}{added}")
    named = (time_field, id_field, user_field, agent_field, project_field, source_field)
    mapping = fields.mapping(text_field, title_field, named, date_order)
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


def _is_archive(path: Path) -> bool:
    from memconsole.files.formats import archive

    with naming_file("read", path):
        if not path.is_file():  # a pipe can be read only once
            return False
        with path.open("rb") as stream:
            return archive.is_archive(stream.read(archive.HEAD_BYTES))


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
        text = " ".join(fate.text.split())
        say(
            f"{fate.outcome:<11} {fate.row.file}:{fate.row.line}  {text[:SHOWN_CHARS]}{'…' * (len(text) > SHOWN_CHARS)}"
        )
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
    if wait:
        error = follow(run).error
        say(
            f"No report: {error}" if error else f"Found {reports.report(record)}. The report changed nothing.",
            error=True,
        )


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
