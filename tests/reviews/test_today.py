from collections import Counter
from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext

from memconsole.store import clock
from memconsole.store.models import Space
from reviews import queues, thin, today
from tests.helpers import consolidate, decide, fresh, write


def sample(space):
    return today.items(fresh(space), queues.counts(space))


def test_thirty_unattended_nights_leave_a_bounded_today_no_duplicates_and_no_approvals(space):
    write(space, "Refunds are capped at $50.", key="cap", pinned=True)
    write(space, "Refunds are capped at $90.", key="cap")
    write(space, "Tove lives in Leeds.", "Tove lives in Ghent.", "The password is tulip4tulip")
    start = clock.now()
    for night in range(30):
        with clock.simulated(start + timedelta(days=night)):
            write(space, f"Ticket {night} is closed.", f"Ticket {night} is closed!")
            consolidate(space)
            thin.assess(space)
            last = sample(space)
            assert len(last) <= 20
    shown = [item.queue.name for item in last]
    assert (len(last), shown[:4], shown[-4:]) == (
        20,
        ["quarantine", "held", "conflict", "priority"],
        ["new", *["automatic"] * 3],
    )
    everything = queues.open_items(space, after=None, limit=1000)
    opened = Counter(item.queue.name for item in everything)
    assert (opened["quarantine"], opened["held"], opened["conflict"]) == (1, 1, 1)
    assert len({item.id for item in everything}) == len(everything)
    assert not space.probes.exclude(approved_by="").exists() and not space.decisions.exists()


def test_the_budget_is_spent_by_deciding_and_comes_back_tomorrow(space):
    write(space, *(f"Ticket {number} is closed." for number in range(5)))
    Space.objects.update(daily_reviews=2)
    for item in sample(space):
        decide(space, item, "approve")
    assert sample(space) == []
    with clock.simulated(clock.now() + timedelta(days=1)):
        assert len(sample(space)) == 2


def test_the_page_asks_once_for_the_days_decisions(owner, space):
    write(space, "The van is blue.", "The oven is new.")
    decide(space, sample(space)[0], "approve")
    with CaptureQueriesContext(connection) as queries:
        assert owner.get("/spaces/main/review/").context["decided_today"] == 1
    assert sum('"reviews_decision"."at" >=' in query["sql"] for query in queries) == 1
