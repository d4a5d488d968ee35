"""A stack to do harm to, and the means to catch it in the middle of its work."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count

import httpx
import psutil
import psycopg
import redis
from celery import Celery
from django.conf import settings

from memconsole.launcher import binaries, processes
from memconsole.launcher.home import Home
from memconsole.ml.embedder import EMBEDDER
from memconsole.ml.entailment import ENGLISH
from memconsole.ml.judge import JUDGE
from tests.ledger import assert_whole
from tests.stack.harness import Stack, eventually

# Every test folds these, each in a scope of its own. The results are cached, so a new worker loads no model.
TWINS = ["Odile signs the leases.", "Odile signs the leases!"]
OTHER_SESSIONS = "pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
# The transaction that has written to the ledger, and waits to move the probes.
PUBLISHING = """
    SELECT backend_xid::text FROM pg_stat_activity JOIN pg_locks waiting USING (pid) JOIN pg_locks held USING (pid)
    WHERE NOT waiting.granted AND waiting.relation = 'probes_probemove'::regclass
    AND held.mode = 'RowExclusiveLock' AND held.relation = 'store_entry'::regclass
"""
SCOPES = (f"user-{number}" for number in count())


class Victim(Stack):
    """It starts with the servers' programs and three models. Any other model has to come from the hub."""

    def __init__(self, folder, hub):
        super().__init__(folder, HF_HOME=str(folder / "models"), HF_ENDPOINT=hub.url, no_proxy="127.0.0.1")
        self.environment.pop("HF_HUB_CACHE", None)
        self.hub, self.servers = hub, Home(self.home)
        (folder / "models" / "hub").mkdir(parents=True)
        for cached in (model.fetch().parents[1] for model in (EMBEDDER, JUDGE, ENGLISH)):
            (folder / "models" / "hub" / cached.name).symlink_to(cached)
        programs = self.servers.folder("servers")
        programs.chmod(0o755)
        (programs / "bin").symlink_to(binaries.ensure(Home.find()))
        (programs / "installed-at").write_text(str(programs))
        self.redis = redis.Redis(unix_socket_path=str(self.servers.redis_socket))

    def service(self, name):
        """The process under the guard that writes to this service's log."""
        log = str(self.home / "logs" / f"{name}.log")
        guards = psutil.Process(self.process.pid).children()
        return next(guard.children()[0] for guard in guards if log in (file.path for file in guard.open_files()))

    def database(self, **options):
        return psycopg.connect(self.servers.database_url, **options)

    def sql(self, query, *values):
        with self.database(autocommit=True) as database:
            return database.execute(query, values).fetchall()

    def broker(self):
        app = Celery(broker=f"redis+socket://{self.servers.redis_socket}", set_as_current=False)
        app.conf.update(broker_transport_options=settings.CELERY_BROKER_TRANSPORT_OPTIONS)
        app.conf.update(task_default_queue=processes.RUNS_QUEUE, task_ignore_result=True)
        return app

    def write(self, space, *texts, **fields):
        self.call("PUT", space, {"automatic_runs": False})
        written = self.call("POST", f"{space}/memories", {"memories": [{"text": text, **fields} for text in texts]})
        return [result["id"] for result in written["results"]]

    def twins(self):
        return self.write("twins", *TWINS, scope={"user": next(SCOPES)})

    def states(self, ids):
        return [self.sql("SELECT state FROM store_memory WHERE id = %s", memory_id)[0][0] for memory_id in ids]

    def attempts(self, job):
        return self.sql("SELECT attempts FROM consolidation_run WHERE id = %s", job["id"])[0][0]

    def await_probes(self, space):
        eventually(lambda: self.sql("SELECT FROM store_space WHERE name = %s AND tested_revision = revision", space))

    def is_in_a_transaction(self):
        return bool(self.sql(f"SELECT FROM {OTHER_SESSIONS} AND state <> 'idle'"))

    def queued(self):
        """The names of the tasks that wait in Redis."""
        messages = self.redis.lrange(f"memconsole:{processes.RUNS_QUEUE}", 0, -1)
        return [json.loads(message)["headers"]["task"] for message in messages]

    @contextmanager
    def publishing(self):
        """A run that has written its changeset, and cannot move the probes or commit until the block ends."""
        holder = self.database()
        try:
            holder.execute("LOCK probes_probemove IN SHARE MODE")
            job = self.call("POST", "twins/runs", {})
            eventually(lambda: self.sql(PUBLISHING))
            yield job
        finally:
            holder.close()

    def assert_whole(self):
        with self.database() as database:
            database.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            assert_whole(database)

    def assert_folded_once(self, twins, job, *, attempts):
        done = self.finish("twins", job)
        assert (done["status"], done["error"], self.attempts(job)) == ("done", None, attempts)
        assert self.states(twins) == ["current", "superseded"]
        left = self.sql("SELECT changeset_id::text FROM store_entry WHERE memory_id = %s AND kind <> 'add'", twins[1])
        assert left == [(done["ledger_id"],)]
        self.assert_whole()


class Writers:
    """Clients that write batch after batch through whatever happens, and never send one again."""

    CLIENTS, BATCH = 12, 3

    def __init__(self, stack, space):
        self.stack, self.space, self.numbers = stack, space, count()
        self.acknowledged, self.refusals, self._enough = {}, set(), threading.Event()
        self._threads = [threading.Thread(target=self._write) for _ in range(self.CLIENTS)]

    def __enter__(self):
        self.stack.call("PUT", self.space, {"automatic_runs": False})
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._enough.set()
        for thread in self._threads:
            thread.join()

    def await_more(self):
        target = len(self.acknowledged) + self.CLIENTS * self.BATCH
        eventually(lambda: len(self.acknowledged) >= target)

    def assert_nothing_lost(self):
        query = "SELECT m.id::text, text FROM store_memory m JOIN store_space s ON s.id = space_id WHERE name = %s"
        stored = dict(self.stack.sql(f"{query} AND state = 'current'", self.space))
        assert self.acknowledged.items() <= stored.items()
        assert len(stored) == self.BATCH * len({text.split()[1] for text in stored.values()})
        assert self.refusals <= {503}

    def _write(self):
        with self.stack.client() as client:
            while not self._enough.is_set():
                number = next(self.numbers)
                texts = [f"Crate {number} has a label on side {side}." for side in range(self.BATCH)]
                body = {"memories": [{"text": text, "durable": False} for text in texts]}
                with suppress(httpx.TransportError):
                    reply = client.post(f"/api/v1/spaces/{self.space}/memories", json=body)
                    if reply.is_success:
                        self.acknowledged.update(zip((r["id"] for r in reply.json()["results"]), texts, strict=True))
                        continue
                    self.refusals.add(reply.status_code)
                self._enough.wait(0.5)


@contextmanager
def frozen(process, unless=lambda: False):
    """Stopped as by SIGSTOP, at a moment when `unless` does not hold."""

    def freeze():
        process.resume()
        time.sleep(0.1)
        process.suspend()
        return not unless()

    try:
        eventually(freeze)
        yield
    finally:
        process.resume()
