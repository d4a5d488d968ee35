import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from memconsole.cli.main import main


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def damage(self):
        return [(claim["line"], claim["verdict"]) for claim in self.report["claims"] if claim["verdict"] != "kept"]

    def claim(self, words):
        (found,) = [claim for claim in self.report["claims"] if words in claim["text"]]
        return found


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def run(write, monkeypatch, capsys):
    """`memconsole check` with these arguments."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["memconsole", "check", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Done(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def check(write, run):
    """Checks one text against another, as JSON unless `plain`."""

    def check(before, after, *flags, suffix="md", plain=False):
        paths = write(f"before.{suffix}", before), write(f"after.{suffix}", after)
        return run(*paths, *flags, *([] if plain else ["--json"]))

    return check
