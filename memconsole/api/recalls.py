"""Routes that recall."""

from datetime import datetime

from pydantic import Field

from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter
from memconsole.core import limits
from memconsole.recalling.context import context
from memconsole.recalling.filters import Filters
from memconsole.recalling.recall import described, recall
from memconsole.schemas.inputs import Body, ScopeIn

router = SpaceRouter()


class AskIn(Body):
    k: int = Field(5, ge=1, le=limits.RECALL_RESULTS)
    scope: ScopeIn = ScopeIn()
    filters: Filters = Filters()
    as_of: datetime | None = Field(None, description="What was true at this time.")
    revision: int | None = Field(None, ge=0, lt=2**63, description="What the store held at this revision.")
    rerank: bool | None = Field(None, description="By default, the space's setting.")
    hop: bool | None = Field(None, description="By default, the space's setting.")
    reinforce: bool = Field(True, description="Counts as a use of what is returned, and is logged.")
    include_faded: bool = False
    include_wider: bool = Field(False, description="Also memories whose scope leaves a given part empty.")

    def options(self, caller: Caller) -> Json:
        options = {**dict(self), "scope": self.scope.key(), "actor": caller.actor}
        return options | {"where": options.pop("filters").condition()}


class RecallIn(AskIn):
    query: str
    budget: int | None = Field(None, ge=1, description="Tokens. The best result is returned even if it is larger.")


class ContextIn(AskIn):
    query: str = Field("", description="Without one, the block holds only the pinned memories.")
    budget: int = Field(1_000, ge=1, description="Tokens, for the whole block.")


@router.route("POST", "/recall", KeyRole.READ, replies.Results[replies.Recalled])
def recall_memories(caller: Caller, body: RecallIn) -> Json:
    """The memories that answer a query, best first. The list is empty if none is relevant."""
    return {"results": described(recall(caller.space, **body.options(caller)))}


@router.route("POST", "/context", KeyRole.READ, replies.Context)
def context_block(caller: Caller, body: ContextIn) -> Json:
    """A block for a prompt: the pinned memories, then those that the query recalls, marked as data."""
    block = context(caller.space, **body.options(caller))
    return {"context": block.text, "tokens": block.tokens, "memory_ids": block.memory_ids, "left_out": block.left_out}
