"""Routes for an agent that rewrites its own memory."""

from typing import Annotated
from uuid import UUID

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import PAGE, Body, Json, open_space, parse_cursor
from memconsole.changing import tidying

router = Router()


class ClusterIn(Body):
    memory_ids: Annotated[list[UUID], Field(min_length=1)]


@router.get("/{space}/clusters", response=replies.Page[replies.Cluster])
def list_clusters(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """Related memories that are worth rewriting as fewer and smaller ones, the one with the most to save first."""
    found, start = tidying.clusters(open_space(request, space, KeyRole.READ)), parse_cursor(cursor).int if cursor else 0
    end = start + PAGE
    return {"items": found[start:end], "next_cursor": str(UUID(int=end)) if len(found) > end else None}


@router.post("/{space}/clusters/keep", response=replies.Kept)
def keep_cluster(request: HttpRequest, space: str, body: ClusterIn) -> Json:
    """Says that a cluster is already tight, so that it is not offered again."""
    return tidying.keep(open_space(request, space, KeyRole.AGENT), body.memory_ids)
