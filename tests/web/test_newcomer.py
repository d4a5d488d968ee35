"""Finding one's way, and what the buttons carry along."""

import json
import re
from datetime import datetime, timedelta

import pytest

from consolidation import runs
from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.core.notes import Note, ScopeKey
from memconsole.remembering.remember import remember
from memconsole.web import glossary, navigation
from tests.helpers import as_shown, consolidate, current, forget, later, propose, write
from tests.web.test_access import member

VAN, LIFT = "The van is blue.", "The lift is slow."


def finished(owner, space, path, data=None):
    reply = owner.post(path, data or {})
    runs.work_through(space.pk)
    return owner.get(reply.url)


def figures(owner, tab):
    page = owner.get(f"/spaces/main/health/{tab}/").text
    return {
        name: json.loads(text) for name, text in re.findall(r'<script id="figure-([^"]+)"[^>]*>(.*?)</script>', page)
    }


def test_each_link_of_the_sidebar_opens_its_page_and_is_marked_there(owner):
    links = [link for group in navigation.groups(owner.get("/spaces/main/").wsgi_request).values() for link in group]
    assert {"Today", "Export", "Settings"} <= {link.label for link in links}
    for link in links:
        assert f'<a href="{link.address}" aria-current="page">{link.label}</a>' in owner.get(link.address).text


def test_the_switcher_keeps_the_section_where_the_other_space_has_it(owner, mirror):
    assert '<a href="/spaces/mirror/health/">mirror</a>' in owner.get("/spaces/main/health/probes/").text
    assert '<a href="/spaces/mirror/">mirror</a>' in owner.get("/spaces/main/import/").text


def test_the_switcher_names_no_space_that_the_person_cannot_open(client, space, mirror):
    assert "/spaces/mirror/" not in member(client, space, "viewer").get("/spaces/main/").text


def test_a_term_is_linked_once_and_never_in_a_quotation(owner):
    sentence = glossary.explained("“Mind the gate <b>” landed, and it lands.")
    assert re.findall(r'href="([^"]+)"', sentence) == ["/glossary/#land"] and "&lt;b&gt;" in sentence
    assert 'id="land"' in owner.get("/glossary/").text


def test_a_key_appears_by_its_name(owner, space):
    key = keys.find(keys.create(KeyRole.AGENT, space, name="<night shift>"))
    remember(space, [Note(VAN)], key.actor)
    propose(space, forget(space.memories.get()), actor=key.actor)
    for path in ("", "ledger/", "runs/", "health/", "deletions/?q=night", f"ledger/entries/?actor={key.actor}"):
        shown = re.sub(r"<script.*?</script>|<[^>]+>", "", owner.get(f"/spaces/main/{path}").text, flags=re.S)
        assert "&lt;night shift&gt;" in shown and key.label not in shown, path


def test_a_young_space_is_charted_by_the_hour_and_an_older_one_by_the_day(owner, space):
    write(space, VAN)
    with later(hours=3):
        write(space, LIFT)
        young = figures(owner, "size")["changes-by-kind"]
    with later(days=4):
        older = figures(owner, "size")["changes-by-kind"]
    start, end = map(datetime.fromisoformat, young["layout"]["xaxis"]["range"])
    assert young["data"][0]["y"] == [1, 1] and end - start < timedelta(hours=6)
    assert all("T00:00" in day for day in older["data"][0]["x"])
    assert len(owner.get(young["data"][0]["customdata"][1][0]).context["page"]) == 1


def test_no_two_series_share_a_colour_however_many_there_are(owner, space):
    for number in range(11):
        key = keys.find(keys.create(KeyRole.AGENT, space))
        remember(space, [Note(f"Ticket {number} is closed.")], key.actor)
    propose(space, forget(*space.memories.all()[:4]))
    drawn = figures(owner, "size") | figures(owner, "probes") | figures(owner, "decay")
    for name, figure in drawn.items():
        assert len({trace["meta"] for trace in figure["data"]}) == len(figure["data"]), name
    assert sum(sum(trace["y"]) for trace in drawn["changes-by-actor"]["data"]) == 15


def test_the_headline_of_health_is_a_plain_sentence(owner, space):
    propose(space, forget(write(space, VAN, LIFT)[0]))
    page = as_shown(owner.get("/spaces/main/health/"))
    assert "<h1> This space holds 1 memory, 1 fewer than at its largest. </h1>" in page


def dry_edit(owner, space, memory, op, text):
    return finished(owner, space, f"/spaces/main/memories/{memory.id}/edit/", {"op": op, "text": text, "dry_run": ""})


def test_a_dry_run_that_passed_is_applied_once(owner, space):
    (memory,) = write(space, f"{VAN} {LIFT}")
    page = dry_edit(owner, space, memory, "forget", VAN)
    address = f"{page.wsgi_request.path}apply/"
    assert address in page.text and current(space) == [memory.text]
    finished(owner, space, address)
    assert current(space) == [VAN]
    assert address not in owner.get(page.wsgi_request.path).text and owner.post(address).status_code == 409


def test_a_dry_run_that_failed_cannot_be_applied(owner, space):
    page = dry_edit(owner, space, write(space, f"{VAN} {LIFT}")[0], "rewrite", VAN)
    assert "apply/" not in page.text and owner.post(f"{page.wsgi_request.path}apply/").status_code == 409


def test_a_dry_consolidation_is_applied(owner, space):
    write(space, LIFT, "The lift is slow!")
    finished(owner, space, f"/spaces/main/runs/{consolidate(space, dry_run=True).id}/apply/")
    assert len(current(space)) == 1


@pytest.mark.parametrize("op", ["update", "forget"])
def test_edit_again_keeps_the_kind_of_change(owner, space, op):
    page = dry_edit(owner, space, write(space, f"{VAN} {LIFT}")[0], op, VAN)
    assert re.search(f'value="{op}"[^>]* checked', owner.get(page.context["edit_url"]).text)


def test_must_abstain_keeps_the_scope(owner, space):
    write(space, VAN, scope=ScopeKey(user="ana"))
    (other,) = write(space, "Tea is served at four.", scope=ScopeKey(user="bo"))
    page = owner.get(f"/spaces/main/recall/?q=van+colour&scope={other.scope_id}").text
    address = re.search(r'href="([^"]+)">Must abstain', page)[1].replace("&amp;", "&")
    typed = {"kind": "abstention", "questions": "van colour"}
    trying = re.search(r'hx-post="([^"]+)"', owner.get(address).text)[1].replace("&amp;", "&")
    assert "Passes." in owner.post(trying, typed).text
    assert "It passes." in owner.post(address, typed, follow=True).text
    assert space.probes.get(kind="abstention").scope == other.scope
