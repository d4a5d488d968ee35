"""Routes for an agent that rewrites its own memory."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import PAGE, Json, SpaceRouter, parse_cursor
from memconsole.changing import tidying
from memconsole.schemas.inputs import Body

router = SpaceRouter()


class ClusterIn(Body):
    memory_ids: Annotated[list[UUID], Field(min_length=1)]


@router.route("GET", "/clusters", KeyRole.READ, replies.Page[replies.Cluster])
def list_clusters(caller: Caller, cursor: str | None = None) -> Json:
    """Related memories that are worth rewriting as fewer and smaller ones, the one with the most to save first."""
    found, start = tidying.clusters(caller.space), parse_cursor(cursor).int if cursor else 0
    end = start + PAGE
    return {"items": found[start:end], "next_cursor": str(UUID(int=end)) if len(found) > end else None}


@router.route("POST", "/clusters/keep", KeyRole.AGENT, replies.Kept)
def keep_cluster(caller: Caller, body: ClusterIn) -> Json:
    """Says that a cluster is already tight, so that it is not offered again."""
    return tidying.keep(caller.space, body.memory_ids)
