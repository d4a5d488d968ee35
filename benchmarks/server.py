"""A new space on the running server that MEMCONSOLE_URL names, opened with the admin key in MEMCONSOLE_KEY."""

import json
import os
import uuid
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit


class Space:
    def __init__(self, label: str) -> None:
        self._path = f"/api/v1/spaces/{label}-{uuid.uuid4().hex[:8]}"
        self._host = urlsplit(os.environ.get("MEMCONSOLE_URL", "http://127.0.0.1:8000")).netloc
        self.call("PUT", "", {"automatic_runs": False})

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """Each call opens its own connection, as the simplest client would."""
        connection = HTTPConnection(self._host)
        headers = {"Authorization": f"Bearer {os.environ['MEMCONSOLE_KEY']}", "Content-Type": "application/json"}
        connection.request(method, self._path + path, None if body is None else json.dumps(body).encode(), headers)
        response = connection.getresponse()
        reply = json.load(response)
        connection.close()
        if response.status != 200:
            raise SystemExit(f"{method} {path}: {response.status} {reply}")
        return reply

    def consolidate(self) -> None:
        job = self.call("POST", "/runs", {})
        while job["status"] in ("queued", "running"):
            job = self.call("GET", f"/runs/{job['id']}?wait=30")
        if job["status"] != "done":
            raise SystemExit(f"The run failed: {job['error']}")
