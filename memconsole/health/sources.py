"""Which paths of this machine the console watches, and for which mirror.

They are kept in the data folder and not in the database, so no export or other host ever makes a console read a path.
"""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from memconsole.guard.private import write
from memconsole.launcher.home import Home
from memconsole.store.models import Space

FOLDER = "watched"


@dataclass(frozen=True)
class Watch:
    path: Path
    is_writable: bool = False
    is_paused: bool = False


def save(space: Space, watch: Watch) -> None:
    Home.find().folder(FOLDER)
    write(_file(space), json.dumps(asdict(watch), default=str).encode())


def drop(space: Space) -> None:
    _file(space).unlink(missing_ok=True)
    drop_copies(space)


def of(space: Space) -> Watch | None:
    with suppress(FileNotFoundError):
        fields = json.loads(_file(space).read_text())
        return Watch(**fields | {"path": Path(fields["path"])})
    return None


def watched() -> list[tuple[Space, Watch]]:
    ids = [int(file.name.partition("-")[0]) for file in (Home.find().path / FOLDER).glob("[0-9]*-*.json")]
    found = ((space, of(space)) for space in Space.objects.filter(pk__in=ids).order_by("pk"))
    return [(space, watch) for space, watch in found if watch]


def copies(space: Space) -> Path:
    """The folder for what the console keeps of the space's files."""
    (folder := _file(space).with_suffix("")).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def drop_copies(space: Space) -> None:
    shutil.rmtree(_file(space).with_suffix(""), ignore_errors=True)


def _file(space: Space) -> Path:
    """Names the space by id and time, since another database on this data folder would reuse the id."""
    return Home.find().path / FOLDER / f"{space.pk}-{space.created_at:%Y%m%d%H%M%S%f}.json"
