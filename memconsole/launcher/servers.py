"""The embedded PostgreSQL and Redis. They listen on Unix sockets alone, in folders that only their owner can enter."""

import os
import pwd
import shutil
import signal
import stat
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
import redis

from memconsole.core.errors import UserError
from memconsole.launcher import binaries
from memconsole.launcher.home import DATABASE, Home, is_root
from memconsole.launcher.supervisor import Service

# Under root, PostgreSQL runs with an id from this range, which Linux distributions leave unassigned.
# Sharing "nobody" would let every other process of that account read the memories.
PRIVATE_IDS = range(65_432, 65_000, -1)

POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_permissions": "0700",
    "jit": "off",  # compiling takes longer than the searches do
    "random_page_cost": "1.1",
    "work_mem": "16MB",
    # A failed statement and its details would put memory text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


def postgres(home: Home) -> Service:
    programs, data = binaries.ensure(home), home.path / "postgres"
    sockets = home.socket_folder("postgres")
    account = _private_account(data) if is_root() else None
    if account:
        home.path.chmod(home.path.stat().st_mode | stat.S_IXOTH)
        os.chown(sockets, account, account)
    if not data.exists():
        _create_cluster(home, programs, data, account)
    settings = {**POSTGRES_SETTINGS, "unix_socket_directories": str(sockets)}
    command = [str(programs / "postgres"), "-D", str(data), *(f"--{name}={value}" for name, value in settings.items())]
    command, account = _run_as(account, command, home)
    environment = {"PGPORT": "5432", **_past_a_stale_lock(data)}
    return Service("postgres", command, lambda: _has_database(sockets), environment, signal.SIGINT, 20, account)


def redis_server(home: Home) -> Service:
    """Describes the embedded Redis. It keeps nothing on disk, because all that matters is in PostgreSQL."""
    folder = home.socket_folder("redis")
    options = ["--port", "0", "--unixsocket", str(home.redis_socket), "--unixsocketperm", "700", "--save", ""]
    command = [str(binaries.ensure(home) / "redis-server"), *options, "--dir", str(folder)]
    return Service("redis", command, lambda: _answers(home.redis_socket), {"LC_ALL": "C"})


def _past_a_stale_lock(data: Path) -> dict[str, str]:
    """After a crash the lock file names a process id that may still exist, unreaped or given out again.

    This is how pg_ctl says that an id is no server's. PostgreSQL still refuses if the old shared memory is in use.
    """
    lock = data / "postmaster.pid"
    return {"PG_GRANDPARENT_PID": lock.read_text().partition("\n")[0]} if lock.exists() else {}


def _private_account(data: Path) -> int:
    taken = {entry.pw_uid for entry in pwd.getpwall()}
    free = next(number for number in PRIVATE_IDS if number not in taken)
    if data.exists() and not data.stat().st_uid:  # a copy made by root
        _give(data, free)
    return data.stat().st_uid if data.exists() else free


def _create_cluster(home: Home, programs: Path, data: Path, account: int | None) -> None:
    """Built beside its place and then renamed, so an interrupted first start leaves no half cluster."""
    draft = data.with_name("postgres.new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    builder = pwd.getpwnam("nobody").pw_uid if account else None  # initdb insists on an account with a name
    _give(draft, builder)
    options = ["--auth=trust", "--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    command = [str(programs / "initdb"), str(draft), f"--username={DATABASE}", *options]
    command, user = _run_as(builder, command, home)
    identity: dict[str, Any] = {"user": user, "group": user, "extra_groups": []} if user else {}
    done = subprocess.run(command, capture_output=True, text=True, cwd="/", **identity)
    if done.returncode:
        raise UserError(f"Cannot create the database in {home.path}: {' '.join(done.stderr.split())}")
    _give(draft, account)
    draft.rename(data)


def _give(folder: Path, account: int | None) -> None:
    if account:
        for path in (folder, *folder.rglob("*")):
            os.chown(path, account, account, follow_symlinks=False)


def _run_as(account: int | None, command: list[str], home: Home) -> tuple[list[str], int | None]:
    """The command, and the account to start it under.

    A folder above the data folder may be closed to other accounts, as /root is. It is not ours to open, so PostgreSQL
    then keeps root's right to pass file permissions, and nothing else of root's.
    """
    closed = [folder for folder in home.path.parents if not folder.stat().st_mode & stat.S_IXOTH]
    if not account or not closed:
        return command, account
    if not (setpriv := shutil.which("setpriv")):
        raise UserError(
            f"PostgreSQL cannot run as root, and no other account can enter {closed[0]}. Set MEMCONSOLE_HOME."
        )
    ids = [f"--reuid={account}", f"--regid={account}", "--clear-groups", "--pdeathsig=keep"]
    rights = ["--inh-caps=+dac_override", "--ambient-caps=+dac_override", "--securebits=+no_setuid_fixup"]
    return [setpriv, *ids, *rights, *command], None


def _has_database(sockets: Path) -> bool:
    address = f"host={sockets} port=5432 user={DATABASE} dbname=postgres"
    with suppress(psycopg.OperationalError), psycopg.connect(address, autocommit=True) as server:
        if not server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [DATABASE]).fetchone():
            server.execute(f"CREATE DATABASE {DATABASE}")
        return True
    return False


def _answers(socket: Path) -> bool:
    with suppress(redis.ConnectionError), redis.Redis(unix_socket_path=str(socket)) as server:
        return bool(server.ping())
    return False
