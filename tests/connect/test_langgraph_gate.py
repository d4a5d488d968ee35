"""What only memconsole's store does."""

import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.changing import changes
from memconsole.core.notes import ScopeKey
from memconsole.langgraph import ChangeHeld, ChangePending, ChangeRefused, MemconsoleStore, StoreError
from memconsole.remembering import probing
from memconsole.remembering.remember import pin
from memconsole.schemas.inputs import ProbeIn
from tests.helpers import AGENT, PERSON, consolidate, current, decide, items_in, propose, recalled, update, write

INES = ("memories", "ines")
MANUAL = Path(__file__).parents[2] / "docs" / "langgraph.md"


@pytest.fixture
def connect(url, space):
    made = []

    def store(role=KeyRole.AGENT, **options):
        made.append(MemconsoleStore("main", url=url, key=keys.create(role, space), **options))
        return made[-1]

    yield store
    for each in made:
        each.close()


@pytest.fixture
def store(connect):
    """It holds one item."""
    made = connect()
    made.put(INES, "van", {"colour": "blue"})
    return made


def colour(store):
    return store.get(INES, "van").value["colour"]


def test_the_manuals_graph_remembers_across_threads_in_a_process_without_django(url, space, agent):
    (program,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)
    program = program.replace("http://127.0.0.1:8000", url).replace("helpdesk", "main").replace("YOUR_KEY", agent)
    without = "import sys; sys.modules.update(django=None, celery=None, torch=None)\n"
    said = subprocess.check_output([sys.executable, "-c", without + program], text=True)
    assert said.splitlines() == ["[]", "['My team releases on Thursdays.']", "[]"]


def test_an_item_is_a_memory_of_its_user_with_probes(store, space):
    assert recalled(space, "What colour?", scope=ScopeKey(user="ines")) == ["- colour: blue"]
    assert space.memories.get().probes.exists()


def test_an_overwrite_keeps_the_old_value_as_history_and_the_time_of_creation(store, space):
    created = store.get(INES, "van").created_at
    store.put(INES, "van", {"colour": "red"})
    assert space.memories.get(text="- colour: blue").state == "superseded" and space.runs.get().gate == "passed"
    assert store.get(INES, "van").created_at == created


def test_a_held_overwrite_raises_and_lands_when_a_person_approves(store, space):
    pin(space.memories.get(), AGENT, pinned=True)
    with pytest.raises(ChangeHeld, match="protected") as raised:
        store.put(INES, "van", {"colour": "red"})
    assert colour(store) == "blue" and raised.value.job_id == str(space.runs.get().id)
    decide(space, *items_in(space, "held"), "approve")
    assert colour(store) == "red"


def test_a_held_delete_can_be_logged_in_place_of_raised(store, connect, space, caplog):
    pin(space.memories.get(), AGENT, pinned=True)
    connect(on_held="log").delete(INES, "van")
    assert "'van' in ('memories', 'ines') waits for a person" in caplog.text and colour(store) == "blue"


def test_an_admin_key_deletes_what_is_protected_only_by_its_wording(connect):
    connect().put(INES, "diet", {"text": "Ines is allergic to sesame."})
    with pytest.raises(ChangeHeld):
        connect().delete(INES, "diet")
    connect(KeyRole.ADMIN).delete(INES, "diet")
    assert connect().get(INES, "diet") is None


def test_an_overwrite_that_would_fail_a_probe_is_refused(store, connect, space):
    probing.add(space, ProbeIn(question="What colour is it?", fails_if="colour: red"), AGENT)
    with pytest.raises(ChangeRefused, match="What colour is it"):
        connect(on_held="log").put(INES, "van", {"colour": "red"})
    assert colour(store) == "blue"


def test_a_change_that_outlasts_the_wait_is_pending(store, monkeypatch):
    monkeypatch.setattr(changes, "wait", lambda run, seconds: run)
    with pytest.raises(ChangePending):
        store.delete(INES, "van")


def test_a_new_item_with_a_secret_waits_in_quarantine(connect, space):
    with pytest.raises(ChangeHeld, match="secret"):
        connect().put(INES, "login", {"notes": ["Ask Omar.\npassword: tulip4tulip"]})
    assert connect().get(INES, "login") is None and len(items_in(space, "quarantine")) == 1


def test_a_correction_made_elsewhere_is_what_the_graph_reads(store, space):
    assert propose(space, update(space.memories.get(), "- colour: green")).changeset
    assert colour(store) == "green"


def test_a_run_leaves_items_that_repeat_or_contradict_each_other(connect, space):
    store = connect()
    for key, city in [("a", "Ghent"), ("b", "Ghent"), ("c", "Lille")]:
        store.put(INES, key, {"text": f"Ines lives in {city}."})
    consolidate(space)
    assert [item.key for item in store.search(INES)] == ["a", "b", "c"]


def test_of_puts_to_one_key_at_once_each_lands_and_one_is_left(connect, space):
    store = connect()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda number: store.put(INES, "visits", {"count": number}), range(3)))
    assert len(current(space)) == 1 and space.memories.count() == 3


def test_other_memories_are_no_items(store, space):
    write(space, "The shed is green.")
    write(space, "The shed is new.", metadata={"langgraph": {"namespace": [{}], "name": "shed"}})
    assert [item.key for item in store.search((), query="shed")] == ["van"] and store.list_namespaces() == [INES]


def test_a_put_that_repeats_another_memory_of_its_scope_still_makes_an_item(connect, space):
    write(space, "- colour: blue", scope=ScopeKey(user="ines", project="memories.ines..van"))
    connect().put(INES, "van", {"colour": "blue"})
    assert colour(connect()) == "blue" and space.memories.count() == 1


def test_an_order_filter_passes_over_an_item_without_the_field_and_orders_dates(store):
    store.put(INES, "visit", {"day": "2026-03-09"})
    assert [item.key for item in store.search(INES, filter={"day": {"$gt": "2026-03-01"}})] == ["visit"]


def test_an_error_names_its_cause(connect, url, agent):
    with pytest.raises(StoreError, match="role agent"):
        connect(KeyRole.READ).put(INES, "van", {})
    with pytest.raises(StoreError, match=r"filter has \$in"):
        connect().search(INES, filter={"size": {"$in": [1]}})
    with pytest.raises(StoreError, match=r"value takes .* characters"):
        connect().put(INES, "van", {"text": "long " * 10**5})
    with MemconsoleStore("absent", url=url, key=agent) as store, pytest.raises(StoreError, match="no space named"):
        store.get(INES, "van")


def test_a_server_that_is_down_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with MemconsoleStore("main", url=url, key="mc_1") as store, pytest.raises(StoreError, match=url):
            store.get(INES, "van")


def test_an_agent_cannot_hide_a_pinned_item_unasked(store, space, url, agent):
    memory = space.memories.get()
    pin(memory, PERSON, pinned=True)
    with pytest.raises(ChangeHeld):
        store.put(INES, "van", {"colour": "blue"}, index=False)
    for metadata in ({"langgraph": None}, {"langgraph_unindexed": True}):
        sent = {"json": {"metadata": metadata}, "headers": {"Authorization": f"Token {agent}"}}
        assert httpx.put(f"{url}/v1/memories/{memory.id}/", **sent).status_code == 409
    assert store.search(INES, query="colour")[0].score and len(items_in(space, "held")) == 2
    decide(space, items_in(space, "held")[0], "approve")
    assert store.search(INES, query="colour")[0].score is None
