"""A clean-up of a watched folder: worked out in the background, and applied hunk by hunk as a person decides."""

import json
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from celery import shared_task

from memconsole.core.errors import Conflict, UserError
from memconsole.core.text import digest
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.engine.follow.following import quietly
from memconsole.files.checking.report import ProbeOutcome
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.writeback import tidying
from memconsole.files.writeback.layout import Splice
from memconsole.files.writeback.proposing import Cut, Why
from memconsole.files.writeback.writer import Writer, settled
from memconsole.guard.private import write
from memconsole.health import sources
from memconsole.linking import asking
from memconsole.linking.folder import Folder
from memconsole.ml import turns
from memconsole.ml.llm import Endpoint
from memconsole.store import spaces
from memconsole.store.models import Space

OVERNIGHT = Actor(ActorKind.SYSTEM, "overnight clean-up")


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
    budget: int | None = None  # that it was worked out for

    def wants(self, cut: Cut) -> bool:
        return _id(cut) not in self.rejected

    def is_of(self, folder: Folder) -> bool:
        return bool(self.digests) and (self.digests, self.budget) == (folder.digests, folder.space.file_tokens)


def read(space: Space) -> Proposed:
    fields = json.loads(_file(space).read_bytes()) if _file(space).exists() else {}
    return Proposed(**fields | {"hunks": [Hunk(**hunk) for hunk in fields.get("hunks", [])]})


def waiting(folder: Folder) -> list[Cut]:
    """A cut for each hunk, unless the files have changed since."""
    proposed, cuts = read(folder.space), []
    for hunk in proposed.hunks if proposed.is_of(folder) else ():
        relies_on = None if hunk.relies_on is None else folder.files.statements[hunk.relies_on]
        claims = [folder.files.statements[place] for place in hunk.claims]
        cuts.append(Cut(Why(hunk.why), claims, relies_on, hunk.splice and Splice(*hunk.splice)))
    return cuts


def start(space: Space, *, accepts: bool = False) -> None:
    _save(space, Proposed(is_waiting=True, rejected=read(space).rejected))
    work_out.delay(space.pk, accepts)


@shared_task(name="linking.work_out")
def work_out(space_id: int, accepts: bool = False) -> None:
    """If it `accepts`, it writes all but the archiving, and then offers what is left."""
    space = Space.objects.get(pk=space_id)
    found = Proposed(error="It failed. The worker's log says why.", rejected=read(space).rejected)
    try:
        folder, endpoint = Folder(space), Endpoint.configured() if space.use_llm else None
        writer = Writer(endpoint, replies(space), space.llm_tokens) if endpoint else None
        tidied = _tidied(folder, writer, lambda cut: found.wants(cut) and not (accepts and cut.why == Why.FINISHED))
        # Its owner may have thought better of it while the writer was at work.
        accepts = accepts and Folder(space).is_writable and spaces.as_it_is_now(space).auto_accept
        if accepts and not tidied.broken_probes:
            if tidied.cuts:
                folder.write(tidied.contents, OVERNIGHT)
            if tidied.cuts or tidied.finished:
                tidied = _tidied(folder := Folder(space), None, found.wants)
        places = {one: place for place, one in enumerate(folder.files.statements)}
        found.hunks = [_hunk(cut, places) for cut in tidied.cuts]
        found.disputes = [[places[old], places[new]] for old, new in tidied.disputes]
        found.writer, found.why_unfinished = (writer.endpoint.model, writer.why_stopped) if writer else ("", "")
        found.broken_probes = [probe.question for probe in tidied.broken_probes]
        found.digests, found.budget = folder.digests, space.file_tokens
        found.probes_run, found.error = len(folder.suite.file.probes) if folder.suite else 0, ""
    except UserError as error:
        found.error = str(error)
    finally:
        _save(space, found)


