"""Mem0's routes. Its client takes any 2xx for done, so a change that has not landed is always an error."""

from dataclasses import replace
from typing import Annotated
from uuid import UUID, uuid4

from django.http import HttpRequest
from ninja import NinjaAPI
from pydantic import Field

from memconsole.access import keys, receipts
from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import errors
from memconsole.api.common import Json, key_of, one
from memconsole.api.mem0 import filters, gated, owners, rows, scores
from memconsole.api.mem0.bodies import AddIn, BatchDeleteIn, BatchUpdateIn, ListIn, SearchIn, UpdateIn
from memconsole.core.errors import Conflict, InvalidInput, NotFound
from memconsole.core.text import plural
from memconsole.core.vocabulary import MemoryType, State
from memconsole.recalling.recall import recall
from memconsole.remembering import events
from memconsole.remembering.remember import remember
from memconsole.store import writes
from memconsole.store.models import Space
from memconsole.store.search import unexpired

PER_PAGE, MOST_PER_PAGE = 100, 1_000
EVENTS = {
    writes.WriteResult.STORED: "ADD",
    writes.WriteResult.FOLDED: "NOOP",
    writes.WriteResult.QUARANTINED: "QUARANTINED",
}
AS_WRITTEN: Json = {"type": MemoryType.FACT, "durable": True, "tier": None}  # without `infer`, in place of an episode

PageNumber = Annotated[int, Field(ge=1, le=10**9)]
PageSize = Annotated[int, Field(ge=1, le=MOST_PER_PAGE)]

api = NinjaAPI(title="Mem0's routes", auth=errors.KeyAuth(), docs_url=None, openapi_url=None, urls_namespace="mem0")
errors.handle(api, invalid=400)


def _open(request: HttpRequest, role: KeyRole, *parameters: str) -> Caller:
    """`parameters` are those that the query string may hold. An integration may always add its `source`."""
    advice = "Mem0's client names none, so make it a key with `memconsole key create --role agent --space NAME`."
    space = keys.only_space(key_of(request), advice)
    keys.require_role(key_of(request), role)
    for name, values in request.GET.lists():
        if name not in (*parameters, "source"):
            raise InvalidInput(f"{name[:80]} is not an option that memconsole supports.")
        if len(values) > 1:
            raise InvalidInput(f"{name} is given {len(values)} times.")
    return Caller(key_of(request), space)


@api.get("/v1/ping/")
def ping(request: HttpRequest) -> Json:
    return {
        "status": "ok",
        "org_id": "memconsole",
        "project_id": _open(request, KeyRole.READ).space.name,
        "user_email": None,
    }


@api.post("/v3/memories/add/")
def add(request: HttpRequest, body: AddIn) -> Json:
    (key, space), event_id = _open(request, KeyRole.AGENT), str(uuid4())
    # Each call is evidence of its own, or a text that was deleted could never be added again.
    messages, left_out = body.read(ref=f"Mem0 event {event_id}")

    def write() -> list[tuple[UUID, str]]:
        if body.infer:
            written = [each for recorded in events.record(space, messages, key.actor) for each in recorded.episodes]
        else:
            written = remember(space, [replace(said.episode(said.text), **AS_WRITTEN) for said in messages], key.actor)
        return [(each.id, EVENTS[each.outcome]) for each in written]

    reply = _event(event_id, receipts.once(key, f"event {event_id}", b"", write))
    return reply | {"left_out": left_out} if left_out else reply


@api.get("/v1/event/{event_id}/")
def event(request: HttpRequest, event_id: str) -> Json:
    if (written := receipts.find(_open(request, KeyRole.READ).key, f"event {event_id}")) is None:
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
    key, space = _open(request, KeyRole.READ)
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
        threshold=scores.least(body.threshold),
        include_faded=body.show_expired,
        reinforce=True,
        actor=key.actor,
        **body.model_dump(include={"rerank"}, exclude_none=True),
    )
    found = rows.rows([hit.document.id for hit in hits])
    scored = [row | {"score": scores.shown(hit.score)} for row, hit in zip(found, hits, strict=True)]
    return {"results": [{name: row[name] for name in ("id", *(body.fields or row))} for row in scored]}


@api.post("/v3/memories/")
def get_all(request: HttpRequest, body: ListIn, page: PageNumber = 1, page_size: PageSize = PER_PAGE) -> Json:
    space = _open(request, KeyRole.READ, "page", "page_size").space
    found = space.memories.filter(body.condition(space, created_at=body.period()), state=State.CURRENT)
    if not body.show_expired:
        found = found.filter(unexpired())
    links, shown = _paged(request, found.count(), page, page_size)
    return links | {"results": rows.rows(list(found.order_by("id").values_list("id", flat=True)[shown]))}


