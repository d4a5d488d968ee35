"""The store. It only speaks HTTP to a running server, so it needs no Django, no database and no model."""

import asyncio
import logging
import os
from collections.abc import Iterable
from typing import Any, Literal, Self
from urllib.parse import quote, urlsplit

import httpx2

from memconsole.langgraph.errors import ChangeHeld, ChangePending, ChangeRefused, StoreError

try:
    from langgraph.store.base import BaseStore, GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "MemconsoleStore needs LangGraph: install memconsole with its extra `langgraph`."
    ) from error

logger = logging.getLogger("memconsole.langgraph")

DEFAULT_URL = "http://127.0.0.1:8000"
REPLY_SECONDS = 300  # the server waits up to 240 for the gate
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_FIELDS = ("namespace", "key", "value", "created_at", "updated_at")  # an Item parses the times itself
_ERRORS = {"held": ChangeHeld, "quarantined": ChangeHeld, "pending": ChangePending, "refused": ChangeRefused}

Json = dict[str, Any]


class MemconsoleStore(BaseStore):
    """Keeps each item as a memory in `space`. An overwrite or a delete raises unless the gate lets it land.

    `url` and `key` default to MEMCONSOLE_URL and MEMCONSOLE_KEY. With `on_held="log"`, a change that waits for a person
    is logged as a warning, and the graph goes on with the old value.
    """

    def __init__(
        self, space: str, *, url: str | None = None, key: str | None = None, on_held: Literal["raise", "log"] = "raise"
    ) -> None:
        self._url = (url or os.environ.get("MEMCONSOLE_URL") or DEFAULT_URL).rstrip("/")
        key = (key or os.environ.get("MEMCONSOLE_KEY", "")).strip()
        if not (key and key.isascii() and key.isprintable()):
            raise ValueError("Give a key, or set MEMCONSOLE_KEY. `memconsole key create --role agent` makes one.")
        if not self._url.startswith(("http://", "https://")):
            raise ValueError("The server's address starts with http:// or https://.")
        if on_held not in ("raise", "log"):
            raise ValueError('on_held is "raise" or "log".')
        self._on_held = on_held
        self._http = httpx2.Client(
            base_url=f"{self._url}/api/v1/spaces/{quote(space, safe='')}/langgraph/",
            headers={"Authorization": f"Bearer {key}"},
            timeout=REPLY_SECONDS,
            trust_env=urlsplit(self._url).hostname not in LOOPBACK,  # a proxy cannot reach this machine's own port
        )

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see the items as they were before, and a key's last put counts."""
        ops = list(ops)
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        if any(op.ttl is not None for op in puts.values()):
            raise NotImplementedError("MemconsoleStore does not support ttl.")
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for op in puts.values():
            self._write(op)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """In a thread, so that one store serves any number of event loops."""
        return await asyncio.to_thread(self.batch, list(ops))

    def close(self) -> None:
        """Closes its connections."""
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            found = self._post("get", namespace=op.namespace, key=op.key)["results"]
            return Item(**{name: found[0][name] for name in _FIELDS}) if found else None
        if isinstance(op, SearchOp):
            asked: Json = {"prefix": op.namespace_prefix, "query": op.query or "", "filter": op.filter or {}}
            found = self._post("search", **asked, limit=op.limit, offset=op.offset)["results"]
            return [SearchItem(**{name: row[name] for name in _FIELDS}, score=row["score"]) for row in found]
        if isinstance(op, ListNamespacesOp):
            paths: dict[str, list[Any]] = {"prefix": [], "suffix": []}
            for condition in op.match_conditions or ():
                paths[condition.match_type].append(condition.path)
            asked = {"prefixes": paths["prefix"], "suffixes": paths["suffix"], "max_depth": op.max_depth}
            found = self._post("namespaces", **asked, limit=op.limit, offset=op.offset)["results"]
            return [tuple(namespace) for namespace in found]
        raise ValueError(f"{type(op).__name__} is not an operation of a store.")

    def _write(self, op: PutOp) -> None:
        address = {"namespace": op.namespace, "key": op.key}
        if op.value is None:
            reply = self._post("delete", **address)
        else:
            reply = self._post("put", **address, value=dict(op.value), indexed=op.index is not False)
        if reply["outcome"] == "landed":
            return
        error = _ERRORS[reply["outcome"]](reply["detail"], reply["job_id"])
        if not (isinstance(error, ChangeHeld) and self._on_held == "log"):
            raise error
        # The detail may quote the value, which has no place in a log.
        logger.warning("A change to %r in %r waits for a person, under Review.", op.key, op.namespace)

    def _post(self, route: str, **body: Any) -> Json:
        try:
            response = self._http.post(route, json=body)
        except httpx2.TransportError as error:
            raise StoreError(f"memconsole does not answer at {self._url} ({type(error).__name__}).") from error
        is_json = response.headers.get("content-type", "").startswith("application/json")
        if response.is_success and is_json:
            return response.json()
        detail = response.json().get("detail") if is_json else None
        raise StoreError(
            detail or f"{self._url} answered with HTTP {response.status_code}, and not as memconsole does."
        )
