import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher import processes
from memconsole.launcher.home import Home
from memconsole.launcher.supervisor import Supervisor
from memconsole.ml import embedder, serving, turns
from tests.stack.faults import frozen

EMBEDS = """
import sys
from memconsole.ml import embedder
print(embedder.embed(["One.", "Two words."])[1][0])
print("torch" in sys.modules or "onnxruntime" in sys.modules)
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("served"))
    with Supervisor(home) as supervisor:
        supervisor.start(processes.models(home))
        yield {**os.environ, "MEMCONSOLE_HOME": str(home.path)}


def embedded_in(environment):
    done = subprocess.run([sys.executable, "-c", EMBEDS], env=environment, capture_output=True, text=True, check=True)
    value, has_a_model = done.stdout.split()
    return float(value), has_a_model == "True"


def test_a_command_gets_the_same_vectors_from_the_server_and_loads_no_model(served):
    value, has_a_model = embedded_in(served)
    assert np.isclose(value, embedder.embed(["Two words."])[0][0], atol=1e-5) and not has_a_model


def test_a_command_that_is_set_to_another_model_loads_its_own(served):
    assert embedded_in({**served, "MEMCONSOLE_EMBEDDER": str(embedder.EMBEDDER.fetch())})[1]


def test_a_process_beside_a_server_that_stays_away_fails_and_does_not_load_its_own(monkeypatch):
    monkeypatch.setenv(processes.SERVED_MODELS, "1")
    monkeypatch.setattr(serving, "RESTART_SECONDS", 0)
    with pytest.raises(ModelUnavailable, match="models process"):
        embedder.embed(["One."])


def test_a_call_to_a_server_that_hangs_fails(served, monkeypatch):
    monkeypatch.setenv("MEMCONSOLE_HOME", served["MEMCONSOLE_HOME"])
    monkeypatch.setattr(serving, "_idle", [])
    monkeypatch.setattr(serving, "PONG_SECONDS", 0.1)
    (server,) = (
        one
        for one in psutil.Process().children(recursive=True)
        if one.cmdline()[-1:] == ["memconsole.ml.server"]
        and one.environ()["MEMCONSOLE_HOME"] == served["MEMCONSOLE_HOME"]
    )
    with frozen(server), pytest.raises(ModelUnavailable, match="does not answer"):
        embedder.embed(["Nobody hears this."])


def queued_up(model, *names):
    """Threads that wait for the model, which the caller holds, and the list of who has had it."""
    order = []

    def use(name):
        with turns.background(name.startswith("background")), model:
            order.append(name)

    threads = [threading.Thread(target=use, args=[name]) for name in names]
    for waiting, thread in enumerate(threads, 1):
        thread.start()
        while len(model.waiting) < waiting:
            time.sleep(0.001)
    return threads, order


def test_whoever_waits_for_an_answer_goes_ahead_of_background_work():
    model = turns.Turns()
    with model:
        threads, order = queued_up(model, "background", "first", "second")
    for thread in threads:
        thread.join()
    assert order == ["first", "second", "background"]


def test_background_work_leaves_the_gap_between_two_calls_of_a_gate(monkeypatch):
    model, now = turns.Turns(), [0.0]
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: now[0]))

    def in_the_background():
        with turns.background(), model:
            order.append("background")

    order, thread = [], threading.Thread(target=in_the_background)
    with model:
        thread.start()
        while not model.waiting:
            time.sleep(0.001)
    thread.join(0.05)
    with model:
        order.append("second call")
    now[0] += turns.GRACE_SECONDS
    thread.join()
    assert order == ["second call", "background"]


def test_background_work_that_is_overdue_goes_ahead_once(monkeypatch):
    model, now = turns.Turns(), [0.0]
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: now[0]))
    with model:
        threads, order = queued_up(model, "gate", "background", "background again")
        now[0] += turns.LEAST_PATIENCE_SECONDS + 1
    threads[0].join()
    now[0] += turns.GRACE_SECONDS
    threads[2].join()
    assert order == ["background", "gate", "background again"]
