"""The running server that MEMCONSOLE_URL names, opened with the admin key in MEMCONSOLE_KEY."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit


def _request(method: str, path: str, body: bytes | None, headers: dict[str, str]) -> tuple[int, bytes]:
    """Each opens its own connection, as the simplest client would."""
    host = urlsplit(os.environ.get("MEMCONSOLE_URL", "http://127.0.0.1:8000")).netloc
    with closing(HTTPConnection(host)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def _send(method: str, path: str, body: Any) -> tuple[int, bytes]:
    headers = {"Authorization": f"Bearer {os.environ['MEMCONSOLE_KEY']}", "Content-Type": "application/json"}
    return _request(method, f"/api/v1/spaces/{path}", None if body is None else json.dumps(body).encode(), headers)


def call(method: str, path: str, body: Any = None) -> Any:
    status, reply = _send(method, path, body)
    if status != 200:
        raise SystemExit(f"{method} {path}: {status} {reply.decode()}")
    return json.loads(reply)


def page(address: str, cookie: str) -> int:
    status, _ = _request("GET", address, None, {"Cookie": cookie})
    if status >= 500:
        raise SystemExit(f"GET {address}: {status}")
    return status


class Space:
    """A new one."""

    def __init__(self, label: str) -> None:
        self.name = f"{label}-{uuid.uuid4().hex[:8]}"
        self.call("PUT", "", {"automatic_runs": False})

    def call(self, method: str, path: str, body: Any = None) -> Any:
        return call(method, self.name + path, body)

    def write(self, notes: list[dict[str, Any]]) -> list[str]:
        return [written["id"] for written in self.call("POST", "/memories", {"memories": notes})["results"]]

    def status_of_a_write(self, text: str) -> int:
        return _send("POST", f"{self.name}/memories", {"memories": [{"text": text}]})[0]

    def recall(self, query: str, **options: Any) -> list[Any]:
        return self.call("POST", "/recall", {"query": query, "reinforce": False, **options})["results"]

    def rows(self, path: str) -> Iterator[Any]:
        cursor = ""
        while cursor is not None:
            listed = self.call("GET", f"{path}{'&' if '?' in path else '?'}cursor={cursor}")
            yield from listed["items"]
            cursor = listed["next_cursor"]

    def standing(self) -> dict[str, dict[str, str]]:
        """For each memory's id, the current memories that stand for it, with their texts."""
        memories = {memory["id"]: memory for memory in self.rows("/memories?state=all")}

        def heirs(memory: Any) -> dict[str, str]:
            if memory["state"] == "current":
                return {memory["id"]: memory["text"]}
            return {key: text for heir in memory["superseded_by"] for key, text in heirs(memories[heir]).items()}

        return {key: heirs(memory) for key, memory in memories.items()}

    def asked(self, *queues: str) -> list[list[str]]:
        """The memories of each item that waits for a person."""
        return [item["memory_ids"] for item in self.rows("/reviews") if item["queue"] in queues]

    def delete(self) -> None:
        self.call("DELETE", "", {"confirm": self.name})

    def finish(self, path: str, body: Any) -> None:
        """Starts a job, and waits for it."""
        job = self.call("POST", path, body)
        while job["status"] in ("queued", "running"):
            job = self.call("GET", f"/runs/{job['id']}?wait=30")
        if job["status"] != "done":
            raise SystemExit(f"The run failed: {job['error']}")
