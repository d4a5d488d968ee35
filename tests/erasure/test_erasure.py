import pytest

from consolidation import gate, submit
from memconsole.core.errors import Conflict
from memconsole.core.notes import Citation, ScopeKey
from memconsole.core.operations import Op, Operation
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.probes import editing, suite
from memconsole.probes.models import Probe
from memconsole.store.models import CachedVector
from memconsole.text.split import Claim
from reviews import decisions
from tests.helpers import (
    AGENT,
    PERSON,
    consolidate,
    current,
    finish,
    forget,
    fresh,
    items_in,
    propose,
    recalled,
    rewrite,
    snapshot,
    tables_holding,
    update,
    write,
)  # fmt: skip

MARKED, OTHER = "The vault is in Quillhaven.", "The vault has 12 shelves."


@pytest.fixture
def marked(space):
    """A marker that has been merged, folded, probed, recalled, reviewed and quoted by refused and held changes."""
    source = Citation("chat", "Our vault? It is in Quillhaven.")
    (memory,) = write(space, MARKED, sources=[source], tags=["quillhaven"], metadata={"town": "Quillhaven"})
    (other,) = write(space, OTHER, sources=[Citation("stocktake", OTHER)])
    (van,) = write(space, "The van is blue.", sources=[Citation("chat", "The van is blue, unlike Quillhaven's.")])
    write(space, "The vault is in Quillhaven!")
    write(space, f"{MARKED} The password is tulip4tulip")
    assert consolidate(space).changeset
    editing.approve(other.probes.get(), shown=1, person=PERSON)
    asked = editing.Content(["Where is the vault?"], [Claim(MARKED)])
    editing.create(Probe(space=space, scope=memory.scope), asked, PERSON)
    assert propose(space, rewrite([memory, other], f"{MARKED} {OTHER}")).changeset
    suite.run_all(space)
    recalled(space, "anything on quillhaven?", reinforce=True)
    recalled(space, "Which colour is the van?", reinforce=True)
    for item in items_in(space, "probes"):
        seen = decisions.SeenItem(item.queue, item.id, item.version)
        decisions.decide(space, seen, "approve", PERSON, note="Checked with Quillhaven.")
    merged = space.memories.get(text__contains="Quillhaven", state="current")
    propose(space, rewrite([van], "The van is blue, and in Quillhaven."))
    propose(space, forget(merged))
    submit.changeset(space, [rewrite([merged], MARKED)], AGENT)
    assert len(tables_holding("quillhaven")) >= 8
    return memory


@pytest.mark.parametrize("kind", ["memory", "entity"])
def test_a_marker_is_gone_from_every_table_and_what_was_merged_with_it_comes_back(space, marked, owner, kind):
    target = Target(marked.id) if kind == "memory" else Target(names=("QUILLHAVEN",))
    planned = erase(space, target, PERSON, dry_run=True).erasure.counts
    assert tables_holding("quillhaven")
    run = erase(space, target, PERSON)
    assert run.erasure.counts == planned and (planned["memories"], planned["logged queries"]) == (4, 1)
    assert tables_holding("quillhaven") == tables_holding(marked.digest) == []
    assert current(space) == ["The van is blue.", OTHER]
    restored = space.memories.get(text=OTHER)
    assert restored.sources.get().quote == OTHER and restored.probes.get().approved_by
    assert {probe.status for probe in suite.run_all(space)} == {"passing"} and not items_in(space, "held")

    pages = ["deletions/", "review/", "review/trail/", "recall/log/", f"memories/{marked.id}/", "runs/", "health/"]
    for path in [*pages, *(f"runs/{run.id}/" for run in space.runs.all())]:
        assert owner.get(f"/spaces/main/{path}").status_code == 200, path
    for kind in ("markdown", "csv", "probes", "space"):
        exported = owner.get(f"/spaces/main/export/{kind}/").getvalue().lower()
        assert b"shelves" in exported and b"quillhaven" not in exported, kind
    assert "Quillhaven" not in str(recalled(space, "Where is the vault?"))
    assert "Erased by reviewer" in owner.get(f"/spaces/main/memories/{marked.id}/").text
    assert not finish(submit.revert(run.changeset, PERSON)).changeset
    assert write(space, MARKED)[0].is_current


def test_erasing_a_space_leaves_only_tombstones_and_spares_its_neighbour(space, marked, mirror):
    write(space, "Likes tea.", scope=ScopeKey(user="Wendeline"))
    snapshot(mirror, "The lift is slow.")
    erase(space, Target(), PERSON)
    assert [word for word in ("quillhaven", "vault", "van is", "wendeline", "tulip") if tables_holding(word)] == []
    assert fresh(space).size == 0 and not CachedVector.objects.filter(space=space).exists()
    assert current(mirror) == ["The lift is slow."] and mirror.probes.exists()


def test_earlier_versions_and_drawn_rules_go_and_a_newer_fact_or_another_scope_stays(space):
    (first,) = write(space, "Tove lives in Leeds.")
    write(space, "Tove lives in Ghent.", scope=ScopeKey(user="other"))
    for old, new in (("Leeds", "Ghent"), ("Ghent", "Porto")):
        propose(space, update(space.memories.get(text__contains=old, scope=first.scope), f"Tove lives in {new}."))
    erase(space, Target(space.memories.get(text__contains="Ghent", scope=first.scope).id), PERSON)
    assert fresh(first).state == "erased" and current(space) == ["Tove lives in Ghent.", "Tove lives in Porto."]

    episodes = write(space, *(f"The build was slow on {day}, with a cold cache." for day in ("Monday", "Friday")))
    rule = Operation(Op.GENERALISE, [episode.id for episode in episodes], ["A cold cache can make a build slow."])
    assert propose(space, rule).changeset
    erase(space, Target(episodes[0].id), PERSON)
    assert current(space)[0] == episodes[1].text and not tables_holding("can make")
    with pytest.raises(Conflict):
        erase(space, Target(episodes[0].id), PERSON)


def test_a_name_is_matched_as_a_whole_word(space):
    write(space, "Ann's bike is red.", "Anna drives a van.", "The annual fee is $40.")
    write(space, "Likes tea.", scope=ScopeKey(user="ann"))
    erase(space, Target(names=("Ann",)), PERSON)
    assert current(space) == ["Anna drives a van.", "The annual fee is $40."]


def test_a_run_that_is_thinking_does_not_write_erased_text_back(space, monkeypatch):
    memory, _ = write(space, MARKED, "The vault is in Quillhaven!")
    judge = gate.judge

    def erased_meanwhile(*arguments):
        plans = judge(*arguments)
        if fresh(memory).is_current:
            erase(space, Target(names=("Quillhaven",)), PERSON)
        return plans

    monkeypatch.setattr(gate, "judge", erased_meanwhile)
    assert consolidate(space, dry_run=True).status == "done" and tables_holding("quillhaven") == []
