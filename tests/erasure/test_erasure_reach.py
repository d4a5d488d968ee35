"""An erasure touches what its preview lists, and nothing else."""

import re

from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memconsole.core.notes import Citation, ScopeKey
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Extent, Target
from memconsole.probes import editing
from memconsole.probes.models import Probe, ProbeKind
from memconsole.store.spaces import scope_of
from tests.helpers import PERSON, current, recalled, tables_holding, write

MOVED = "Wendeline Voss moved to Hamburg in 2026."


def everything(space):
    """Each row that an erasure could touch, by the id that its preview would give it."""
    rows = {}
    for part, found, fields in (
        ("memory", space.memories, ("text", "state")),
        ("labels", space.memories.exclude(state="erased"), ("key", "tags", "metadata")),
        ("source", space.sources, ("ref", "quote", "author")),
        ("probe", space.probes, ("questions", "claims", "answer")),
        ("query", space.recall_log, ("query",)),
        ("entity", space.entities, ("name",)),
        ("scope", space.scopes, ("user",)),
    ):
        rows |= {f"{part}:{key}": values for key, *values in found.values_list("pk", *fields)}
    return rows


def rows(space, target, part):
    return [row for row in Extent(space, target).rows if row.part == part]


def test_a_year_or_a_town_in_the_erased_note_is_not_the_persons_own(space):
    for day in range(1, 4):
        labels = {"tags": ["q1-2026"], "key": f"hamburg-{day}", "metadata": {"year": "2026"}}
        write(space, f"Crate {day} is blue.", sources=[Citation(f"chat/2026-03-0{day}")], **labels)
    before = everything(space)
    (moved,) = write(space, MOVED)
    for target in (Target(names=("Wendeline Voss",)), Target(moved.id)):
        assert {row.id for row in Extent(space, target).rows}.isdisjoint(before)
    erase(space, Target(names=("Wendeline Voss",)), PERSON)
    assert before.items() <= everything(space).items() and not tables_holding("wendeline")


def test_whatever_is_not_ticked_in_the_preview_is_unchanged(space):
    for number, text in enumerate([MOVED, "Will drives the van.", "The van will go to Hamburg.", "Dr Voss is away."]):
        source = Citation(f"chat/2026-03-0{number}", f"{text} So says Will.", author="Wendeline Voss" * (number % 2))
        write(space, text, sources=[source], tags=["will", "q1-2026"][number % 2 :], metadata={"town": "Hamburg"})
    write(space, "Likes tea.", scope=ScopeKey(user="will"))
    for query in ("Who is Wendeline Voss?", "Where will the van go?", "tea"):
        recalled(space, query, reinforce=True)
    before = everything(space)
    targets = [Target(names=(name,)) for name in ("Will", "Wendeline Voss", "Hamburg", "van")]
    targets += [Target(memory.id) for memory in space.memories.order_by("id")]

    @settings(max_examples=30, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(targets), st.data())
    def holds(target, data):
        chosen = frozenset(row.id for row in Extent(space, target).rows if data.draw(st.integers(0, 3)) == 3)
        target = Target(target.memory_id, target.names, spare=chosen, also=chosen)
        listed = {
            re.sub("^redaction", "source", row).replace("near-match", "memory")
            for row in Extent(space, target).erased_rows
        }
        with transaction.atomic():
            erase(space, target, PERSON)
            after = everything(space)
            transaction.set_rollback(True)
        changed = {row for row in before if after.get(row) != before[row]}
        assert changed - {row.replace("memory", "labels") for row in listed} - listed == set()
        assert listed <= changed

    holds()


def test_a_name_that_is_also_a_word_takes_only_the_name(space):
    write(space, "Will drives the van.", "The lift will be mended.")
    assert [row.text for row in rows(space, Target(names=("Will",)), "near-match")] == ["The lift will be mended."]
    erase(space, Target(names=("Will",)), PERSON)
    assert current(space) == ["The lift will be mended."]