def _tidied(folder: Folder, writer: Writer | None, is_wanted: Callable[[Cut], bool]) -> tidying.Tidied:
    """The console may make no file beside a single one that it watches."""
    barred = () if folder.path.is_dir() else (Why.FINISHED, Why.OVERSIZE)
    with turns.background():
        tidied = tidying.tidy(
            folder.files, folder.suite, quietly, lambda cut: cut.why not in barred and is_wanted(cut), writer
        )
    for one in asking.broken_by(folder, tidied.contents):
        tidied.broken_probes.append(ProbeOutcome(f"{one.probe.question} {one}", 0, False, str(one), True))
    return tidied


@shared_task(name="linking.tidy_when_due")
def tidy_when_due() -> None:
    """A folder that the console may write to gets a clean-up as often as a space gets a run, if it has changed."""
    for space, watch in sources.watched():
        last = _file(space).stat().st_mtime if _file(space).exists() else 0
        is_time = space.automatic_runs and time.time() - last >= 3600 * space.run_every_hours
        if is_time and watch.is_writable and not watch.is_paused:
            with suppress(UserError):  # the watcher raises an alert for files that cannot be read
                proposed = read(space)
                is_overdue = space.auto_accept and proposed.writer and any(one.splice for one in proposed.hunks)
                if proposed.why_unfinished or is_overdue or not proposed.is_of(Folder(space)):
                    start(space, accepts=space.auto_accept)


def replies(space: Space) -> Path:
    (folder := sources.copies(space) / "writer").mkdir(exist_ok=True)
    return folder


def add(folder: Folder, cut: Cut) -> None:
    """An agent's rewrite, which has passed its check."""
    with spaces.locked(folder.space):
        proposed = read(folder.space)
        if proposed.is_waiting or not set(cut.touched).isdisjoint(one for c in waiting(folder) for one in c.touched):
            raise Conflict("A clean-up of the files is being worked out, or has this passage already.")
        if not proposed.is_of(folder):
            proposed = Proposed(folder.digests, rejected=proposed.rejected, budget=folder.space.file_tokens)
        proposed.hunks.append(_hunk(cut, {one: place for place, one in enumerate(folder.files.statements)}))
        _save(folder.space, proposed)
    settled(replies(folder.space), cut.splice.text if cut.splice else "").touch()


def apply(folder: Folder, seen: Collection[str], accepted: Collection[str], person: Actor) -> int:
    """Of the hunks that the person has `seen`, writes the accepted and remembers the rest as rejected."""
    proposed, cuts = read(folder.space), waiting(folder)
    if not proposed.is_of(folder) or set(seen) != set(map(_id, cuts)):
        raise Conflict("The files have changed since this clean-up was worked out, so nothing was written.")
    if proposed.broken_probes:
        raise Conflict("This clean-up would break a probe, so nothing was written.")
    if wanted := [cut for cut in cuts if _id(cut) in accepted]:
        folder.write(folder.files.without(wanted), person)
    rejected = [cut for cut in cuts if cut not in wanted]
    # One by one, or they would all be offered again with the next that is finished.
    rejected += [Cut(cut.why, [one]) for cut in rejected if cut.why == Why.FINISHED for one in cut.statements]
    _save(folder.space, Proposed(rejected=[*proposed.rejected, *map(_id, rejected)]))
    return len(wanted)


def _hunk(cut: Cut, places: dict[PlacedClaim, int]) -> Hunk:
    relies_on = places[cut.relies_on] if cut.relies_on else None
    return Hunk(_id(cut), cut.why, [places[one] for one in cut.statements], relies_on, cut.splice)


def _id(cut: Cut) -> str:
    """Three copies of a line give two cuts with one id, and one decision holds for both."""
    said = (f"{one.file} {one.claim}" for one in cut.statements[: 1 if cut.why == Why.FINISHED else None])
    return digest(cut.why, *said, str(cut.relies_on and cut.relies_on.claim))


def _file(space: Space) -> Path:
    return sources.copies(space) / "cleanup.json"


def _save(space: Space, proposed: Proposed) -> None:
    write(_file(space), json.dumps(asdict(proposed)).encode())
