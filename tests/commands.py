"""Fixtures for running commands on files, in an empty folder."""

import json
import os
import subprocess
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
def memconsole(write, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["memconsole", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Done(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def git(write, monkeypatch):
    """Runs git in a new repository."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:  # as when a hook runs the tests
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    def git(*arguments, check=True):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *map(str, arguments)]
        return subprocess.run(command, check=check, capture_output=True, text=True)

    git("init", "-q")
    return git


@pytest.fixture
def commit(git, write):
    def commit(files):
        git("add", *(write(name, content) for name, content in files.items()))
        git("commit", "-qm", ".")

    return commit
