import pytest

from memconsole.cli import common


@pytest.fixture
def run(space, memconsole, monkeypatch):
    monkeypatch.setattr(common, "WORKER_SECONDS", 0)
    return memconsole
