"""Clearing the demo's queues by keyboard, in Chromium, against the real worker."""

import re

import pytest
from playwright.sync_api import expect

from tests.stack.harness import assert_usable

QUEUES = ["new", "changed", "repaired", "thin", "priority", "conflict", "held", "quarantine"]


@pytest.fixture(scope="module")
def session(stack, browser):
    """The cookies of an owner who has pressed the demo's button."""
    page = browser.new_page()
    page.goto(stack.run("login-link").stdout.strip())
    page.get_by_role("button", name="Build the demo").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Replaying day")
    page.wait_for_url("**/spaces/demo/review/", timeout=1_200_000)
    cookies = page.context.cookies()
    page.close()
    return cookies


@pytest.fixture
def queue(stack, page, session):
    page.context.add_cookies(session)
    page.on("dialog", lambda dialog: dialog.accept())

    def opened(name, words="", on=page):
        on.goto(f"{stack.url}/spaces/demo/review/{name}/?q={words}")
        on.evaluate("window.sameLoad = true")
        return on

    return opened


def press(page, key, reply):
    page.keyboard.press(key)
    expect(page.locator(".under")).to_contain_text(reply)
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    assert page.evaluate("window.sameLoad")


def recalled(stack, query):
    return [hit["text"] for hit in stack.call("POST", "demo/recall", {"query": query, "k": 5})["results"]]


def probes(stack):
    found, cursor = [], ""
    while cursor is not None:
        listed = stack.call("GET", f"demo/probes?cursor={cursor}")
        found, cursor = found + listed["items"], listed["next_cursor"]
    return {probe["question"]: probe for probe in found}


def test_the_demo_fills_every_queue_and_every_page_is_usable(stack, page, queue):
    assert stack.call("GET", "demo")["size"] > 100
    assert not [question for question, probe in probes(stack).items() if probe["status"] == "failing"]
    for name in QUEUES:
        expect(queue(name).locator("form#item")).to_be_visible()
    paths = [
        "review/",
        *(f"review/{name}/" for name in (*QUEUES, "insights")),
        "recall/?q=seats",
        "probes/new/",
        "people/",
        *(f"health/{tab}/" for tab in ("size", "decay", "probes", "recalls")),
        *("alerts/", "deletions/", "settings/lifecycle/", "settings/alerts/", "recall/log/", "entities/"),
        *("connect/", "export/"),
    ]
    assert_usable(page, [f"{stack.url}/spaces/demo/{path}" for path in paths])


def test_a_bar_leads_to_its_rows_and_the_demo_s_loss_has_its_alert(stack, page, queue):
    page.goto(f"{stack.url}/spaces/demo/health/")
    page.locator("[data-figure=figure-changes-by-kind] .barlayer .trace").last.locator(".point").last.click(force=True)
    expect(page.locator("#results .badge").first).to_contain_text("Retired")
    page.get_by_role("link", name="Alerts", exact=True).click()
    page.get_by_role("link", name="The store lost").click()
    expect(page.locator(".diff .old").first).to_contain_text("Transcript")


def test_new_approve_with_a_note_advance_skip_and_undo(stack, queue):
    page = queue("new", "Alder+Dental")
    shown = page.locator("#item .lead").first
    first = shown.inner_text()
    page.keyboard.press("n")
    page.keyboard.type("checked against the contract")
    page.keyboard.press("Enter")
    press(page, "a", "Done: approve")
    second = shown.inner_text()
    assert second != first and sum(probe["approved"] for probe in probes(stack).values()) == 1
    page.keyboard.press("s")
    expect(shown).not_to_have_text(second, use_inner_text=True)
    expect(page.locator(".htmx-settling")).to_have_count(0)
    press(page, "u", "Undone")
    assert shown.inner_text() == first and not any(probe["approved"] for probe in probes(stack).values())
    page.get_by_role("link", name="Audit trail").click()
    expect(page.get_by_text("checked against the contract")).to_be_visible()


def test_priority_edit_runs_live(stack, queue):
    page = queue("priority", "incident")
    page.keyboard.press("e")
    expect(page.locator(".trial")).to_contain_text("Passes.")
    page.keyboard.press("Control+a")
    page.keyboard.type("Best lasagne recipe?")
    expect(page.locator(".trial")).to_contain_text("Fails.")
    page.keyboard.press("Control+a")
    page.keyboard.type("Which line do I call in an incident?")
    expect(page.locator(".trial")).to_contain_text("Passes.")
    press(page, "Control+Enter", "Done: edit")
    assert probes(stack)["Which line do I call in an incident?"]["approved"]


