"""The versions that a record saved, beside the files as they are now."""

from dataclasses import dataclass
from pathlib import Path

from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import File
from memconsole.files.writeback.saving import Edit
from memconsole.guard import damage, reading
from memconsole.guard.journal import GuardRecord, Journal

TOP = "/"  # the files' names start here
PRIVATE = 0o600  # what a deleted file comes back as, since its own mode is not recorded


@dataclass
class Earlier:
    garbled: list[Edit]  # these go back whole
    unread: list[str]  # the paths that cannot be read as memory
    before: Side  # the rest
    after: Side


def of(record: GuardRecord, journal: Journal) -> Earlier:
    garbled, unread, sides = [], [], (list[File](), list[File]())
    for path, (digest, _) in record.files.items():
        old = journal.versions.read(digest) if digest else None
        now, name = Path(path).read_bytes() if Path(path).is_file() else None, path.removeprefix(TOP)
        if old and now and damage.garbling(old, now):
            garbled.append(Edit(Path(path), name, now, old))
        elif (why := reading.refusal(path, old, now)) is not None:
            unread += [path] if why else []
        else:
            for side, content in zip(sides, (old, now), strict=True):
                side += [] if content is None else [File(name, content, mode=PRIVATE)]
    return Earlier(garbled, unread, Side(f"record {record.id}", sides[0]), Side("the memory", sides[1]))
