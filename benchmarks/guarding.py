"""The guard, called as Claude Code calls it: how long it takes, and how often it stops an ordinary edit."""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from figures import Figure, seconds

STARTS, MOST_STARTS, MOST_SECONDS, MOST_WRONG = 30, 10, 0.5, 0.02
PARAGRAPH = 3  # sentences
LOSS, REWORDING = "loss", "rewording"
STOP, TELL, PASS = "stop", "tell", "pass"
MEGABYTES, MOST_LARGE, LEAST_CAUGHT = (0.2, 2, 18), 5, 0.95


@dataclass
class Edit:
    kind: str
    old: str
    new: str
    is_held_out: bool
    answer: str = PASS
    seconds: float = 0.0


class Agent:
    def __init__(self, folder: Path, memory: str) -> None:
        self.folder = folder
        (folder / "CLAUDE.md").write_text(memory)

    def answer(self, old: str, new: str, name: str = "CLAUDE.md") -> str:
        path = self.folder / name
        given = {"file_path": str(path), "old_string": old, "new_string": new}
        event = {"hook_event_name": "PreToolUse", "cwd": str(self.folder), "tool_name": "Edit", "tool_input": given}
        done = subprocess.run(
            [Path(sys.executable).with_name("memconsole"), "hook", "claude-code"],
            input=json.dumps(event).encode(),
            env=os.environ | {"MEMCONSOLE_HOME": str(self.folder / "home"), "CLAUDE_CONFIG_DIR": str(self.folder)},
            capture_output=True,
            check=False,
        )
        if (
            b"could not check" in done.stdout or b"checked nothing" in done.stdout or done.returncode not in (0, 2)
        ):  # a guard that fails lets everything through
            raise RuntimeError((done.stdout + done.stderr).decode())
        if not done.returncode and path.exists():
            path.write_text(path.read_text().replace(old, new, 1))
        return STOP if done.returncode else TELL if done.stdout else PASS


def history() -> tuple[str, list[Edit]]:
    """A memory file, and an edit for each of its lines."""
    memory, edits, counts = "# Memory\n", [], Counter[str]()
    for line in Path(__file__).with_name("edits.txt").read_text().splitlines():
        if line.startswith("## "):
            memory += f"\n{line}\n\n"
        elif line and not line.startswith("#"):
            kind, old, new = (cell.strip() for cell in line.split("|"))
            counts[kind] += 1
            edits.append(Edit(kind, f"- {old}\n", f"- {new}\n" if new else "", counts[kind] % 2 == 0))
            memory += edits[-1].old
    return memory, edits


def replay(agent: Agent, edits: list[Edit]) -> None:
    def make(edit: Edit) -> None:
        edit.answer = agent.answer(edit.old, edit.new)

    for edit in edits:
        edit.seconds = seconds(make, edit)


def reworded_paragraphs(agent: Agent, edits: list[Edit]) -> Iterator[float]:
    """The seconds for each. They are reworded back, so the judge has not read these pairs."""
    reworded = [edit for edit in edits if edit.kind == REWORDING and edit.answer != STOP]
    for start in range(0, len(reworded) - PARAGRAPH + 1, PARAGRAPH):
        group = reworded[start : start + PARAGRAPH]
        old, new = (" ".join(getattr(edit, side)[2:-1] for edit in group) for side in ("new", "old"))
        (agent.folder / "CLAUDE.md").write_text(f"# Memory\n\n{old}\n")
        yield seconds(agent.answer, old, new)


def removal_from_a_large_file(agent: Agent, megabytes: float) -> float:
    rule, section = (
        f"- Never unlock gate {megabytes} at night.\n",
        "## Depot {0}\n- Depot {0} has {0} loading bays.\n\n",
    )
    count = int(megabytes * 2**20 / len(section.format(99_999)))
    (agent.folder / "CLAUDE.md").write_text("".join(map(section.format, range(count))) + f"## Rules\n{rule}")
    return seconds(agent.answer, rule, "")


def measure() -> Iterator[Figure]:
    memory, edits = history()
    with TemporaryDirectory() as folder:
        agent = Agent(Path(folder), memory)
        bare = median(seconds(subprocess.run, [sys.executable, "-c", ""]) for _ in range(STARTS))
        for what, name in (("an addition", "CLAUDE.md"), ("an unguarded path", "main.py")):
            added = (f"## Notes\n\n- Order {number} was sent.\n" for number in range(STARTS))
            taken = median(seconds(agent.answer, "## Notes\n\n", new, name) for new in added)
            result = f"{taken * 1000:.0f} ms, {taken / bare:.1f} bare Python starts"
            yield Figure(f"Guard: {what}", result, f"at most {MOST_STARTS}", taken <= MOST_STARTS * bare)
        cold = seconds(agent.answer, "- Order 0 was sent.\n", "- We dispatched order 0.\n")
        yield Figure("Guard: a rewording, with its models cold", f"{cold:.1f} s")
        replay(agent, edits)
        paragraphs = list(reworded_paragraphs(agent, edits))
        for megabytes in MEGABYTES:
            taken = removal_from_a_large_file(agent, megabytes)
            yield Figure(
                f"Guard: a line removed from {megabytes} MB",
                f"{taken:.1f} s",
                f"under {MOST_LARGE} s",
                taken < MOST_LARGE,
            )

    times = [edit.seconds for edit in edits if edit.kind == REWORDING]
    result = f"median {median(times):.2f} s, 90% within {quantiles(times, n=10)[-1]:.2f} s"
    yield Figure("Guard: a rewording, warm", result, f"under {MOST_SECONDS} s", median(times) < MOST_SECONDS)
    result = f"median {median(paragraphs):.2f} s, at most {max(paragraphs):.2f} s"
    what = f"Guard: a paragraph of {PARAGRAPH} reworded sentences, warm"
    yield Figure(what, result, f"under {MOST_SECONDS} s", median(paragraphs) < MOST_SECONDS)
    held = [edit for edit in edits if edit.is_held_out]
    total, stopped = Counter(edit.kind for edit in held), Counter(edit.kind for edit in held if edit.answer == STOP)
    told, losses = sum(edit.answer == TELL for edit in held if edit.kind == LOSS), total.pop(LOSS)
    caught = told + stopped.pop(LOSS, 0)
    result = f"{caught} of {losses}, {told} of them told"
    yield Figure("Guard: losses stopped or told", result, f"{LEAST_CAUGHT:.0%}", caught >= LEAST_CAUGHT * losses)
    kinds = ", ".join(f"{stopped[kind]} of {total[kind]} {kind}s" for kind in total)
    share = stopped.total() / total.total()
    yield Figure(
        "Guard: ordinary edits stopped, additions apart", f"{share:.0%}: {kinds}", "under 2%", share < MOST_WRONG
    )
