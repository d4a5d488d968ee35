import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from consolidation import submit
from memconsole.core.errors import InvalidInput, ModelUnavailable
from memconsole.core.operations import Op, Operation
from memconsole.health import alerts, delivery, tasks
from memconsole.health.models import Delivery
from memconsole.store.cache import Models
from tests.helpers import AGENT, PERSON, configure, consolidate, day, finish, forget, later, propose, snapshot, write

TICKETS = [f"Ticket {number} is closed." for number in range(10, 30)]


def raised(space, *kinds):
    alerts.catch_up(space)
    alerts.catch_up(space)
    return [(alert.at.day, alert.kind) for alert in space.alerts.filter(kind__in=kinds).order_by("at", "kind")]


def kinds(space):
    alerts.catch_up(space)
    return sorted(space.alerts.values_list("kind", flat=True))


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({1: 20, 2: 15, 3: 14, 4: 14}, [2]),  # once per loss
        ({1: 20, 2: 18, 4: 16, 6: 14, 7: 15}, [6]),  # a slow leak, on the change that completes it
        ({1: 20, 2: 18, 10: 16, 18: 14}, []),  # slower than the window
        ({1: 20, 2: 16, 3: 20, 4: 16}, []),  # it gains what it loses
        ({1: 20, 2: 10, 3: 0}, [2, 3]),
    ],
)
def test_shrink(mirror, sizes, expected):
    for number, size in sizes.items():
        snapshot(mirror, *TICKETS[:size], taken_at=day(number))
    assert raised(mirror, "shrink", "turnover") == [(number, "shrink") for number in expected]


def test_turnover_is_replacing_and_not_adding_to_a_note(mirror):
    states = [TICKETS[0], " ".join(TICKETS[:3]), "The lift is slow. The roof is flat. The van is blue. It is old too."]
    for number, text in enumerate(states, start=1):
        snapshot(mirror, text, taken_at=day(number))
    assert raised(mirror, "shrink", "turnover", "failing") == [(3, "failing"), (3, "turnover")]


def test_one_long_note_replaced_by_a_short_one_is_a_shrink_by_the_space_s_own_threshold(space):
    (long,) = write(space, " ".join(TICKETS[:4]))
    configure(space, shrink_percent=80, turnover_percent=80)
    propose(space, Operation(Op.FORGET, [long.id], [" ".join(TICKETS[:3])]))
    assert kinds(space) == []
    configure(space, shrink_percent=25)
    propose(space, Operation(Op.FORGET, [space.memories.get(state="current").id], [TICKETS[0]]))
    assert kinds(space) == ["shrink"] and "characters" in space.alerts.get().summary


def test_gated_folding_raises_nothing_and_hides_no_later_loss(space):
    write(space, *TICKETS[:8], *(ticket.replace(".", "!") for ticket in TICKETS[:8]))
    assert consolidate(space).changeset.left == 8
    remaining = list(space.memories.filter(state="current"))
    propose(space, forget(remaining[0]))
    assert kinds(space) == []
    propose(space, forget(*remaining[1:3]))
    assert kinds(space) == ["shrink"]


def test_touching_a_protected_memory_and_a_flood(space):
    configure(space, flood_writes=15)
    (allergy,) = write(space, "Ilse is allergic to walnuts.")
    for ticket in TICKETS:
        write(space, ticket)
    vouched_for = submit.changeset(space, [forget(allergy)], AGENT)
    space.runs.update(approved_by=str(AGENT))  # as an admin's key does
    assert finish(vouched_for).changeset and kinds(space) == ["flood", "protected"]


def test_runs_that_fail_wait_or_never_start(space, monkeypatch):
    def fail(self, texts):
        raise ModelUnavailable("No model.")

    configure(space, automatic_runs=True)
    write(space, "Ticket 1 is closed.", "Ticket 1 is closed!")
    with later(days=3):
        assert kinds(space) == ["stalled"]
    monkeypatch.setattr(Models, "embed", fail)
    assert [consolidate(space).status for _ in range(2)] == ["failed"] * 2 and kinds(space) == ["stalled"] * 2
    alerts.acknowledge(space.alerts.all(), PERSON)
    submit.consolidation(space, AGENT)
    with later(minutes=20):
        assert kinds(space) == ["stalled"] * 3 and "no worker" in alerts.open_in(space).get().summary