def _paged(request: HttpRequest, count: int, page: int, page_size: int) -> tuple[Json, slice]:
    """What a page says besides its results, and which of them it shows."""
    start = (page - 1) * page_size

    def link(number: int) -> str:
        return request.build_absolute_uri(f"?page={number}&page_size={page_size}")

    links = {
        "count": count,
        "next": link(page + 1) if start + page_size < count else None,
        "previous": link(page - 1) if page > 1 else None,
    }
    return links, slice(start, start + page_size)


@api.get("/v1/memories/{memory_id}/")
def get(request: HttpRequest, memory_id: str) -> Json:
    return _row(_open(request, KeyRole.READ).space, memory_id)


def _row(space: Space, memory_id: str) -> Json:
    return rows.rows([rows.latest(space, memory_id).id])[0] | {"id": memory_id}


@api.get("/v1/memories/{memory_id}/history/")
def history(request: HttpRequest, memory_id: str) -> list[Json]:
    return rows.history(one(_open(request, KeyRole.READ).space.memories, memory_id))


@api.put("/v1/memories/{memory_id}/")
def update(request: HttpRequest, memory_id: str, body: UpdateIn) -> Json:
    caller = _open(request, KeyRole.AGENT)
    gated.update(caller, [(memory_id, body)])
    return _row(caller.space, memory_id)


@api.put("/v1/batch/")
def batch_update(request: HttpRequest, body: BatchUpdateIn) -> Json:
    gated.update(_open(request, KeyRole.AGENT), [(each.memory_id, each) for each in body.memories])
    return {"message": f"Successfully updated {plural(len(body.memories), 'memory', 'memories')}"}


@api.delete("/v1/memories/{memory_id}/")
def delete(request: HttpRequest, memory_id: str) -> Json:
    caller = _open(request, KeyRole.AGENT, "delete_linked")
    if request.GET.get("delete_linked", "false").lower() != "false":
        raise InvalidInput("delete_linked is not an option that memconsole supports.")
    gated.delete(caller, [memory_id])
    return {"message": "Memory deleted successfully!"}


@api.delete("/v1/batch/")
def batch_delete(request: HttpRequest, body: BatchDeleteIn) -> Json:
    deleted = gated.delete(_open(request, KeyRole.AGENT), [each.memory_id for each in body.memories])
    return {"message": f"Successfully deleted {plural(deleted, 'memory', 'memories')}"}


@api.delete("/v1/memories/")
def delete_all(request: HttpRequest) -> Json:
    caller = _open(request, KeyRole.AGENT, *rows.IDENTITIES, "filters", "metadata")
    given: Json = {name: request.GET[name] for name in rows.IDENTITIES if name in request.GET}
    if "metadata" in request.GET:
        given["metadata"] = filters.from_text(request.GET["metadata"], "metadata")
    if "filters" in request.GET:
        given["AND"] = [filters.from_text(request.GET["filters"], "filters")]
    if not given:
        raise InvalidInput("delete_all needs a filter, such as user_id. Nothing was deleted.")
    return {"message": "Memories deleted successfully!"} | gated.delete_where(caller, given)


@api.get("/v1/entities/")
def users(request: HttpRequest, page: PageNumber | None = None, page_size: PageSize | None = None) -> Json:
    """Unless a page is asked for, all come at once: the clients' `reset` deletes only those of the first reply."""
    found = owners.listed(_open(request, KeyRole.READ, "page", "page_size").space)
    if page is None and page_size is None:
        return {"count": len(found), "next": None, "previous": None, "results": found}
    links, shown = _paged(request, len(found), page or 1, page_size or PER_PAGE)
    return links | {"results": found[shown]}


@api.delete("/v2/entities/{kind}/{path:name}/")
def delete_user(request: HttpRequest, kind: str, name: str) -> Json:
    # Having no memories is no error: in a `reset`, an agent's may have gone with its user's.
    caller = _open(request, KeyRole.AGENT)
    if kind not in owners.KINDS:
        raise InvalidInput(f"An entity's type is one of {', '.join(owners.KINDS)}.")
    done = gated.delete_where(caller, {owners.KINDS[kind]: {"eq": name}})  # with eq, * is a name like any other
    if "quarantined" in done:  # the clients put a message of their own in place of this reply
        raise Conflict(done["message"])
    return {"message": "Entity deleted successfully!"} | done
