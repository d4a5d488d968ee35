from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

import consolidation.mirror
from consolidation import holds
from memconsole.core.errors import ModelUnavailable
from memconsole.core.notes import Note, OwnProbe
from memconsole.health import alerts
from memconsole.remembering.remember import remember
from memconsole.store import clock
from memconsole.store.models import Dispute
from reviews import queues, thin, today
from tests.helpers import (
    AGENT,
    as_shown,
    configure,
    consolidate,
    current,
    decide,
    forget,
    fresh,
    items_in,
    later,
    propose,
    snapshot,
    write,
)

VAN, LIFT, ROOF = "The van is blue.", "The lift is slow.", "The roof is flat."
TICKETS = [f"Ticket {number} is closed." for number in range(10, 30)]


def sample(space):
    return today.of(fresh(space), queues.counts(space)).items


def shown(space):
    return [(item.queue.name, len(item.all)) for item in sample(space)]


def with_questions(space, count):
    asked = [OwnProbe(f"Who has locker {n}?", f"Person{n}") for n in range(count)]
    remember(space, [Note(f"Locker {n} belongs to Person{n}.", probes=[asked[n]]) for n in range(count)], AGENT)


def answer(owner, space, verdict, alike=None):
    """As the page does for its first item, with all that are like it ticked."""
    first, *others = sample(space)[0].all
    ticked = [item.token for item in (others if alike is None else alike)]
    return owner.post(f"/spaces/{space}/review/", {"seen": first.token, "verdict": verdict, "alike": ticked})


@pytest.fixture
def past_the_cap(space, monkeypatch):
    """Three requests to forget, each held for the same reason."""
    monkeypatch.setattr(holds, "FORGET_FLOOR", 0)
    monkeypatch.setattr(holds, "FORGET_SHARE", 0)
    for memory in write(space, *TICKETS)[:3]:
        propose(space, forget(memory))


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
            last = [item.queue.name for item in sample(space)]
    assert last == ["quarantine", "held", "conflict", "automatic"]
    everything = queues.open_items(space, after=None, limit=1000)
    opened = Counter(item.queue.name for item in everything)
    assert (opened["quarantine"], opened["held"], opened["conflict"]) == (1, 1, 1)
    assert len({item.id for item in everything}) == len(everything)
    assert not space.probes.exclude(approved_by="").exists() and not space.decisions.exists()


def test_blanks_and_missing_sources_make_a_quiet_day(owner, space):
    write(space, VAN, LIFT)
    write(space, ROOF, pinned=True)
    thin.assess(space)
    assert items_in(space, "thin")
    assert sample(space) == [] and "It is a quiet day" in owner.get("/spaces/main/review/").text


def test_a_memory_that_its_writer_doubts_is_asked_about(space):
    write(space, VAN, confidence=0.2)
    thin.assess(space)
    assert shown(space) == [("thin", 1)]


def test_real_questions_are_sampled_after_the_decisions_and_for_one_day(space):
    with_questions(space, 6)
    write(space, "The password is tulip4tulip")
    assert shown(space) == [("quarantine", 1), *[("new", 1)] * 3]
    with later(hours=25):
        assert shown(space) == [("quarantine", 1)]


def test_answering_the_sample_does_not_bring_more(space):
    with_questions(space, 6)
    for item in sample(space):
        decide(space, item, "approve")
    assert sample(space) == []


def test_the_budget_is_spent_by_deciding_and_comes_back_tomorrow(owner, space):
    write(space, *TICKETS[:5], confidence=0.2)
    thin.assess(space)
    configure(space, daily_reviews=2)
    for item in sample(space):
        decide(space, item, "approve")
    assert sample(space) == [] and "today's 2 done" in owner.get("/spaces/main/review/").text
    with later(days=1):
        assert len(sample(space)) == 2


def test_the_page_asks_once_for_the_days_decisions(owner, space):
    with_questions(space, 2)
    decide(space, sample(space)[0], "approve")
    with CaptureQueriesContext(connection) as queries:
        assert owner.get("/spaces/main/review/").context["day"].decided == 1
    assert sum('"reviews_decision"."at" >=' in query["sql"] for query in queries) == 1


def test_like_items_are_one_decision_of_the_day_and_one_undo(owner, space, past_the_cap):
    assert shown(space) == [("held", 3)]
    page = answer(owner, space, "approve")
    assert "for 3 items" in page.text and page.context["day"].decided == 1 and current(space) == TICKETS[3:]
    owner.post("/spaces/main/review/", {"undo": page.context["last"].batch})
    assert current(space) == TICKETS and shown(space) == [("held", 3)]


def test_an_unticked_item_stays_open(owner, space, past_the_cap):
    answer(owner, space, "reject", alike=sample(space)[0].alike[:1])
    assert shown(space) == [("held", 1)]


def test_a_protected_memory_is_never_decided_with_others(owner, space, past_the_cap):
    propose(space, forget(*write(space, VAN, pinned=True)))
    protected, like = sample(space)
    owner.post("/spaces/main/review/", {"seen": like.token, "verdict": "approve", "alike": [protected.token]})
    assert (len(protected.all), VAN in current(space)) == (1, True)


