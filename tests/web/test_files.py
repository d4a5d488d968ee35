"""A watched folder as files: reading them in the console, and changing them from it."""

import shlex
from pathlib import Path
from random import Random

import pytest

from memconsole.files.checking import inputs
from memconsole.files.formats import probes
from memconsole.health import alerts
from memconsole.linking import approved, cleanups, entries
from memconsole.linking.folder import Folder
from memconsole.mcp.tools import GetClusters, ProposeRewrite
from memconsole.probes.models import Probe
from reviews.queues import losses
from tests.helpers import AGENT, as_shown, configure, current
from tests.web.test_access import member
from tests.web.test_watching import data_folder, look, watch  # noqa: F401
from tests.writeback.test_tidy import NOTICES, TASKS
from tests.writeback.test_writer import FAITHFUL, LOSSY, NOTES, WORDY

FILES = "/spaces/shop/files/"
INDEX = "# Index\n\n- [Van](van.md) — who insures it\n- [Billing](billing.md) — terms\n"
VAN = "---\nname: van\ndescription: The van's insurer\ntype: project\n---\n\nThe van is insured with *Ardent*.\n"
BILLING = (
    "# Billing\r\n\r\n* Invoices are due in 30 days and must be sent as PDF.\r\n"
    "* Never refund in cash, except for deposits.  \r\n\r\n<!-- checked in May -->\r\n"
)


@pytest.fixture
def shop(owner, write):
    for name, content in {"MEMORY.md": INDEX, "van.md": VAN, "billing.md": BILLING}.items():
        write(f".claude/memory/{name}", content).chmod(0o600)
    space = watch(owner, ".claude/memory")
    look(space)
    owner.post(FILES, {"allow": ""})
    return space


def held(name):
    return Path(".claude/memory", name).read_bytes().decode()


def edit(client, space, name, lines, text="", op="update", seen=None, **more):
    query = "&".join([f"seen={seen or Folder(space).digests[name]}", *(f"line={line}" for line in lines)])
    return client.post(f"{FILES}edit/{name}?{query}", {"text": text, "op": op, **more})


def test_the_list_shows_each_file_against_what_its_host_loads(owner, shop):
    page = as_shown(owner.get(FILES))
    assert "3 files" in page and "2% of what Claude Code loads" in page


def test_a_file_is_rendered_with_its_links_and_nothing_in_it_runs(owner, shop, write):
    hostile = "<script>alert(1)</script> [a](javascript:alert(1)) ![b](https://example.com/b.png) [c](van.md)\n"
    write(".claude/memory/odd.md", hostile)
    page = owner.get(f"{FILES}read/odd.md").text
    assert "&lt;script&gt;alert" in page and f'href="{FILES}read/van.md"' in page
    assert 'href="javascript' not in page and "<img" not in page.partition("document")[2]
    assert "<em>Ardent</em>" in owner.get(f"{FILES}read/van.md").text


@pytest.mark.parametrize("name", ["../../outside.md", "%2Fetc%2Fhostname"])
def test_only_the_folder_s_files_are_read(owner, shop, write, name):
    write("outside.md", "- The safe is behind the map.\n")
    assert owner.get(f"{FILES}read/{name}").status_code == 404


def test_a_correction_changes_its_words_alone_and_the_space_follows(owner, shop):
    edit(owner, shop, "billing.md", [3], "* Invoices are due in 45 days and must be sent as PDF.")
    look(shop)
    assert held("billing.md") == BILLING.replace("30", "45")
    assert any("45 days" in text for text in current(shop)) and not any("30 days" in text for text in current(shop))
    assert not losses.lossy(shop).exists() and not alerts.open_in(shop).exists()
    assert "by owner" in as_shown(owner.get(f"{FILES}read/billing.md"))
    assert "<ins>45</ins>" in owner.get(f"{FILES}history/billing.md").text


