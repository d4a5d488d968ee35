from django.core.files.uploadedfile import SimpleUploadedFile

from consolidation import runs
from memconsole.core.notes import Citation, ScopeKey
from memconsole.probes import suite
from reviews import queues
from tests.helpers import current, forget, fresh, propose, recalled, rewrite, write

HOSTILE = "<img src=x onerror=alert(1)>"


def landed(owner, space, path, data):
    response = owner.post(f"/spaces/main/{path}", data)
    runs.work_through(space.pk)
    return owner.get(response.url)


def test_memory_text_stays_text_on_every_page(owner, space):
    text = f"# {HOSTILE}\n`{HOSTILE}` and **{HOSTILE}** cost 5 dollars."
    source = Citation(HOSTILE, HOSTILE, HOSTILE)
    (memory,) = write(space, text, sources=[source], tags=[HOSTILE], scope=ScopeKey(HOSTILE), metadata={"a": HOSTILE})
    suite.run_all(space)
    run = propose(space, rewrite([memory], f"{HOSTILE} costs nothing."))
    paths = ["memories/", f"memories/?q={HOSTILE}", f"memories/{memory.id}/", f"memories/{memory.id}/edit/"]
    for path in [*paths, "probes/?show=all", f"probes/{memory.probes.first().id}/", f"runs/{run.id}/", "ledger/1/"]:
        response = owner.get(f"/spaces/main/{path}")
        assert "&lt;" in response.text and "<img src=x" not in response.text, path
        assert "default-src 'self'" in response["Content-Security-Policy"]


def test_empty_pages_say_what_to_do(owner):
    for path, advice in [
        ("", "Import files"),
        ("memories/", "Import some"),
        ("probes/", "import"),
        ("runs/", "A run folds"),
    ]:
        assert advice in owner.get(f"/spaces/main/{path}").text


def test_search_and_filters(owner, space):
    write(space, "The user commutes by bicycle.", pinned=True)
    lift, _ = write(space, "The lift is broken.", "Ticket XK-99 is open.")
    propose(space, forget(lift))

    def found(query):
        return [memory.text for memory in owner.get(f"/spaces/main/memories/?{query}").context["page"]]

    assert found("q=bike+ride+to+work") == found("only=pinned") == ["The user commutes by bicycle."]
    assert found("q=K-9") == ["Ticket XK-99 is open."]
    assert found("state=retired&q=lift") == [lift.text]
    assert len(found("type=nonsense&q=%00&page=x")) == 2


def test_a_search_lists_what_recall_finds_in_its_order_and_then_other_matches_newest_first(owner, space):
    write(space, "The van is insured until May.", "The van needs new tyres.", "Deliveries go by van on Mondays.")
    others = write(space, "Ivanka runs the payroll.", "The advance was repaid in June.")
    ranked = recalled(fresh(space), "van")
    assert len(ranked) == 3

    page = owner.get("/spaces/main/memories/?q=van")

    assert [memory.text for memory in page.context["page"]] == [*ranked, *(m.text for m in reversed(others))]
    assert page.text.count('aria-label="Strength"') == 5


def test_a_refused_edit_explains_itself_and_keeps_the_typed_text(owner, space):
    (memory,) = write(space, "Send reports weekly, as CSV.")
    page = landed(owner, space, f"memories/{memory.id}/edit/", {"op": "rewrite", "text": "Send reports weekly."})
    assert "refused the change" in page.text and "CSV</del>" in page.text
    assert owner.get(page.context["edit_url"]).context["form"]["text"].value() == "Send reports weekly."


def test_correct_trim_pin_forget_and_revert(owner, space):
    (memory,) = write(space, "The office opens at 9. Parking is free.")
    owner.post(f"/spaces/main/memories/{memory.id}/pin/", {"pin": ""})
    for op, text in [("update", "The office opens at 8. Parking is free."), ("forget", "The office opens at 8.")]:
        landed(owner, space, f"memories/{memory.id}/edit/", {"op": op, "text": text})
        memory = space.memories.get(state="current")
        assert (memory.text, memory.protection) == (text, "pinned")
    assert "Supersedes" in owner.get(f"/spaces/main/memories/{memory.id}/").text
    landed(owner, space, f"memories/{memory.id}/forget/", {})
    assert current(space) == []
    landed(owner, space, f"ledger/{fresh(space).revision}/revert/", {})
    assert current(space) == ["The office opens at 8."]


def test_merging_selected_memories(owner, space):
    first, second = write(space, "Bruno is the release manager.", "Bruno lives in Porto.")
    merged = "Bruno is the release manager and lives in Porto."
    landed(owner, space, f"memories/merge/?ids={first.id}&ids={second.id}", {"text": merged})
    assert current(space) == [merged]
    assert owner.get("/spaces/main/memories/merge/?ids=x").status_code == 422


def test_editing_a_probe_runs_it_and_a_stale_edit_keeps_the_text(owner, space):
    (memory,) = write(space, "The van is insured with Ardent.")
    path = f"/spaces/main/probes/{memory.probes.get().id}/"
    typed = {
        "seen": f"probes/{memory.probes.get().id}/1",
        "questions": "Who insures the van?",
        "claims": memory.text,
        "kind": "fact",
    }
    assert "Saved and approved. It passes." in owner.post(path, typed, follow=True).text
    stale = owner.post(path, {**typed, "questions": "Which insurer?"}).text
    assert "owner decided this item after you opened it" in stale and "Which insurer?" in stale
    seen = queues.PROBES.item(memory.probes.get()).token
    assert "is retired" in owner.post("/spaces/main/probes/retire/", {"seen": seen}, follow=True).text


def test_an_upload_accounts_for_every_row(owner, space):
    uploads = [
        SimpleUploadedFile("a.jsonl", b'{"text": "Tea."}\n{"text": "Tea."}\nnope\n'),
        SimpleUploadedFile("b.png", b"x"),
    ]
    page = owner.post("/spaces/main/import/", {"files": uploads, "paths": ["logs/a.jsonl", "b.png"]})
    assert page.context["outcomes"] == {"stored": 1, "folded": 1}
    assert "logs/a.jsonl:3" in page.text and "b.png" in page.text
    assert "no Markdown or JSON Lines" in owner.post("/spaces/main/import/", {}).text


def test_settings_are_checked_and_saved(owner, space):
    policy = {
        "run_every_hours": 6,
        "run_after_writes": 9,
        "topic_threshold": 5,
        "probe_k": 0,
        "probe_budget": 900,
        "daily_reviews": 9,
    }
    assert owner.post("/spaces/main/settings/", policy).context["form"].errors.keys() == {"probe_k"}
    owner.post("/spaces/main/settings/", {**policy, "probe_k": 3})
    assert (fresh(space).probe_k, fresh(space).run_every_hours) == (3, 6)