def test_parts_of_a_name_are_offered_as_near_matches(space):
    near = ["Wendeline likes tea.", "Dr Voss is away.", "Write to w.voss@example.com."]
    write(space, MOVED, "The van is blue.", *near)
    found = rows(space, Target(names=("Wendeline Voss",)), "near-match")
    assert sorted(row.text for row in found) == sorted(near) and not any(row.is_erased for row in found)


def test_a_person_is_found_in_ids_addresses_and_files_and_without_her_accents(space):
    write(space, "Jose Alvarez opened an account.")
    for number, user in enumerate(["jose.alvarez", "JOSÉ_ÁLVAREZ", "jose-alvarez@example.com"]):
        write(space, f"Owes {number + 2} instalments.", scope=ScopeKey(user=user))
    write(space, "His salary is 61,000 euros.", sources=[Citation("people/jose-alvarez.md:3")])
    write(space, "The van is blue.")
    erase(space, Target(names=("José Álvarez",)), PERSON)
    assert current(space) == ["The van is blue."] and not tables_holding("lvarez")


def test_what_she_said_beside_her_name_is_offered(space):
    message, her = Citation("chat", "My name is Ilse Voss. I keep bees."), ScopeKey(user="u-17")
    write(space, "My name is Ilse Voss.", "I keep bees.", sources=[message], scope=her)
    write(space, "I rent a flat in Ghent.", scope=her)
    write(space, "I drive a van.", scope=ScopeKey(user="u-18"))
    offered = {row.text: row.why for row in rows(space, Target(names=("Ilse Voss",)), "near-match")}
    assert offered.keys() == {"I keep bees.", "I rent a flat in Ghent."} and "source" in offered["I keep bees."]


def test_a_bystander_keeps_his_memory_and_its_source_without_her(space):
    said = "Ilse Voss rang. She is unwell. Dmitri needs invoices in German. Dmitri needs invoices, as she is unwell."
    call = Citation("call", said, author="Ilse Voss")
    write(space, "Ilse Voss is unwell.", sources=[call])
    (dmitri,) = write(space, "Dmitri needs invoices in German.", sources=[call], metadata={"by": "ilse-voss", "n": 1})
    erase(space, Target(names=("Ilse Voss",)), PERSON)
    dmitri.refresh_from_db()
    assert dmitri.is_current and dmitri.metadata == {"n": 1} and not tables_holding("voss")
    assert dmitri.sources.get().quote == "Dmitri needs invoices in German."


def test_the_page_erases_the_ticked_rows(space, owner):
    write(space, MOVED, "Wendeline Voss Ltd sells rope.", "Dr Voss is away.", "Wendeline Hart likes tea.")
    asked = {"entity": "Wendeline Voss"}
    page = owner.post("/spaces/main/erase/", asked).context
    shown = [row for _, listed in page["sections"] for row in listed]
    ticked = [row.id for row in shown if (row.is_erased and "rope" not in row.text) or row.text == "Dr Voss is away."]
    sent = {**asked, "row": ticked, "offered": " ".join(page["offered"]), "policy": "request", "typed": "main"}
    again = owner.post("/spaces/main/erase/", {**sent, "seen": page["seen"]})
    assert "other rows than you were shown" in again.text  # the near match has a probe
    owner.post("/spaces/main/erase/", {**sent, "seen": again.context["seen"]})
    assert current(space) == ["Wendeline Hart likes tea.", "Wendeline Voss Ltd sells rope."]


def test_a_scopes_user_leaves_the_filters_with_the_probes_in_that_scope(space, owner):
    write(space, "Likes tea.", scope=ScopeKey(user="Wendeline"))
    scope = scope_of(space, ScopeKey(user="Wendeline", project="shop"))
    editing.create(Probe(space=space, scope=scope), editing.Content(["Any pets?"], kind=ProbeKind.ABSTENTION), PERSON)
    erase(space, Target(names=("Wendeline",)), PERSON)
    assert not tables_holding("wendeline") and not space.probes.exists()
    assert 'name="scope"' not in owner.get("/spaces/main/memories/").text