@pytest.fixture
def hook():
    """A webhook that answers with each of `statuses` in turn, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.statuses, server.url = [], [], f"json://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_message_survives_a_crash_and_a_refusal_and_holds_no_text_unless_asked(owner, space, hook, monkeypatch):
    owner.post("/spaces/main/settings/alerts/", {"url": hook.url})
    propose(space, forget(*write(space, "Zebulon <!channel> owns the boat.")))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(delivery, "send", lambda *arguments: exit())
        tasks.watch()
    hook.statuses.append(500)
    for minutes, attempts in ((0, 0), (1, 1), (1.5, 1), (3, 2), (600, 2)):
        with later(minutes=minutes):
            delivery.send_due()
            assert len(hook.received) == attempts
    assert "lost 100%" in hook.received[-1]["message"] and "Zebulon" not in str(hook.received)

    space.channels.update(include_text=True)
    Delivery.objects.update(sent_at=None)
    with later(days=1):
        delivery.send_due()
    assert "Zebulon ‹!channel› owns" in hook.received[-1]["message"]
    page = owner.post(f"/spaces/main/settings/alerts/{space.channels.get().pk}/", follow=True).text
    assert "The test message was sent" in page and "/hook" not in page.replace("example.com/hook", "")


@pytest.mark.parametrize("url", ["not an address", "json://example.com/x?template=notes.json"])
def test_a_bad_destination_is_refused(url):
    with pytest.raises(InvalidInput):
        delivery.check_url(url)


def test_what_a_person_decided_raises_no_alert_then_or_later(space):
    pinned, tickets = write(space, "The van is blue.", pinned=True), write(space, *TICKETS)
    held = propose(space, forget(*pinned))
    finish(submit.approve(held.proposals.get(), PERSON))
    propose(space, forget(*tickets[:10]), actor=PERSON)
    propose(space, forget(tickets[10]))
    assert space.memories.filter(state="current").count() == 9 and kinds(space) == []


def test_an_alert_closes_when_its_texts_are_written_again(space):
    propose(space, forget(*write(space, *TICKETS)[:10]))
    assert kinds(space) == ["shrink"] and alerts.open_in(space).exists()
    write(space, *TICKETS[:10])
    assert kinds(space) == ["shrink"] and not alerts.open_in(space).exists()


def test_a_mended_loss_closes_its_alerts_though_it_came_back_in_another_entry_and_another_loss_stands(mirror):
    van, lift, roof = "The van is blue.", "The lift is slow.", "The roof is flat."
    for number, texts in enumerate([(van, lift, roof), (van, lift), (van,)], start=1):
        snapshot(mirror, *texts, taken_at=day(number))
    assert kinds(mirror) == ["failing", "failing", "shrink", "shrink"]
    snapshot(mirror, van, f"{lift} It is serviced in March.")
    alerts.catch_up(mirror)
    assert set(alerts.open_in(mirror).values_list("kind", "changeset__revision")) == {("failing", 2), ("shrink", 2)}


def test_the_alert_of_a_source_that_had_gone_closes_when_it_is_read_again(mirror):
    submit.missed_snapshot("mirror", AGENT, is_gone=True)
    assert kinds(mirror) == ["stalled"] and alerts.open_in(mirror).exists()
    snapshot(mirror, "The van is blue.")
    assert kinds(mirror) == ["stalled"] and not alerts.open_in(mirror).exists()


def test_every_alert_of_a_mirror_closes_when_the_source_is_mended(mirror):
    texts = ["Ilse is allergic to walnuts.", "The van is blue."]
    snapshot(mirror, *texts)
    mirror.memories.filter(text=texts[0]).update(protection="safety")
    snapshot(mirror, texts[1])
    assert kinds(mirror) == ["failing", "protected", "shrink"] and alerts.open_in(mirror).count() == 3
    snapshot(mirror, *texts)
    assert kinds(mirror) and not alerts.open_in(mirror).exists()