def test_secrets_of_one_kind_come_together_and_another_kind_apart(space):
    write(space, "The password is tulip4tulip", "The wifi password is daisy7daisy")
    write(space, "It is at postgresql://app:h7Kq2zzPw9@db.internal/shop")
    assert sorted(shown(space)) == [("quarantine", 1), ("quarantine", 2)]


def test_all_that_one_newer_memory_disputes_is_one_decision(owner, space):
    *earlier, newer = write(space, "The van is green.", "The van is red.", VAN)
    for older in earlier:
        space.disputes.create(older=older, newer=newer, how="colour")
    answer(owner, space, "keep both")
    assert items_in(space, "conflict") == []


@pytest.fixture
def two_losses(mirror):
    for texts in ([VAN, LIFT, ROOF, "The password is tulip4tulip"], [VAN, LIFT], [VAN]):
        snapshot(mirror, *texts, "The password is tulip4tulip")
    alerts.catch_up(mirror)


def test_a_mirror_s_losses_come_first_as_one_with_what_they_took(owner, mirror, two_losses):
    page = owner.get("/spaces/mirror/review/").text
    assert shown(mirror) == [("lost", 2), ("quarantine", 1)]
    assert "2 items need" in page and LIFT in page and ROOF in page


def test_a_loss_is_shown_when_the_budget_is_spent(mirror, two_losses):
    configure(mirror, daily_reviews=1)
    decide(mirror, items_in(mirror, "quarantine")[0], "erase")
    assert shown(mirror) == [("lost", 2)]


def test_accepting_a_loss_closes_its_alerts_and_probes_until_it_is_undone(owner, mirror, two_losses):
    def state():
        failing = mirror.probes.filter(active=True, status="failing").count()
        return failing, alerts.open_in(mirror).exists(), shown(mirror)[0][0]

    page = answer(owner, mirror, "accept")
    assert state() == (0, False, "quarantine") and "Undo: accept" in as_shown(page)
    owner.post("/spaces/mirror/review/", {"undo": page.context["last"].batch})
    assert state() == (2, True, "lost")


@pytest.mark.parametrize("texts", [[VAN, LIFT], [VAN, f"{ROOF} {LIFT}"]], ids=["as it was", "in another note"])
def test_a_loss_closes_when_its_text_is_put_back(mirror, texts):
    snapshot(mirror, VAN, LIFT)
    snapshot(mirror, VAN)
    assert shown(mirror) == [("lost", 1)]
    snapshot(mirror, *texts)
    assert shown(mirror) == []


def test_what_a_snapshot_removed_while_the_judge_failed_is_not_taken_for_no_loss(mirror, monkeypatch):
    def fail(*_):
        raise ModelUnavailable("The judge gave no answer.")

    snapshot(mirror, f"{VAN} {LIFT}")
    monkeypatch.setattr(consolidation.mirror, "examine", fail)
    snapshot(mirror, VAN)
    (item,) = sample(mirror)
    assert (item.title, [one.claim for one in item.cause.missing]) == ("A rewrite may have lost 1 claim", [LIFT])


def test_the_alerts_of_a_managed_space_are_one_item_of_today(owner, space):
    propose(space, forget(*write(space, VAN, LIFT)))
    page = owner.get("/spaces/main/review/").text
    assert "1 item needs" in page and "The store lost 100%" in page
    acknowledged = owner.post("/spaces/main/alerts/", {"ids": space.alerts.get().id, "from_today": ""}, follow=True)
    assert "Nothing needs you today" in acknowledged.text


def test_an_urgent_item_is_shown_past_the_budget(space):
    for memory in write(space, VAN, LIFT, ROOF, pinned=True):
        propose(space, forget(memory))
    configure(space, daily_reviews=1)
    assert shown(space) == [("held", 1)] * 3


def test_a_loss_closes_when_an_earlier_memory_that_has_its_claim_comes_back(mirror):
    for state in ([f"{VAN} {LIFT}", ROOF], [VAN, ROOF], [ROOF], [f"{VAN} {LIFT}", ROOF]):
        snapshot(mirror, *state)
    assert not queues.LOST.for_today(mirror, None)


def test_a_change_that_the_newer_note_announces_is_in_its_queue_and_not_asked_about(space):
    write(space, "Our CI runs on Travis.", "Sorrel Foods pays by bank transfer.")
    write(space, "Migrated off Travis; CI is all GitHub Actions.", "Sorrel Foods does not pay by bank transfer.")
    space.memories.update(protection="")
    older, newer = (space.memories.get(text__startswith=start) for start in ("Our CI", "Migrated"))
    space.disputes.create(older=older, newer=newer, how=Dispute.ANNOUNCED)
    space.disputes.create(
        **dict(zip(("older", "newer"), space.memories.filter(text__contains="Sorrel").order_by("id"), strict=True))
    )
    assert len(items_in(space, "conflict")) == 2 and ["Sorrel" in item.title for item in sample(space)] == [True]
    space.memories.filter(pk=older.pk).update(protection="boundary")
    assert len(sample(space)) == 2
    space.memories.update(protection="")
    configure(space, conflict_policy="ask")
    assert len(sample(space)) == 2