@pytest.mark.parametrize(
    ("name", "words", "key", "query", "gone", "back"),
    [
        (
            "changed",
            "billing",
            "r",
            "Which database does billing run on?",
            "runs on MySQL",
            "billing service runs on Postgres",
        ),
        ("repaired", "Heron", "r", "Where is Heron Clinics based?", "Lyon. Heron", "based in Lyon."),
        ("thin", "competitor", "r", "Is Osprey Rail looking at a competitor?", "competitor", "Osprey"),
        ("conflict", "Solveig", "1", "Who is our contact at Dunlin Ferries?", "is Torvald Eide", "Solveig Aasen"),
        ("held", "Refunds", "a", "What are refunds capped at?", "€500", "€2,000"),
    ],
    ids=QUEUES[1:4] + QUEUES[5:7],
)
def test_one_key_changes_the_very_next_recall(stack, queue, name, words, key, query, gone, back):
    assert any(gone in text for text in recalled(stack, query))
    press(queue(name, words), key, "Done")
    after = " | ".join(recalled(stack, query))
    assert gone not in after and back in after


def test_quarantine_redact_and_release(stack, queue):
    page = queue("quarantine", "staging")
    assert "invented-4-demo" not in page.content()
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("The staging database is on db.staging.example.")
    press(page, "Control+Enter", "Done: redact and release")
    assert recalled(stack, "staging database")[0] == "The staging database is on db.staging.example."


def test_two_reviewers_race_on_one_item(stack, page, queue, browser):
    page.goto(f"{stack.url}/spaces/demo/people/")
    page.get_by_label("Name").fill("second")
    page.get_by_label("First password").fill("a long enough one")
    page.get_by_role("button", name="Add").click()
    other = browser.new_page()
    other.goto(stack.url)
    other.get_by_label("Username").fill("second")
    other.get_by_label("Password").fill("a long enough one")
    other.keyboard.press("Enter")
    other.wait_for_url(re.compile(r"\d/$"))

    queue("conflict", "Java"), queue("conflict", "Java", on=other)
    other.keyboard.press("e")
    other.keyboard.press("Control+a")
    other.keyboard.type("The search service is written in Zig.")
    press(page, "b", "Done: keep both")
    other.keyboard.press("Control+Enter")
    expect(other.get_by_role("alert").first).to_contain_text("owner decided this item after you opened it (keep both)")
    expect(other.get_by_label("What you typed")).to_have_value("The search service is written in Zig.")
    assert "Zig" not in " ".join(recalled(stack, "Which language is the search service written in?"))
    other.close()


def test_no_key_decides_while_the_editor_is_open(queue):
    page = queue("new")
    shown = page.locator("#item [name=seen]").get_attribute("value")
    page.keyboard.press("e")
    page.keyboard.type("Typed. ")
    page.locator("#item").focus()
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("The editor is open")
    expect(page.locator("#item [name=seen]")).to_have_attribute("value", shown)


def test_a_message_outlasts_the_live_trial_and_goes_with_the_next_action(queue):
    page = queue("new")
    page.keyboard.press("e")
    page.evaluate("toast('Still here.')")
    page.keyboard.type("Typed. ")
    expect(page.locator(".trial")).not_to_contain_text("It runs here")
    expect(page.locator("#toast")).to_have_text("Still here.")
    page.keyboard.press("Escape")
    page.locator("#review a[hx-get]").first.click()
    expect(page.locator("#toast")).to_be_hidden()


def test_a_key_decides_the_ticked_rows_with_the_note(queue):
    page = queue("new")
    top = page.locator("#item [name=seen]").get_attribute("value")
    page.locator("#item [name=note]").fill("not worth keeping")
    ticked = page.locator("[name=selected]").nth(2)
    ticked.check()
    decided = ticked.get_attribute("value")
    press(page, "r", "Decided 1 item")
    expect(page.locator(f"[name=selected][value='{top}']")).to_have_count(1)
    expect(page.locator(f"[name=selected][value='{decided}']")).to_have_count(0)
    page.get_by_role("link", name="Audit trail").click()
    expect(page.locator(".rows li").first).to_contain_text("not worth keeping")


def test_the_second_half_of_a_double_click_presses_nothing(queue):
    page = queue("new")
    sent = []
    page.on("request", lambda request: sent.append(request.method))
    page.locator("#item [name=verdict][value=approve]").dispatch_event("click", {"detail": 2})
    page.keyboard.press("s")
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    assert "POST" not in sent


def test_an_edit_outlives_an_ended_sign_in(stack, queue, page):
    page = queue("new", on=page.context.new_page())  # on which the 401 is no fault
    page.keyboard.press("e")
    page.locator("#editor textarea").first.fill("What did we note about this account?")
    page.context.clear_cookies(name="memconsole_session")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toast")).to_contain_text("Your sign-in has ended")
    page.context.new_page().goto(stack.run("login-link").stdout.strip())
    press(page, "Control+Enter", "Done: edit")