def test_an_edit_that_drops_something_is_refused_until_it_is_overruled(owner, shop):
    refused = edit(owner, shop, "billing.md", [4], "* Never refund in cash.")
    assert "except for deposits" in as_shown(refused) and held("billing.md") == BILLING
    edit(owner, shop, "billing.md", [4], "* Never refund in cash.", anyway="")
    assert "deposits" not in held("billing.md")


def test_an_entry_is_forgotten_with_no_alarm(owner, shop):
    edit(owner, shop, "billing.md", [3], remove="")
    look(shop)
    assert held("billing.md") == BILLING.replace("* Invoices are due in 30 days and must be sent as PDF.\r\n", "")
    assert not losses.lossy(shop).exists() and not shop.probes.filter(active=True, status="failing").exists()


def test_a_file_that_changed_meanwhile_is_left_alone_and_the_text_is_kept(owner, shop, write):
    seen = Folder(shop).digests["billing.md"]
    write(".claude/memory/billing.md", f"Read this first.\r\n\r\n{BILLING}")
    page = edit(owner, shop, "billing.md", [3], "* Pay within a week.", seen=seen, anyway="").text
    assert "has changed since" in page and "Pay within a week" in page and "week" not in held("billing.md")


def test_nothing_is_written_until_the_owner_allows_it(owner, shop):
    owner.post(FILES)
    assert edit(owner, shop, "billing.md", [3], remove="").status_code == 403
    member(owner, shop, "admin")
    assert owner.post(FILES, {"allow": ""}).status_code == 403 and held("billing.md") == BILLING


def test_an_agent_s_loss_just_before_an_edit_is_not_put_down_to_the_person(owner, shop, write):
    write(".claude/memory/billing.md", "# Billing\n\n* Never refund in cash, except for deposits.\n")
    edit(owner, shop, "van.md", [7], "The van is insured with *Borealis*.", anyway="")
    look(shop)
    (missing,) = losses.missing(shop, list(losses.lossy(shop))).values()
    assert ["30 days" in one.claim for one in missing] == [True]


@pytest.mark.parametrize("seed", range(6))
def test_an_edit_changes_only_its_own_span(owner, shop, write, seed):
    random = Random(seed)
    shapes = [
        "- Item {}.",
        "*   Item {}  \n    wraps.",
        "1. Step {}\n   - inner",
        "## Part {}",
        "Prose\t{}.",
        "> Said {}",
    ]
    shapes += ["```\ncode {}\n```", "| a | b |\n|---|---|\n| {} | é |", "<!-- note -->\nAfter {}"]
    text = "".join(
        random.choice(shapes).format(n) + random.choice(["\n\n", "\n\n\n", "\n\n---\n\n"]) for n in range(12)
    )
    text = random.choice(["", "\ufeff", VAN + "\n"]) + text[: -random.choice([1, 2])].replace(
        "\n", random.choice(["\n", "\r\n"])
    )
    write(".claude/memory/mixed.md", text)
    for number in range(4):
        folder, before = Folder(shop), held("mixed.md")
        entry = random.choice(
            [one for one in entries.of(entries.layout_of(folder.file("mixed.md"))) if one.part.line > 7]
        )
        edit(owner, shop, "mixed.md", [entry.part.line], f"- New {number}.", anyway="")
        start = entry.part.start
        assert (
            held("mixed.md")
            == f"{before[:start]}- New {number}.{before[start + len(entry.text.rstrip(chr(13) + chr(10))) :]}"
        )
    assert (held("MEMORY.md"), held("van.md"), held("billing.md")) == (INDEX, VAN, BILLING)


