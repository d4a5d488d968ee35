"""A clean-up of a watched folder: worked out in the background, and applied hunk by hunk as a person decides."""

import json
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from celery import shared_task

from memconsole.core.errors import Conflict, UserError
from memconsole.core.text import digest
from memconsole.core.vocabulary import Actor
from memconsole.engine.follow.following import quietly
from memconsole.files.checking import inputs
from memconsole.files.writeback import tidying
from memconsole.files.writeback.layout import Splice
from memconsole.files.writeback.proposing import Cut, Why
from memconsole.files.writeback.tidying import Files
from memconsole.files.writeback.writer import Writer
from memconsole.guard.private import write
from memconsole.health import sources
from memconsole.linking.folder import Folder
from memconsole.ml import turns
from memconsole.ml.llm import Endpoint
from memconsole.store.models import Space


@dataclass
class Hunk:
    """A cut, by the places of its claims among the folder's."""

    id: str
    why: str
    claims: list[int]
    relies_on: int | None
    splice: Splice | None


@dataclass
class Proposed:
    digests: dict[str, str] = field(default_factory=dict)  # of the files that it was worked out for
    is_waiting: bool = False
    error: str = ""
    hunks: list[Hunk] = field(default_factory=list)
    disputes: list[list[int]] = field(default_factory=list)
    probes_run: int = 0
    broken_probes: list[str] = field(default_factory=list)
    writer: str = ""
    why_unfinished: str = ""
    rejected: list[str] = field(default_factory=list)  # ids of hunks, which are not proposed again


def read(space: Space) -> Proposed:
    fields = json.loads(_file(space).read_bytes()) if _file(space).exists() else {}
    return Proposed(**fields | {"hunks": [Hunk(**hunk) for hunk in fields.get("hunks", [])]})


def start(space: Space) -> None:
    _save(space, Proposed(is_waiting=True, rejected=read(space).rejected))
    work_out.delay(space.pk)


@shared_task(name="linking.work_out")
def work_out(space_id: int) -> None:
    space = Space.objects.get(pk=space_id)
    found = Proposed(error="It failed. The worker's log says why.", rejected=read(space).rejected)
    try:
        folder = Folder(space)
        files, suite = Files(folder.side), inputs.suite([folder.path], None)
        writer = _writer(space)
        with turns.background():
            tidied = tidying.tidy(files, suite, quietly, lambda cut: _id(cut) not in found.rejected, writer)
        places = {one: place for place, one in enumerate(files.statements)}
        for cut in tidied.cuts:
            claims, relies_on = (
                [places[one] for one in cut.statements],
                places[cut.relies_on] if cut.relies_on else None,
            )
            found.hunks.append(Hunk(_id(cut), cut.why, claims, relies_on, cut.splice))
        found.disputes = [[places[old], places[new]] for old, new in tidied.disputes]
        found.writer, found.why_unfinished = (writer.endpoint.model, writer.why_stopped) if writer else ("", "")
        found.broken_probes = [probe.question for probe in tidied.broken_probes]
        found.digests, found.probes_run, found.error = folder.digests, len(suite.file.probes) if suite else 0, ""
    except UserError as error:
        found.error = str(error)
    finally:
        _save(space, found)


@shared_task(name="linking.tidy_when_due")
def tidy_when_due() -> None:
    """A folder that the console may write to gets a clean-up as often as a space gets a run, if it has changed."""
    for space, watch in sources.watched():
        last = _file(space).stat().st_mtime if _file(space).exists() else 0
        is_time = space.automatic_runs and time.time() - last >= 3600 * space.run_every_hours
        if is_time and watch.is_writable and not watch.is_paused:
            with suppress(UserError):  # the watcher raises an alert for files that cannot be read
                if (proposed := read(space)).why_unfinished or proposed.digests != Folder(space).digests:
                    start(space)


def _writer(space: Space) -> Writer | None:
    endpoint = Endpoint.configured() if space.use_llm else None
    (replies := sources.copies(space) / "writer").mkdir(exist_ok=True)
    return Writer(endpoint, replies, space.llm_tokens) if endpoint else None


def cut_of(hunk: Hunk, files: Files) -> Cut:
    relies_on = None if hunk.relies_on is None else files.statements[hunk.relies_on]
    claims = [files.statements[place] for place in hunk.claims]
    return Cut(Why(hunk.why), claims, relies_on, hunk.splice and Splice(*hunk.splice))


def apply(folder: Folder, seen: Collection[str], accepted: Collection[str], person: Actor) -> int:
    """Of the hunks that the person has `seen`, writes the accepted and remembers the rest as rejected."""
    proposed = read(folder.space)
    if proposed.digests != folder.digests or set(seen) != {hunk.id for hunk in proposed.hunks}:
        raise Conflict("The files have changed since this clean-up was worked out, so nothing was written.")
    if proposed.broken_probes:
        raise Conflict("This clean-up would break a probe, so nothing was written.")
    files = Files(folder.side)
    if cuts := [cut_of(hunk, files) for hunk in proposed.hunks if hunk.id in accepted]:
        folder.write(files.without(cuts), person)
    _save(folder.space, Proposed(rejected=[*proposed.rejected, *set(seen).difference(accepted)]))
    return len(cuts)


def _id(cut: Cut) -> str:
    """Three copies of a line give two cuts with one id, and one decision holds for both."""
    return digest(*(f"{one.file} {one.claim}" for one in cut.statements), str(cut.relies_on and cut.relies_on.claim))


def _file(space: Space) -> Path:
    return sources.copies(space) / "cleanup.json"


def _save(space: Space, proposed: Proposed) -> None:
    write(_file(space), json.dumps(asdict(proposed)).encode())
