"""Which paths of this machine the console watches, and for which mirror.

They are kept in the data folder and not in the database, so no export or other host ever makes a console read a path.
"""

import json
from contextlib import suppress
from pathlib import Path

from memconsole.launcher.home import Home
from memconsole.store.models import Space

FOLDER = "watched"


def save(space: Space, path: Path) -> None:
    file = Home.find().folder(FOLDER) / _name(space)
    draft = file.with_suffix(".draft")
    draft.write_text(json.dumps({"path": str(path)}))
    draft.replace(file)


def drop(space: Space) -> None:
    (Home.find().path / FOLDER / _name(space)).unlink(missing_ok=True)


def path_of(space: Space) -> Path | None:
    with suppress(FileNotFoundError):
        return Path(json.loads((Home.find().path / FOLDER / _name(space)).read_text())["path"])
    return None


def watched() -> list[tuple[Space, Path]]:
    ids = [int(file.name.partition("-")[0]) for file in (Home.find().path / FOLDER).glob("[0-9]*-*.json")]
    found = ((space, path_of(space)) for space in Space.objects.filter(pk__in=ids).order_by("pk"))
    return [(space, path) for space, path in found if path]


def _name(space: Space) -> str:
    """Names the space by id and time, since another database on this data folder would reuse the id."""
    return f"{space.pk}-{space.created_at:%Y%m%d%H%M%S%f}.json"
