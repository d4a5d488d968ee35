"""What `make install` does on each kind of machine. Stand-ins for `uname` and pip say which, and record the calls."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memconsole.cli import entry

ROOT = Path(__file__).parent.parent


def install(folder, system, machine, *, gpu=False):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
    programs = {"uname": f'[ "$1" = -s ] && echo {system} || echo {system} {machine}', "python3": "mkdir -p .venv"}
    programs |= {"nvidia-smi": "true"} if gpu else {}
    for name, script in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    for name in ("make", "mkdir", "touch", "echo"):
        (folder / name).symlink_to(shutil.which(name))
    command = ["make", "-s", "install", "PIP=echo pip"]
    return subprocess.run(command, cwd=folder, env={"PATH": str(folder)}, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("system", "machine", "gpu", "is_light"),
    [("Linux", "x86_64", False, True), ("Linux", "x86_64", True, False), ("Darwin", "arm64", False, False)],
)
def test_linux_without_a_gpu_gets_the_cpu_build(tmp_path, system, machine, gpu, is_light):
    done = install(tmp_path, system, machine, gpu=gpu)
    assert (done.returncode, "whl/cpu torch" in done.stdout) == (0, is_light)
    assert done.stdout.endswith("pip -e .\n")


@pytest.mark.parametrize("system", ["Darwin", "MINGW64_NT"])
def test_a_platform_that_cannot_work_is_told_the_way_that_does(tmp_path, system):
    done = install(tmp_path, system, "x86_64")
    (line,) = done.stdout.splitlines()
    assert done.returncode and line.endswith("docker compose up") and not (tmp_path / ".venv").exists()


def test_the_command_says_so_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="WSL 2"):
        entry.main()
