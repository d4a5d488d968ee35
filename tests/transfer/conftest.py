import sys
from collections import namedtuple

import pytest

from memconsole.cli import common
from memconsole.cli.main import main

Done = namedtuple("Done", "status out err")


@pytest.fixture
def run(space, tmp_path, monkeypatch, capsys):
    """`memconsole` with these arguments, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(common, "WORKER_SECONDS", 0)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["memconsole", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Done(stopped.value.code, *capsys.readouterr())

    return run
