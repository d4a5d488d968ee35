"""Pages whose cost must not follow the size of the space."""

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memconsole.access import pages
from memconsole.core import limits
from memconsole.files.formats.folders import File
from memconsole.health import tasks
from memconsole.loading import load
from memconsole.store import figures
from tests.helpers import PERSON, write

LISTS = ("", "memories/", "probes/", "entities/", "ledger/entries/", "review/new/", "health/", "health/decay/")


def notes(start, end):
    return [f"Locker {n} belongs to Person{n}." for n in range(start, end)]


def test_a_page_makes_as_many_queries_for_many_memories_as_for_few(owner, space):
    def queries(texts):
        record = load.store(space, load.read([File("a.md", "\n\n".join(texts).encode())]), PERSON).record
        counted = []
        for page in (*LISTS, f"import/{record.id}/"):
            owner.get(f"/spaces/main/{page}")  # the first visit after a change looks for alerts
            with CaptureQueriesContext(connection) as captured:
                assert owner.get(f"/spaces/main/{page}").status_code == 200
            counted.append(len(captured))
        return counted

    assert queries(notes(0, 3)) == queries(notes(3, 30))


def test_a_large_space_shows_the_totals_that_a_worker_counted(owner, space, monkeypatch):
    monkeypatch.setattr(figures, "LARGE", 2)
    (memory, *_) = write(space, *notes(0, 3))
    tasks.count()
    write(space, *notes(3, 5))

    def total():
        return owner.get("/spaces/main/").context["health"].probes.total

    assert total() == 3 and "can lag" in owner.get("/spaces/main/").text
    assert all(owner.get(f"/spaces/main/{page}").status_code == 200 for page in (*LISTS, "review/insights/"))
    cache.delete("counting")  # its rest
    tasks.count()
    assert total() == 5
    write(space, *notes(5, 6))
    cache.clear()
    assert total() == 6
    erasure = f"/spaces/main/memories/{memory.id}/erase/"
    assert "Search for its traces" in owner.get(erasure).text and "would erase 1 memory" in owner.post(erasure).text


@pytest.mark.parametrize(
    ("page", "shown"), [("1", "1–2 of over 3"), ("2", "3–4 of 5"), ("99", "5–5 of 5"), ("9" * 30, "1–2"), ("x", "1–2")]
)
def test_a_long_list_is_counted_only_a_little_ahead(space, rf, monkeypatch, page, shown):
    monkeypatch.setattr(pages, "COUNTED_AHEAD", 3)
    write(space, *notes(0, 5))
    found = pages.page_of(rf.get("/", {"page": page}), space.memories.order_by("id"), 2)
    assert f"{found.start_index()}–{found.end_index()} of {found.paginator.total}".startswith(shown)


def test_a_large_imports_files_are_listed_after_its_page(owner, space, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_NOTES", 2)
    record = load.store(space, load.read([File("lockers.md", "\n\n".join(notes(0, 3)).encode())]), PERSON).record
    page = f"/spaces/main/import/{record.id}/"
    assert "lockers.md" not in owner.get(page).text and 'hx-get="?files"' in owner.get(page).text
    assert owner.get(f"{page}?files").context["files"] == [("lockers.md", 3)]


def test_a_large_space_lists_what_fades_next_with_no_worker(owner, space, monkeypatch):
    monkeypatch.setattr(figures, "LARGE", 2)
    cache.clear()
    written = write(space, *notes(0, 3))
    assert set(owner.get("/spaces/main/memories/?only=fading").context["page"]) == set(written)
