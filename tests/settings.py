"""The product's own settings, on a data folder of the tests' own. Downloads are kept in .cache/ between runs."""

import os
from pathlib import Path

CACHE = Path(__file__).resolve().parent.parent / ".cache"
for name in ("DATABASE_URL", "REDIS_URL", "MEMCONSOLE_PUBLIC_URL", "MEMCONSOLE_SECRET_KEY"):
    os.environ.pop(name, None)
os.environ["MEMCONSOLE_HOME"] = str(CACHE / f"test-home-{os.environ.get('PYTEST_XDIST_WORKER', 'gw0')}")
os.environ.setdefault("HF_HOME", str(CACHE / "models"))

from memconsole.project.settings import *  # noqa: E402, F403

ALLOWED_HOSTS = ["testserver", "127.0.0.1", "localhost"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
