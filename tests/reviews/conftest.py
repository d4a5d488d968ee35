import pytest

from reviews import items
from reviews.queues import changes


@pytest.fixture(autouse=True)
def no_worker_to_wait_for(monkeypatch):
    for module in (items, changes):
        monkeypatch.setattr(module, "WORKER_SECONDS", 0)
