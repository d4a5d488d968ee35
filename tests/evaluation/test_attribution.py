from memconsole.remembering import probing
from memconsole.schemas.inputs import ProbeIn
from tests.helpers import AGENT, as_shown, measure, write


def test_only_what_needs_the_memory_counts_above_the_floor(space, owner):
    write(space, "The kiln is fired at 1240 degrees.", "Odile signs the leases.")
    probing.add(space, ProbeIn(question="Who owns the yacht at Zanzibar?", kind="abstention"), AGENT)
    probing.add(space, ProbeIn(question="How hot is the kiln?", claims=["The kiln is fired at 900 degrees."]), AGENT)
    assert "How many would pass with no memory?" in as_shown(owner.get("/spaces/main/probes/"))

    report = measure(space, "attribution")
    assert report["suite"] == {"total": 4, "on": 3, "off": 1, "scrambled": 1, "score": "75%", "floor": "25%"}
    assert (report["kinds"]["fact"]["floor"], report["llm"]) == ("0%", None)
    assert "yacht" in owner.get("/spaces/main/evaluation/attribution/").text
    assert "The floor is 25%" in owner.get("/spaces/main/probes/").text
    assert "25% would pass with no memory" in as_shown(owner.get("/spaces/main/"))
