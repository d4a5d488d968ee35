import subprocess
import sys
import zipfile
from pathlib import Path

import psycopg
from django.conf import settings

from memconsole.launcher.home import Home
from tests.stack.harness import Stack

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_outside_the_checkout_on_external_servers(tmp_path, space):
    """The tests' own PostgreSQL and Redis stand in as the external ones."""
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    with psycopg.connect(Home.find().database_url, autocommit=True) as server:
        server.execute("CREATE DATABASE external")
    external = {"DATABASE_URL": Home.find().database_url.rpartition("/")[0] + "/external"}
    stack = Stack(tmp_path, PYTHONPATH=str(tmp_path / "installed"), REDIS_URL=f"{settings.REDIS_URL}?db=3", **external)
    try:
        stack.start().call("PUT", "outside", {})
        assert stack.finish("outside", stack.call("POST", "outside/runs", {}))["status"] == "done"
        assert b"Sign in" in stack.get("/login/") and b"--accent" in stack.get("/static/console.css")
        assert str(tmp_path / "installed") in " ".join(stack.descendants()[0].cmdline())
        assert not (stack.home / "postgres").exists()
    finally:
        stack.stop()