def test_a_clean_up_writes_the_accepted_hunks_and_remembers_the_rejected(owner, shop, write):
    lift, kiln = "- The lift is serviced every March.\n", "- The kiln is fired at 1240 degrees.\n"
    write(".claude/memory/site.md", lift + kiln + lift + kiln)
    cleanups.work_out(shop.pk)
    page = owner.get(f"{FILES}clean-up/")
    assert "2 changes would take" in as_shown(page)
    ids = {cut.relies_on.claim.text.split()[1]: hunk.id for hunk, cut, _ in page.context["hunks"]}
    owner.post(f"{FILES}clean-up/", {"seen": list(ids.values()), "accepted": ids["lift"]})
    assert (held("site.md").count(lift), held("site.md").count(kiln)) == (1, 2)
    cleanups.work_out(shop.pk)
    assert "nothing to tidy" in owner.get(f"{FILES}clean-up/").text


def test_a_clean_up_of_files_that_have_changed_since_is_refused(owner, shop, write):
    twice = "- The lift is serviced every March.\n" * 2
    write(".claude/memory/site.md", twice)
    cleanups.work_out(shop.pk)
    write(".claude/memory/site.md", f"- The roof is flat.\n{twice}")
    (hunk,) = cleanups.read(shop).hunks
    assert owner.post(f"{FILES}clean-up/", {"seen": hunk.id, "accepted": hunk.id}).status_code == 409
    assert held("site.md").endswith(twice)


def lose_the_van(shop):
    Path(".claude/memory/van.md").unlink()
    look(shop)
    return f"/spaces/shop/ledger/{losses.lossy(shop).get().changeset.revision}/lost/"


def test_a_lost_file_is_put_back_with_its_name_and_front_matter(owner, shop):
    owner.post(lose_the_van(shop))
    assert held("van.md") == VAN and Path(".claude/memory/van.md").stat().st_mode & 0o777 == 0o600


def test_for_a_folder_that_is_only_read_the_page_gives_a_command_that_works(owner, shop, memconsole):
    owner.post(FILES)
    command = owner.get(lose_the_van(shop)).context["command"]
    assert memconsole(*shlex.split(command)[1:]).status == 0 and held("van.md") == VAN


def test_an_index_line_that_points_at_nothing_is_mended_with_a_button(owner, shop):
    Path(".claude/memory/van.md").unlink()
    ((fault, name),) = owner.get(FILES).context["faults"]
    owner.post(FILES, {"mend": f"{name} {fault.text}"})
    assert held("MEMORY.md") == INDEX.replace("- [Van](van.md) — who insures it\n", "")


def test_an_approved_probe_is_kept_in_the_folder_and_check_runs_it(owner, shop, memconsole, write):
    probe = next(one for one in shop.probes.all() if "30 days" in one.expected[0].text)
    Probe.objects.filter(pk=probe.pk).update(approved_by="person:owner", approved_at=probe.created_at)
    approved.keep(Folder(shop))
    path = inputs.beside([Path(".claude/memory")], "probes")
    assert [one.questions for one in probes.read(path.name, path.read_bytes()).probes] == [tuple(probe.questions)]
    write("after/MEMORY.md", INDEX)
    (failed,) = memconsole("check", ".claude/memory", "after", "--json").report["probes"]
    assert failed["question"] == probe.questions[0]


def test_watching_is_resumed_in_the_same_space(owner, shop, write):
    owner.post("/spaces/shop/watching/")
    write(".claude/memory/roof.md", "- The roof is flat.\n")
    assert edit(owner, shop, "billing.md", [3], remove="").status_code == 403
    assert watch(owner, ".claude/memory") == shop
    look(shop)
    assert any("roof is flat" in text for text in current(shop))


def test_the_owner_s_agent_shortens_a_folder_overnight_and_it_waits_for_a_yes(owner, shop, write, monkeypatch):
    write(".claude/memory/backups.md", NOTES)
    monkeypatch.setenv("MEMCONSOLE_LLM_COMMAND", shlex.join(["echo", FAITHFUL]))
    monkeypatch.setattr(cleanups.work_out, "delay", cleanups.work_out)
    configure(shop, use_llm=True)
    cleanups.tidy_when_due()
    assert "A clean-up of the files" in owner.get("/spaces/shop/").text and held("backups.md") == NOTES
    assert "Shortened by echo" in owner.get(f"{FILES}clean-up/").text
    (hunk,) = cleanups.read(shop).hunks
    owner.post(f"{FILES}clean-up/", {"seen": hunk.id, "accepted": hunk.id})
    assert held("backups.md") == NOTES.replace(WORDY, FAITHFUL)


