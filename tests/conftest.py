import os
import shutil
from dataclasses import replace

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.test import TransactionTestCase
from hypothesis import settings

from memconsole.core.vocabulary import Mode
from memconsole.files.judge import LocalJudge
from memconsole.launcher import servers
from memconsole.launcher.home import Home
from memconsole.launcher.supervisor import Supervisor
from memconsole.ml import embedder, entailment, onnx_embedder, serving
from memconsole.ml.hub import Model
from memconsole.ml.judge import JUDGE
from memconsole.store import spaces
from reviews import items
from tests.commands import commit, git, memconsole, write  # noqa: F401
from tests.helpers import empty_the_tables

pytest.register_assert_rewrite("tests.ledger", "tests.stack.faults", "tests.stack.harness")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


SLOW_FIXTURES = {"db", "transactional_db", "stack", "judge", "browser", "memconsole"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Only the tests that need no server and no model.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The tests that share a running stack go to one process, and first, since they take longest."""
    for item in items:
        if "stack" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("stack"))
    if config.getoption("--quick"):
        items[:] = [item for item in items if SLOW_FIXTURES.isdisjoint(item.fixturenames)]
        items[:] = [item for item in items if not item.get_closest_marker("models")]


@pytest.fixture(scope="session", autouse=True)
def models(pytestconfig):
    """The embedder's graph and the two large downloads. In the quick tier, any use of a model fails."""
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("--quick"):
            for owner, name in ((Model, "fetch"), (onnx_embedder, "of"), (serving, "_reply_to")):
                patch.setattr(owner, name, lambda *_: pytest.fail("Mark this test with `models`."))
        else:
            onnx_embedder.fetch(embedder.EMBEDDER.name)
            for model in (JUDGE, entailment.ENGLISH):  # or a test would spend its deadline on the download
                model.fetch()
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Runs before the test database is created: starts the embedded PostgreSQL and Redis."""
    home = Home.find()
    with Supervisor(home) as supervisor:
        shutil.rmtree(home.path / "postgres", ignore_errors=True)
        postgres = servers.postgres(home)
        supervisor.start(replace(postgres, command=[*postgres.command, "--fsync=off"]), servers.redis_server(home))
        yield


TransactionTestCase._fixture_teardown = lambda test_case: empty_the_tables()


@pytest.fixture
def space(transactional_db):
    cache.clear()
    return spaces.find_or_create("main", automatic_runs=False)


@pytest.fixture(autouse=True)
def no_worker_to_wait_for(monkeypatch):
    monkeypatch.setattr(items, "WORKER_SECONDS", 0)


@pytest.fixture
def mirror(space):
    return spaces.find_or_create("mirror", Mode.MIRROR)


@pytest.fixture
def owner(client, space):
    """A signed-in browser, without the browser."""
    client.force_login(User.objects.create_superuser("owner"))
    return client


@pytest.fixture(scope="session")
def judge():
    return LocalJudge()
