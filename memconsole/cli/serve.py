"""Running the console: `up`, and its parts as commands of their own, for containers and service managers."""

import os
import signal
import socket
from typing import Annotated, Literal

import typer

from memconsole.cli.common import connect, fetch_models, link, say
from memconsole.core.errors import UserError
from memconsole.launcher import guard, processes
from memconsole.launcher.home import Home
from memconsole.launcher.supervisor import Supervisor

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# The wording worker runs at the lowest priority, so on a busy machine it answers late.
PING_SECONDS = 60

Port = Annotated[int, typer.Option(min=1, max=65535, help="The web process's port.")]
Process = Literal["models", "web", "worker", "wording", "beat"]


def up(
    port: Port = 8000,
    stop_with_parent: Annotated[bool, typer.Option(hidden=True)] = False,  # make passes no kill -9 on
) -> None:
    """Start the database, Redis, the workers and the console on 127.0.0.1, in the foreground."""
    home, parent = Home.find(), os.getppid()
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup stays in force
            signal.signal(number, _stop)
    try:
        with Supervisor(home) as supervisor:
            _start(home, supervisor, port)
            supervisor.watch(until=lambda: stop_with_parent and os.getppid() != parent)
    except KeyboardInterrupt:
        say(f"Stopped. The data stays in {home.path}.", error=True)
        os._exit(0)  # a download's threads would keep Python alive until it ends


def _stop(*_: object) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _start(home: Home, supervisor: Supervisor, port: int) -> None:
    from memconsole.launcher import servers

    processes.check_port(port)
    (home.path / "url").write_text(f"http://{processes.HOST}:{port}")
    embedded = {"DATABASE_URL": servers.postgres, "REDIS_URL": servers.redis_server}
    supervisor.start(*(server(home) for variable, server in embedded.items() if not os.environ.get(variable)))
    _prepare()
    from memconsole.access import people

    say("Starting the workers and the console...", error=True)
    supervisor.start(processes.models(home))
    os.environ[processes.SERVED_MODELS] = "1"
    supervisor.start(*processes.workers(), processes.web(port))
    sign_in = link("login-link", people.create_login_token("owner"))
    say(f"\nmemconsole is running. Sign in with this link, which works once:\n\n    {sign_in}\n")
    say(f"Data and logs are in {home.path}. Ctrl-C stops everything.")


def _prepare() -> None:
    """What has to be done before any process starts."""
    connect(migrated=False)
    from django.core.management import call_command
    from django.db import DatabaseError

    from memconsole.ml.embedder import EMBEDDER
    from memconsole.store import embedding

    _check_redis()
    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"Cannot set up the database, which needs the pgvector extension: {cause}") from error
    fetch_models()
    Home.find().create()
    Home.find().embedder_record.write_text(EMBEDDER.name)
    if names := ", ".join(embedding.stale().values_list("name", flat=True)):
        closed = "These spaces were embedded with another model, and stay closed until `memconsole reembed`"
        say(f"{closed}: {names}", error=True)


def _check_redis() -> None:
    import redis
    from django.conf import settings

    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=10).ping()
    except (redis.RedisError, ValueError) as error:
        raise UserError(f"Cannot reach Redis at REDIS_URL: {error}") from error


def migrate() -> None:
    """Bring the database up to this version, and download the models."""
    _prepare()
    say("The database is up to date.")


def serve(
    process: Process,
    host: Annotated[str, typer.Option(help="The address that the web process listens on.")] = processes.HOST,
    port: Port = 8000,
) -> None:
    """Run one process in the foreground, after `memconsole migrate`."""
    connect()
    _check_redis()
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
    if process == "web":
        is_well = processes.is_healthy(port)
    elif process == "models":
        is_well = processes.serves_models(Home.find(), timeout)
    else:
        is_well = _answers(process, timeout)
    say("ok" if is_well else f"The {process} process does not answer.")
    raise typer.Exit(int(not is_well))


def _answers(process: Process, timeout: float) -> bool:
    """Beat takes no questions. It is known by the tick that it sends, and that a worker has carried out."""
    connect(migrated=False)
    if process == "beat":
        from consolidation.tasks import are_running

        return are_running()
    from celery import current_app

    _check_redis()
    return bool(current_app.control.ping([f"{process}@{socket.gethostname()}"], timeout=timeout))
