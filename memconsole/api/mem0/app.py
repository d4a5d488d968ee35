"""Mem0's routes. Its client takes any 2xx for done, so a change that has not landed is always an error."""

from typing import Annotated
from uuid import UUID, uuid4

from django.db.models import Q
from django.http import HttpRequest
from ninja import NinjaAPI
from pydantic import Field

from consolidation import explain
from consolidation.models import Outcome
from memconsole.access import keys, receipts
from memconsole.access.models import KeyRole
from memconsole.actions import changes, events
from memconsole.actions.recall import recall
from memconsole.actions.remember import remember
from memconsole.api import errors
from memconsole.api.common import Json, key_of, one
from memconsole.api.mem0 import filters, rows
from memconsole.api.mem0.bodies import AddIn, ListIn, SearchIn, UpdateIn
from memconsole.claims.split import split
from memconsole.core.errors import Conflict, InvalidInput, NotFound, UserError
from memconsole.core.operations import Op, Operation
from memconsole.core.text import plural
from memconsole.core.vocabulary import State
from memconsole.store import clock, spaces, writes
from memconsole.store.models import Memory, Space
from reviews.queues.memories import erase_quarantined

WAIT_SECONDS = 240  # the client gives up after 300
MOST_PER_PAGE = 1_000
EVENTS = {writes.Outcome.STORED: "ADD", writes.Outcome.FOLDED: "NOOP", writes.Outcome.QUARANTINED: "QUARANTINED"}

api = NinjaAPI(title="Mem0's routes", auth=errors.KeyAuth(), docs_url=None, openapi_url=None, urls_namespace="mem0")
errors.handle(api, invalid=400)


class Unfinished(UserError):
    status = 504


def _open(request: HttpRequest, role: KeyRole, *parameters: str) -> Space:
    """`parameters` are those that the query string may hold."""
    advice = "Mem0's client names none, so make it a key with `memconsole key create --role agent --space NAME`."
    space = keys.only_space(key_of(request), advice)
    keys.require_role(key_of(request), role)
    for name, values in request.GET.lists():
        if name not in parameters:
            raise InvalidInput(f"{name[:80]} is not an option that memconsole supports.")
        if len(values) > 1:
            raise InvalidInput(f"{name} is given {len(values)} times.")
    return space


@api.get("/v1/ping/")
def ping(request: HttpRequest) -> Json:
    return {"status": "ok", "org_id": "memconsole", "project_id": _open(request, KeyRole.READ).name, "user_email": None}


@api.post("/v3/memories/add/")
def add(request: HttpRequest, body: AddIn) -> Json:
    space, key, event_id = _open(request, KeyRole.AGENT), key_of(request), str(uuid4())
    # Each call is evidence of its own, or a text that was deleted could never be added again.
    messages = body.read(ref=f"Mem0 event {event_id}")

    def write() -> list[tuple[UUID, str]]:
        if body.infer:
            written = [each for recorded in events.record(space, [*messages], key.actor) for each in recorded.episodes]
        else:
            written = remember(space, [message.as_written() for message in messages], key.actor)
        return [(each.id, EVENTS[each.outcome]) for each in written]

    return _event(event_id, receipts.once(key, f"event {event_id}", b"", write))


@api.get("/v1/event/{event_id}/")
def event(request: HttpRequest, event_id: str) -> Json:
    _open(request, KeyRole.READ)
    if (written := receipts.find(key_of(request), f"event {event_id}")) is None:
        raise NotFound(f"This key has had no event {event_id[:40]!r} in the last 24 hours.")
    return _event(event_id, written)


def _event(event_id: str, written: list[tuple[UUID, str]]) -> Json:
    found = rows.rows([UUID(str(memory_id)) for memory_id, _ in written])
    results = [
        {"id": row["id"], "memory": row["memory"], "data": {"memory": row["memory"]}, "event": what}
        for row, (_, what) in zip(found, written, strict=True)
    ]
    return {"id": event_id, "event_id": event_id, "status": "SUCCEEDED", "results": results}


@api.post("/v3/memories/search/")
def search(request: HttpRequest, body: SearchIn) -> Json:
    space = _open(request, KeyRole.READ)
    if unknown := set(body.fields or ()) - {*rows.FIELDS, "score"}:
        raise InvalidInput(f"fields has {min(unknown)[:80]}, which memconsole does not support.")
    where = body.condition(space, metadata=body.metadata)
    # The resident index knows scopes. Any other condition takes a search in PostgreSQL.
    scope = None if body.categories or body.metadata else filters.as_scope(body.filters)
    hits = recall(
        space,
        body.query,
        k=body.top_k,
        scope=scope,
        where=None if scope else where,
        threshold=body.threshold,
        include_faded=body.show_expired,
        reinforce=True,
        actor=key_of(request).actor,
        **body.model_dump(include={"rerank"}, exclude_none=True),
    )
    found = rows.rows([hit.document.id for hit in hits])
    scored = [row | {"score": hit.score} for row, hit in zip(found, hits, strict=True)]
    return {"results": [{name: row[name] for name in ("id", *(body.fields or row))} for row in scored]}


