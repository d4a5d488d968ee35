"""The parts of `memconsole up` as commands of their own, for containers and service managers."""

import os
import socket
from enum import StrEnum
from typing import Annotated

import typer

from memconsole.cli import up
from memconsole.cli.common import connect, say
from memconsole.launcher import guard, processes
from memconsole.launcher.home import Home

# The wording worker runs at the lowest priority, so on a busy machine it answers late.
PING_SECONDS = 60

Port = Annotated[int, typer.Option(min=1, max=65535, help="The web process's port.")]


class Process(StrEnum):
    MODELS = "models"
    WEB = "web"
    WORKER = "worker"
    WORDING = "wording"
    BEAT = "beat"


def migrate() -> None:
    """Bring the database up to this version, and download the models."""
    up.prepare()
    say("The database is up to date.")


def serve(
    process: Process,
    host: Annotated[str, typer.Option(help="The address that the web process listens on.")] = processes.HOST,
    port: Port = 8000,
) -> None:
    """Run one process in the foreground, after `memconsole migrate`."""
    connect()
    up.check_redis()
    services = (processes.models(Home.find()), processes.web(port, host), *processes.workers())
    service = next(each for each in services if each.name == process)
    if service.background:
        os.nice(guard.LOWEST_PRIORITY)
    environment = {**os.environ, "MEMCONSOLE_HOME": str(Home.find().path), **service.environment}
    os.chdir("/")  # a user's files must not shadow modules
    os.execve(service.command[0], service.command, environment)


def ping(
    process: Process,
    port: Port = 8000,
    timeout: Annotated[float, typer.Option(min=0.1, help="How many seconds it has to answer.")] = PING_SECONDS,
) -> None:
    """Exit with 0 if this host's process is at work, and with 1 if not."""
    if process == Process.WEB:
        is_well = processes.is_healthy(port)
    elif process == Process.MODELS:
        is_well = processes.serves_models(Home.find(), timeout)
    else:
        is_well = _beats() if process == Process.BEAT else _answers(processes.NODES[process], timeout)
    say("ok" if is_well else f"The {process} process does not answer.")
    raise typer.Exit(int(not is_well))


def _beats() -> bool:
    """Beat takes no questions. It is known by the tick that it sends, and that a worker has carried out."""
    connect(migrated=False)
    from consolidation.tasks import are_running

    return are_running()


def _answers(node: str, timeout: float) -> bool:
    from celery import current_app

    connect(migrated=False)
    up.check_redis()
    return bool(current_app.control.ping([f"{node}@{socket.gethostname()}"], timeout=timeout))
