"""Faults against real processes. No acknowledged write is lost, nothing is half-applied, and work resumes by itself."""

import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
import redis

from memconsole.core import limits
from memconsole.launcher import processes
from memconsole.ml.reranker import RERANKER
from tests.stack.faults import OTHER_SESSIONS, PUBLISHING, TWINS, Victim, Writers, frozen
from tests.stack.harness import alive, eventually, one_line
from tests.stack.hub import Hub

pytestmark = pytest.mark.xdist_group("faults")

SECOND_IS_PUBLISHING = """
    SELECT FROM consolidation_run, pg_stat_activity
    WHERE id = %s AND attempts = 2 AND stage LIKE 'Checking%%'
    AND application_name = 'second' AND wait_event_type = 'Lock'
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    with Hub(RERANKER) as hub:
        stack = Victim(tmp_path_factory.mktemp("faults"), hub)
        yield stack
        stack.stop()
        hub.shutdown()


@pytest.fixture
def victim(installed):
    return installed if installed.is_running else installed.start()


def test_a_model_that_cannot_be_downloaded_stops_only_what_needs_it_and_only_until_it_can(victim):
    victim.hub.refuses = lambda path: True
    victim.call("PUT", "ranked", {"automatic_runs": False})
    victim.sql("UPDATE store_space SET rerank = true WHERE name = 'ranked' RETURNING id")
    twins, cause = victim.write("ranked", *TWINS), f"Cannot download the model {RERANKER.name}"
    failed = victim.finish("ranked", victim.call("POST", "ranked/runs", {}))
    assert failed["status"] == "failed" and cause in failed["error"] and victim.states(twins) == ["current"] * 2

    victim.hub.refuses = lambda path: path.endswith(".safetensors")  # what half a download leaves is no model
    with victim.client() as client:
        for _ in range(2):
            refusal = client.post("/api/v1/spaces/ranked/recall", json={"query": "Who signs?"})
            assert refusal.status_code == 503 and cause in refusal.json()["detail"]
    assert victim.call("POST", "ranked/recall", {"query": "Who signs?", "rerank": False})["results"]

    victim.hub.refuses = lambda path: False
    victim.await_probes("ranked")
    assert victim.call("POST", "ranked/recall", {"query": "Who signs?"})["results"]
    assert victim.finish("ranked", victim.call("POST", "ranked/runs", {}))["ledger_id"]
    victim.assert_whole()


def test_a_task_delivered_twice_is_carried_out_once(victim):
    twins, ((space_id,),) = victim.twins(), victim.sql("SELECT id FROM store_space WHERE name = 'twins'")
    with victim.broker() as broker:
        worker = broker.control.inspect([f"worker@{socket.gethostname()}"], timeout=60)

        def taken_and_busy():
            (stats,), (active,) = worker.stats().values(), worker.active().values()
            return stats["total"]["consolidation.work"], sum(task["id"] == "again" for task in active)

        def deliver_again():
            taken, _ = taken_and_busy()
            broker.send_task("consolidation.work", [space_id], task_id="again")
            eventually(lambda: (now := taken_and_busy())[0] > taken and not now[1])

        with victim.publishing() as job:
            deliver_again()
        victim.finish("twins", job)
        deliver_again()
    victim.assert_folded_once(twins, job, attempts=1)


def test_a_worker_killed_while_it_publishes_lands_nothing_and_the_next_lands_it_all(victim):
    twins = victim.twins()
    with victim.publishing() as job:
        worker = victim.service("worker")
        worker.kill()
        eventually(lambda: not alive(worker))
        assert victim.states(twins) == ["current", "current"]
    victim.assert_folded_once(twins, job, attempts=2)


def test_of_two_workers_that_publish_one_run_only_the_one_with_the_lease_lands_it(victim, request):
    twins = victim.twins()
    command, environment = processes.workers()[0].command, {**victim.environment, "PGAPPNAME": "second"}
    with victim.publishing() as job, frozen(victim.service("worker")):
        ((first,),) = victim.sql(PUBLISHING)
        second = subprocess.Popen([*command, "--hostname=second@%h"], env=environment, cwd=victim.home)
        request.addfinalizer(lambda: (second.kill(), second.wait()))
        # In place of the half minute after which the lease of a worker that hangs runs out.
        victim.sql("UPDATE consolidation_run SET lease_until = now() WHERE id = %s RETURNING id", job["id"])
        eventually(lambda: victim.sql(SECOND_IS_PUBLISHING, job["id"]))
    victim.assert_folded_once(twins, job, attempts=2)
    assert victim.sql("SELECT pg_xact_status(%s::xid8)", first) == [("aborted",)]


@pytest.mark.parametrize("fault", ["flushed", "killed"])
def test_a_run_whose_task_is_lost_with_redis_still_starts(victim, fault):
    twins = victim.twins()
    with frozen(victim.service("worker"), unless=victim.is_in_a_transaction):
        eventually(lambda: victim.queued())  # beat's tasks pile up, so the worker has stopped taking any
        job = victim.call("POST", "twins/runs", {})
        assert "consolidation.work" in victim.queued()
        victim.redis.flushall() if fault == "flushed" else victim.service("redis").kill()
        written = victim.write("meanwhile", f"Redis has been {fault}.", durable=False)
    victim.assert_folded_once(twins, job, attempts=1)
    assert victim.states(written) == ["current"]


def test_postgres_killed_under_writes_loses_none_that_it_acknowledged(victim):
    twins, web = victim.twins(), victim.service("web")
    note = {
        "json": {"memories": [{"text": "The lift is slow.", "durable": False}]},
        "headers": {"Idempotency-Key": "1"},
    }
    with Writers(victim, "crates") as writers, victim.client() as client, ThreadPoolExecutor() as pool:
        with victim.publishing() as job, victim.database(autocommit=True) as session:
            behind_the_run = pool.submit(client.post, "/api/v1/spaces/twins/memories", **note)
            eventually(lambda: victim.sql("SELECT FROM access_receipt"))
            writers.await_more()
            # A session that is busy outlives the server, and until it ends no other server can start.
            with frozen(psutil.Process(session.info.backend_pid)):
                victim.service("postgres").kill()
                eventually(lambda: victim.log.read_text().count("The postgres process stopped") >= 4)
        writers.await_more()
        cut_off = behind_the_run.result()
        assert cut_off.status_code == 503 and "database" in cut_off.json()["detail"]
        assert client.post("/api/v1/spaces/twins/memories", **note).json()["results"][0]["outcome"] == "stored"
    writers.assert_nothing_lost()
    victim.assert_folded_once(twins, job, attempts=2)
    assert alive(web)


def test_the_first_request_after_every_pooled_connection_has_died_is_answered(victim):
    victim.call("PUT", "pooled", {})
    with ThreadPoolExecutor(10) as pool, victim.database() as holder:
        holder.execute("LOCK access_key")
        for _ in range(10):
            pool.submit(victim.call, "GET", "pooled")
        eventually(lambda: len(victim.sql("SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'")) >= 10)
    ended = victim.sql(f"SELECT pid, pg_terminate_backend(pid) FROM {OTHER_SESSIONS}")
    eventually(lambda: not any(psutil.pid_exists(pid) for pid, _ in ended))
    assert victim.call("GET", "pooled")["name"] == "pooled"


def test_an_upload_at_its_limit_is_stored_and_one_past_any_limit_leaves_nothing(victim):
    def padded(text, size):
        return json.dumps({"memories": [{"text": text, "durable": False}]}).encode().ljust(size)

    def files(count, lines):
        notes = "".join(f"Shelf {number} is full.\n" for number in range(lines))
        return [("files", (f"{number}.txt", notes)) for number in range(count)]

    victim.call("PUT", "full", {"automatic_runs": False})
    with victim.client() as client:
        too_much = padded("The last straw.", limits.REQUEST_BYTES + 1)
        for content in (too_much, iter([too_much])):  # with its length, and in chunks without
            refusal = client.post("/api/v1/spaces/full/memories", content=content)
            assert refusal.status_code == 413 and "larger than 20 MB" in refusal.json()["detail"]
        client.get(victim.link)
        client.get("/spaces/full/import/")
        for upload, cause in (
            (files(1, limits.UPLOAD_NOTES + 1), "an upload takes 5,000"),
            (files(limits.UPLOAD_FILES + 1, 1), "An upload takes 1,000 files"),
            ([("files", ("large.txt", too_much))], "larger than 20 MB"),
        ):
            token = {"X-CSRFToken": client.cookies["memconsole_csrf"]}
            assert cause in client.post("/spaces/full/import/", files=upload, headers=token).text
        assert victim.call("GET", "full")["revision"] == 0
        client.post("/api/v1/spaces/full/memories", content=padded("It just fits.", limits.REQUEST_BYTES))
    assert [memory["text"] for memory in victim.call("GET", "full/memories")["items"]] == ["It just fits."]


def test_the_whole_stack_killed_under_writes_starts_again_where_it_was(victim):
    twins = victim.twins()
    with Writers(victim, "barrels") as writers, victim.publishing() as job:
        writers.await_more()
        everything = [psutil.Process(victim.process.pid), *victim.descendants()]
        for how in (signal.SIGSTOP, signal.SIGKILL):  # stopped first, so that none sees another die and tidies up
            for process in everything:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(how)
    victim.process.wait()
    victim.start()
    writers.assert_nothing_lost()
    victim.assert_folded_once(twins, job, attempts=2)


def test_killing_the_command_alone_leaves_no_process(victim):
    started = victim.descendants()
    assert len(started) > 10
    victim.process.kill()
    victim.process.wait()
    eventually(lambda: not any(map(alive, started)), seconds=40)


def test_without_a_model_that_it_needs_the_command_says_so_in_one_line_and_stops_its_servers(installed):
    installed.stop()
    done = installed.run("up", "--port", installed.port, MEMCONSOLE_JUDGE_BASE="example/absent")
    assert "Cannot download the model example/absent" in one_line(done)
    with pytest.raises(redis.ConnectionError):
        installed.redis.ping()
    assert not (installed.home / "postgres" / "postmaster.pid").exists()


def test_the_models_process_is_the_only_one_with_torch_and_callers_outlast_its_death(victim):
    victim.twins()
    has_torch = victim.each(lambda process: any("libtorch" in mapped.path for mapped in process.memory_maps()))
    assert [process for process in has_torch if has_torch[process]] == [victim.service("models")]
    victim.service("models").kill()
    assert victim.call("POST", "twins/recall", {"query": "Who is it that signs our leases?"})["results"]


def test_a_models_process_that_hangs_holds_no_request_for_ever_and_is_replaced(victim):
    victim.write("hung", "The van is green.")
    models, question = victim.service("models"), {"query": "Which colour has the van?"}
    models.suspend()
    assert victim.run("ping", "models", "--timeout", "1").returncode == 1
    with victim.client() as client:
        assert client.post("/api/v1/spaces/hung/recall", json=question, timeout=120).status_code in (200, 503)
    eventually(lambda: not alive(models))
    assert victim.call("POST", "hung/recall", question)["results"]