@api.post("/v3/memories/")
def get_all(
    request: HttpRequest,
    body: ListIn,
    page: Annotated[int, Field(ge=1, le=10**9)] = 1,
    page_size: Annotated[int, Field(ge=1, le=MOST_PER_PAGE)] = 100,
) -> Json:
    space = _open(request, KeyRole.READ, "page", "page_size")
    found = space.memories.filter(body.condition(space, created_at=body.period()), state=State.CURRENT)
    if not body.show_expired:
        found = found.filter(Q(expires_at=None) | Q(expires_at__gt=clock.now()))
    count, start = found.count(), (page - 1) * page_size

    def link(number: int) -> str:
        return request.build_absolute_uri(f"?page={number}&page_size={page_size}")

    return {
        "count": count,
        "next": link(page + 1) if start + page_size < count else None,
        "previous": link(page - 1) if page > 1 else None,
        "results": rows.rows(list(found.order_by("id").values_list("id", flat=True)[start : start + page_size])),
    }


@api.get("/v1/memories/{memory_id}/")
def get(request: HttpRequest, memory_id: str) -> Json:
    return _row(_open(request, KeyRole.READ), memory_id)


def _row(space: Space, memory_id: str) -> Json:
    return rows.rows([rows.latest(space, memory_id).id])[0] | {"id": memory_id}


@api.get("/v1/memories/{memory_id}/history/")
def history(request: HttpRequest, memory_id: str) -> list[Json]:
    return rows.history(one(_open(request, KeyRole.READ).memories.all(), memory_id))


@api.put("/v1/memories/{memory_id}/")
def update(request: HttpRequest, memory_id: str, body: UpdateIn) -> Json:
    space = _open(request, KeyRole.AGENT)
    memory, metadata = rows.latest(space, memory_id), body.metadata or {}
    if body.text is None and (body.timestamp is not None or body.metadata is None):
        raise InvalidInput("An update takes text or metadata, and timestamp only beside text.")
    changes.check_metadata(memory, rows.metadata_of(metadata, {}))
    if body.text is not None:
        _land(request, space, [_replacement(memory, body.text, body.timestamp)])
    if metadata:
        changes.add_metadata(rows.latest(space, memory_id), metadata, key_of(request).actor)
    return _row(space, memory_id)


def _replacement(memory: Memory, text: str, timestamp: float | str | None) -> Operation:
    """Mem0's update replaces the whole text. If that only drops sentences, they are openly forgotten."""
    operation = changes.update(memory, text, at=None if timestamp is None else filters.moment(timestamp, "timestamp"))
    if not set(split(operation.texts[0])) < set(split(memory.text)):
        return operation
    if timestamp is not None:
        raise InvalidInput("timestamp is not supported on an update that drops sentences.")
    return Operation(Op.FORGET, operation.ids, operation.texts, sources=operation.sources)


@api.delete("/v1/memories/{memory_id}/")
def delete(request: HttpRequest, memory_id: str) -> Json:
    space = _open(request, KeyRole.AGENT)
    _land(request, space, changes.forget([rows.latest(space, memory_id).id]))
    return {"message": "Memory deleted successfully!"}


@api.delete("/v1/memories/")
def delete_all(request: HttpRequest) -> Json:
    space = _open(request, KeyRole.AGENT, *rows.IDENTITIES, "filters", "metadata")
    spaces.require_managed(space)
    given = {n: v if n in rows.IDENTITIES else filters.from_text(v, n) for n, v in request.GET.dict().items()}
    if "filters" in given:
        given["AND"] = [given.pop("filters")]
    if not given:
        raise InvalidInput("delete_all needs a filter, such as user_id. Nothing was deleted.")
    found = space.memories.filter(filters.condition(space, given)).order_by("id").values_list("id", flat=True)
    if ids := list(found.filter(state=State.CURRENT)[: changes.MOST_FORGOTTEN + 1]):
        _land(request, space, changes.forget(ids))
    withheld = list(found.filter(state=State.QUARANTINED))
    if withheld and not key_of(request).can(KeyRole.ADMIN):
        message = (
            f"Deleted {plural(len(ids), 'memory', 'memories')}, but not {len(withheld):,} in quarantine. "
            "Only erasing removes those: call again with an admin key, or decide under Review."
        )
        return {"message": message, "deleted": len(ids), "quarantined": len(withheld)}
    if withheld:
        erase_quarantined(space, withheld, key_of(request).actor)
    return {"message": "Memories deleted successfully!", "deleted": len(ids) + len(withheld)}


def _land(request: HttpRequest, space: Space, operations: list[Operation]) -> None:
    run = changes.wait(changes.vouched(space, operations, key_of(request)), WAIT_SECONDS)
    if not run.is_finished:
        raise Unfinished(f"Nothing has changed yet: run {run.id} is still at the gate, and goes on.")
    outcome = run.proposals.get().outcome
    if outcome != Outcome.LANDED:
        held = " Nothing has changed yet: approve it under Review, in the Held queue." * (outcome == Outcome.HELD)
        raise Conflict(f"{explain.refusal(run)}{held} (Run {run.id}.)")
