import pytest

from consolidation import explain, runs
from memconsole.launcher.home import Home
from memconsole.loading import guarding
from memconsole.store import spaces
from tests.helpers import current

pytestmark = pytest.mark.xdist_group("guard")

RULE, FACT, MORE = "Never deploy on Fridays.", "Odile signs the leases.", "The van is blue."


@pytest.fixture
def console():
    """The guard tells that a console is running by this file."""
    path = Home.find().socket_folder("models") / "socket"
    path.touch()
    yield
    path.unlink()


def test_what_was_stopped_and_let_through_shows_in_a_mirror(console, owner, claude, edit, write):
    write("CLAUDE.md", f"- {RULE}\n- {FACT}\n")
    claude("SessionStart", "--space", "agent")
    assert edit(f"- {RULE}\n", "", "CLAUDE.md", "--space", "agent").status == 2
    write("CLAUDE.md", f"- {RULE}\n- {FACT}\n- {MORE}\n")
    for event in ("Stop", "UserPromptSubmit", "Stop"):
        claude(event, "--space", "agent")

    guarding.record()
    space = spaces.find("agent")
    runs.work_through(space.pk)
    first, stopped, last = space.runs.order_by("id")
    assert explain.summary(stopped) == "The guard stopped a write that would have lost or changed 1 claim."
    assert (first.changeset.entered, last.changeset.entered) == (2, 1) and sorted(current(space)) == [RULE, FACT, MORE]
    assert RULE in owner.get(f"/spaces/agent/runs/{stopped.id}/").text
