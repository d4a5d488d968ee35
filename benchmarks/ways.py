"""Each feature through each way in, on real Markdown memory: the median time, once warm.

usage: python benchmarks/ways.py SMALL.md LARGE.md
It needs the running console's data folder, besides the server and key that server.py names.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
from figures import Figure, report, seconds
from server import Space

REPEATS = 5
NUMBERS = count(100)  # so that no text repeats, and no cache answers

Ways = dict[str, Callable[[], object]]


def command(*arguments: object, given: str = "", folder: Path | None = None) -> str:
    line = [Path(sys.executable).with_name("memconsole"), *map(str, arguments)]
    done = subprocess.run(line, input=given, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return done.stdout


def fact() -> str:
    return f"Locker {next(NUMBERS)} holds 3 spare cables."


def question() -> str:
    return f"What is in locker {next(NUMBERS)}?"


def over_http(space: Space, browser: httpx2.Client) -> Ways:
    def tool(name: str, **arguments: object) -> Any:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        headers = {"Authorization": f"Bearer {os.environ['MEMCONSOLE_KEY']}", "Accept": "application/json"}
        result = browser.post(f"/mcp/{space.name}", json=call, headers=headers).raise_for_status().json()["result"]
        if result.get("isError"):
            raise SystemExit(result)

    def page(path: str, **form: str) -> None:
        address = f"/spaces/{space.name}/{path}"
        (browser.post(address, data=form) if form else browser.get(address)).raise_for_status()

    def updating(send: Callable[[str, str], object]) -> Callable[[], object]:
        texts = [fact() for _ in range(1 + REPEATS)]
        stored = zip(space.write([{"text": text} for text in texts]), texts, strict=True)
        changed = ((key, text.replace("3 spare", "4 spare")) for key, text in stored)
        return lambda: send(*next(changed))

    blank = browser.get(f"/spaces/{space.name}/memories/new/").text
    browser.headers["X-CSRFToken"] = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', blank)[0]
    return {
        "Write: page": lambda: page("memories/new/", text=fact(), type="fact"),
        "Write: REST": lambda: space.write([{"text": fact()}]),
        "Write: MCP": lambda: tool("remember", text=fact()),
        "Recall: page": lambda: page(f"recall/?q={question()}"),
        "Recall: REST": lambda: space.recall(question()),
        "Recall: MCP": lambda: tool("recall", query=question()),
        "Browse: page": lambda: page("memories/"),
        "Browse: REST": lambda: space.call("GET", "/memories"),
        "Update, until it is queued: page": updating(
            lambda key, text: page(f"memories/{key}/edit/", op="update", text=text)
        ),
        "Update: REST": updating(lambda key, text: space.finish(f"/memories/{key}/update", {"text": text})),
        "Update: MCP": updating(lambda key, text: tool("update", id=key, text=text)),
    }


def commands(space: Space, memory: Path) -> Ways:
    def hook(new: str) -> None:
        written = {"file_path": str(memory), "content": new}
        event = {
            "hook_event_name": "PreToolUse",
            "cwd": str(memory.parent),
            "tool_name": "Write",
            "tool_input": written,
        }
        command("hook", "claude-code", given=json.dumps(event))

    def check(new: str) -> None:
        memory.with_name("after.md").write_text(new)
        command("check", memory, memory.with_name("after.md"))

    text = memory.read_text() + "\n\n- Invoices are due in 30 days.\n"
    memory.write_text(text)
    return {
        "Status: command": lambda: command("status"),
        "Import, unchanged: command": lambda: command("import", memory, "--space", space.name, "--no-report"),
        "Export: command": lambda: command("export", "--space", space.name),
        "Check, unchanged: command": lambda: check(text),
        "Check, one line reworded: command": lambda: check(text.replace("are due in 30", "fall due within 30")),
        "An addition: hook": lambda: hook(f"{text}- {fact()}\n"),
        "An update: hook": lambda: hook(text.replace("due in 30", f"due in {next(NUMBERS)}")),
    }


def timed(file: Path, browser: httpx2.Client) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        space, memory = Space("ways"), Path(shutil.copyfile(file, Path(folder, "CLAUDE.md")))
        command("import", memory, "--space", space.name, "--no-report")
        command("test", "--space", space.name)  # or the suite's first run would go on beside the clock
        ways = over_http(space, browser) | commands(space, memory)
        times = {name: median([seconds(way) for _ in range(1 + REPEATS)][1:]) for name, way in ways.items()}
        space.delete()
    return times


def measure(small: Path, large: Path) -> Iterator[Figure]:
    link = command("login-link").strip()
    with httpx2.Client(base_url=os.environ["MEMCONSOLE_URL"], follow_redirects=True, timeout=120) as browser:
        browser.get(link).raise_for_status()
        few, many = timed(small, browser), timed(large, browser)
    most = large.stat().st_size / small.stat().st_size  # no time may grow faster than the memory
    for name in few:
        result = f"{1000 * few[name]:,.0f} and {1000 * many[name]:,.0f} ms"
        yield Figure(name, result, f"≤ {most:.0f}×", many[name] <= most * few[name])


if __name__ == "__main__":
    report(measure(*map(Path, sys.argv[1:3])))
