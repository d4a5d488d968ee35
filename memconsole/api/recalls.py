"""Routes that recall."""

from datetime import datetime

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from memconsole.access.models import KeyRole
from memconsole.actions.recall import described, recall
from memconsole.api.common import Body, Json, ScopeIn, key_of, open_space
from memconsole.core import limits

router = Router()


class RecallIn(Body):
    query: str
    k: int = Field(5, ge=1, le=limits.RECALL_RESULTS)
    budget: int | None = Field(None, ge=1)
    scope: ScopeIn = ScopeIn()
    as_of: datetime | None = None
    revision: int | None = Field(None, ge=0, lt=2**63)
    rerank: bool = False
    reinforce: bool = True
    include_faded: bool = False


@router.post("/{space}/recall")
def post_recall(request: HttpRequest, space: str, body: RecallIn) -> Json:
    """The memories that answer a query, best first. The list is empty if none is relevant."""
    options = {**dict(body), "scope": body.scope.key(), "actor": key_of(request).actor}
    return {"results": described(recall(open_space(request, space, KeyRole.READ), **options))}
