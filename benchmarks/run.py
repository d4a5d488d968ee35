"""Measures speed and size on a stack of its own, and prints a table. Exits with 1 if a target is missed."""

import argparse
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import guarding
from figures import report

from memconsole.launcher import processes, servers
from memconsole.launcher.home import Home
from memconsole.launcher.supervisor import Supervisor

PARTS = (
    "import",
    "gate",
    "merge",
    "footprint",
    "calls",
    "half-year",
    "recall",
    "pages",
    "isolation",
    "stalls",
    "guard",
)
SMALL, TYPICAL, MEDIUM = 1_000, 2_500, 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--notes", type=Path, help="Notes to use before generated ones, in any format that imports.")
    parser.add_argument("--largest", type=int, default=100_000, help="The largest space, in memories.")
    parser.add_argument("--home", type=Path, help="A data folder to keep, so that its spaces need not be built again.")
    options = parser.parse_args()
    if options.largest < SMALL:
        parser.error(f"--largest must be at least {SMALL}.")
    for name in ("DATABASE_URL", "REDIS_URL", "MEMCONSOLE_PUBLIC_URL"):  # never anyone's real servers
        os.environ.pop(name, None)
    os.environ.setdefault("HF_HOME", str(Path(__file__).parent.parent / ".cache" / "models"))
    os.environ["DJANGO_SETTINGS_MODULE"] = "memconsole.project.settings"
    import torch  # noqa: F401 (before memconsole sets its thread policy, so that the baselines keep the default)

    with TemporaryDirectory() as folder:
        os.environ["MEMCONSOLE_HOME"] = str(options.home or folder)
        parts = (part for part in PARTS if part in options.only)
        report(one for part in parts for one in (guarding.measure() if part == "guard" else _on_a_stack(part, options)))


def _on_a_stack(part: str, options: argparse.Namespace) -> Iterator[Any]:
    """Only the processes that the part measures, since workers would spend it testing and wording probes."""
    import django
    from django.core.management import call_command
    from django.db import connection

    home = Home.find()
    with Supervisor(home) as supervisor:
        supervisor.start(servers.postgres(home), servers.redis_server(home))
        django.setup()
        call_command("migrate", verbosity=0)
        if part != "import":  # whose baselines run in this process
            supervisor.start(processes.models(home))
        if part in ("footprint", "recall", "pages", "isolation", "stalls"):
            _start_web(supervisor)
        yield from _measure(part, options, supervisor)
        connection.close()


def _start_web(supervisor: Supervisor) -> None:
    from memconsole.access import keys, models

    with socket.create_server((processes.HOST, 0)) as free:
        port = free.getsockname()[1]
    os.environ["MEMCONSOLE_URL"] = f"http://{processes.HOST}:{port}"
    os.environ["MEMCONSOLE_KEY"] = keys.create(models.KeyRole.ADMIN)
    supervisor.start(processes.web(port))


def _measure(part: str, options: argparse.Namespace, supervisor: Supervisor) -> Iterator[Any]:
    import consolidating
    import gating
    import half_year
    import importing
    import isolation
    import merging
    import pages
    import recalling
    import stalls
    from corpus import Corpus

    corpus, largest = Corpus.read(options.notes) if options.notes else Corpus(), options.largest
    medium = min(MEDIUM, largest)
    if part == "footprint":
        gating.untidy_space(corpus, medium)
    if part in ("footprint", "isolation", "stalls"):
        supervisor.start(*processes.workers())
    sizes = sorted({size for size in (SMALL, TYPICAL, MEDIUM, largest) if size <= largest})
    return {
        "import": importing.measure(corpus),
        "gate": gating.measure(corpus, medium),
        "merge": merging.measure(corpus, SMALL),
        "footprint": consolidating.footprint(corpus, medium),
        "calls": consolidating.model_calls(corpus, SMALL // 4, SMALL),
        "half-year": half_year.measure(),
        "recall": recalling.measure(corpus, sizes),
        "pages": pages.measure(corpus, SMALL, largest),
        "isolation": isolation.measure(corpus),
        "stalls": stalls.measure(corpus),
    }[part]


if __name__ == "__main__":
    main()