def test_with_auto_accept_the_night_writes_all_but_the_archiving(owner, shop, write, monkeypatch):
    write(".claude/memory/backups.md", NOTES)
    write(".claude/memory/site.md", TASKS + NOTICES)
    monkeypatch.setenv("MEMCONSOLE_LLM_COMMAND", shlex.join(["echo", FAITHFUL]))
    monkeypatch.setattr(cleanups.work_out, "delay", cleanups.work_out)
    configure(shop, use_llm=True, auto_accept=True)
    cleanups.tidy_when_due()
    assert (held("backups.md"), held("site.md")) == (NOTES.replace(WORDY, FAITHFUL), TASKS + NOTICES)
    assert "to be archived" in owner.get(f"{FILES}clean-up/").text

    (hunk,) = cleanups.read(shop).hunks
    owner.post(f"{FILES}clean-up/", {"seen": hunk.id})
    write(".claude/memory/site.md", TASKS.replace("[ ]", "[x]") + NOTICES)
    cleanups.work_out(shop.pk)
    (hunk,) = cleanups.read(shop).hunks
    owner.post(f"{FILES}clean-up/", {"seen": hunk.id, "accepted": hunk.id})
    assert held("site-archive.md") == "# Site\n\n## Tasks\n\n- [x] Paint the shed\n"


def test_a_clean_up_fits_a_file_to_the_space_s_budget(owner, shop, write):
    kiln = "- Only Oda may fire it, and never above 1,240 degrees or at night.\n" + "- Its shelves are of carbide.\n"
    write(".claude/memory/site.md", f"# Site\n\n## Shed\n\n- {'It is very old. ' * 4}\n\n## Kiln\n\n{kiln}")
    configure(shop, file_tokens=35)
    cleanups.work_out(shop.pk)
    page = owner.get(f"{FILES}clean-up/")
    ((hunk, _, files),) = page.context["hunks"]
    assert "Over its size budget" in page.text and [name for name, _ in files] == ["site.md", "kiln.md"]
    owner.post(f"{FILES}clean-up/", {"seen": hunk.id, "accepted": hunk.id})
    assert held("site.md").endswith("- [Kiln](kiln.md)\n") and held("kiln.md").endswith(kiln)


def test_an_agent_s_tools_shorten_a_passage_of_the_files_for_a_person_to_accept(owner, shop, write):
    write(".claude/memory/backups.md", NOTES)
    (cluster,) = GetClusters().run(shop, AGENT)["clusters"]
    assert cluster["texts"] == [WORDY]
    refused = ProposeRewrite(ids=cluster["memory_ids"], texts=[LOSSY]).run(shop, AGENT)
    assert refused["outcome"] == "refused" and "except after an outage" in refused["objections"][0]
    assert ProposeRewrite(ids=cluster["memory_ids"], texts=[FAITHFUL]).run(shop, AGENT)["outcome"] == "held"
    assert GetClusters().run(shop, AGENT)["total"] == 0 and held("backups.md") == NOTES

    (hunk,) = cleanups.read(shop).hunks
    owner.post(f"{FILES}clean-up/", {"seen": hunk.id, "accepted": hunk.id})
    assert held("backups.md") == NOTES.replace(WORDY, FAITHFUL)


def test_an_agent_is_handed_no_passage_of_a_folder_that_is_only_read(owner, shop, write):
    write(".claude/memory/backups.md", NOTES)
    owner.post(FILES)
    assert GetClusters().run(shop, AGENT)["total"] == 0
