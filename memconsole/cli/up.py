"""`memconsole up`."""

import os
import signal
from typing import Annotated

import typer

from memconsole.cli.access import sign_in_link
from memconsole.cli.common import connect, say
from memconsole.core.errors import UserError
from memconsole.launcher import processes
from memconsole.launcher.home import Home
from memconsole.launcher.supervisor import Supervisor

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def up(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on 127.0.0.1.")] = 8000,
    stop_with_parent: Annotated[bool, typer.Option(hidden=True)] = False,  # make passes no kill -9 on
) -> None:
    """Start the database, Redis, the workers and the console, in the foreground."""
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
    prepare()
    say("Starting the workers and the console...", error=True)
    supervisor.start(processes.models(home))
    os.environ[processes.SERVED_MODELS] = "1"
    supervisor.start(*processes.workers(), processes.web(port))
    say(f"\nmemconsole is running. Sign in with this link, which works once:\n\n    {sign_in_link()}\n")
    say(f"Data and logs are in {home.path}. Ctrl-C stops everything.")


def prepare() -> None:
    """What has to be done before any process starts."""
    from memconsole.ml import onnx_embedder
    from memconsole.ml.embedder import EMBEDDER
    from memconsole.ml.judge import JUDGE

    connect(migrated=False)
    check_redis()
    _migrate()
    for model in (model for model in (EMBEDDER, JUDGE) if not model.is_fetched()):
        say(f"Downloading the model {model.name}...", error=True)
        model.fetch()
    onnx_embedder.fetch(EMBEDDER.name)
    Home.find().create()
    Home.find().embedder_record.write_text(EMBEDDER.name)
    _warn_of_another_embedder()


def check_redis() -> None:
    import redis
    from django.conf import settings

    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=10).ping()
    except (redis.RedisError, ValueError) as error:
        raise UserError(f"Cannot reach Redis at REDIS_URL: {error}") from error


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import DatabaseError

    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise UserError(
            f"Cannot set up the database, which needs the pgvector extension: {str(error).splitlines()[0]}"
        ) from error


def _warn_of_another_embedder() -> None:
    from memconsole.store import embedding

    if names := ", ".join(embedding.stale().values_list("name", flat=True)):
        say(
            f"These spaces were embedded with another model, and stay closed until `memconsole reembed`: {names}",
            error=True,
        )
