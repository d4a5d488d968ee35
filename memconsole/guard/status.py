"""Where the guard is installed, what it guards there, and what it has done."""

import re
import shlex
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from memconsole.core.errors import InvalidInput
from memconsole.core.text import one_line
from memconsole.guard import commits, instructions
from memconsole.guard.guarded import Guarded
from memconsole.guard.hosts import HOSTS, OPENCLAW, OPENCLAW_MEMORY
from memconsole.guard.installing import GIT, settings_of
from memconsole.guard.journal import DAY, Action, Journal

COUNTED_DAYS, FILES_SHOWN = 30, 20


def lines(journal: Journal) -> Iterator[str]:
    recent = [record for record in journal.records() if record.at > time.time() - COUNTED_DAYS * DAY]
    for host in (*HOSTS, OPENCLAW, GIT):
        installed, firing = _installations(host), journal.firing(host)
        fired = firing.exists() and datetime.fromtimestamp(firing.stat().st_mtime).astimezone()
        where = f"in {', '.join(map(str, installed))}" if installed else "not in its settings"
        when = f"last fired {fired:%Y-%m-%d %H:%M}" if fired else "has never fired"
        yield f"{host}: {where}; {when}." if installed or fired else f"{host}: not installed."
        if installed or fired:
            yield from (f"  {line}" for line in coverage(host, next(iter(installed.values()), [])))
            counts = Counter(record.outcome for record in recent if record.host == host)
            yield f"  In {COUNTED_DAYS} days: " + ", ".join(f"{counts[one]:,} {one}" for one in Action) + "."
    if owed := len(journal.records("owed")):
        yield f"Changes still to be judged: {owed:,}."


def coverage(host: str, named: list[Path]) -> Iterator[str]:
    """What the host would guard in this folder, and anything that keeps it from running the guard."""
    project = Path.cwd()
    if host in HOSTS:
        yield from (f"It will not run: {why}." for why in HOSTS[host].why_off(project))
    if host == OPENCLAW:
        yield f"It guards {', '.join(map(str, named or OPENCLAW_MEMORY))} in each agent's workspace."
        return
    if host == GIT:
        guarded = Guarded.at(named or commits.MEMORY, instructions.repository_of(project))
    else:
        guarded = Guarded.at(named, project) if named else HOSTS[host].guarded(project, {}, {})
    paths = guarded.paths()
    yield "Here it guards:" if paths else "There is no memory file here yet. It will guard those that appear."
    yield from (f"  {one_line(str(path))}" for path in paths[:FILES_SHOWN])
    yield from [f"  and {len(paths) - FILES_SHOWN:,} more"] if paths[FILES_SHOWN:] else []


def _installations(host: str) -> dict[Path, list[Path]]:
    """Each file that has the guard's command, with the paths that the command names."""
    found = {}
    for for_project in (False, True):
        with suppress(InvalidInput, OSError, ValueError):  # outside a repository, git has no hooks
            path = settings_of(host, for_project=for_project)
            if command := re.search(rf"""hook(?: |",\s*"){host}\b([^"|\n]*)""", path.read_text()):
                words = shlex.split(command[1])
                found[path] = [Path(name) for flag, name in pairwise(words) if flag == "--guard"]
    return found
