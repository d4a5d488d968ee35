"""The tools. Each is a model of its arguments, and its name and docstring are what the agent reads."""

from typing import Any, ClassVar, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field
from pydantic.alias_generators import to_snake

from consolidation import submit
from consolidation.models import Run, RunKind
from memconsole.access.models import KeyRole
from memconsole.changing import changes, tidying
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput, NotFound
from memconsole.core.notes import Note, OwnProbe
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Actor, MemoryType, Protection, State
from memconsole.health import sources
from memconsole.linking import passages
from memconsole.linking.folder import Folder
from memconsole.recalling.recall import described, recall
from memconsole.remembering import probing
from memconsole.remembering.remember import remember
from memconsole.schemas import jobs
from memconsole.schemas.inputs import Body, OwnProbeIn, ProbeIn, ScopeIn, SourceIn
from memconsole.store import search
from memconsole.store.models import Space

CORE_SHOWN = 200

Json = dict[str, Any]


class Tool(Body):
    role: ClassVar[KeyRole] = KeyRole.AGENT
    replaces_memories: ClassVar[bool] = False

    def run(self, space: Space, actor: Actor) -> Json:
        raise NotImplementedError


class Remember(Tool):
    """Store one fact, preference or rule for later, worded so that it makes sense alone. A repeat folds into the memory
    that is there, and a text with a secret is quarantined. If a stored fact has changed, use update instead."""

    text: str
    type: MemoryType = MemoryType.FACT
    scope: ScopeIn = ScopeIn()
    sources: list[SourceIn] = []
    observed_at: AwareDatetime | None = None
    """When it was true. By default, now."""
    expires_at: AwareDatetime | None = None
    tags: list[str] = []
    probes: list[OwnProbeIn] = []
    """Up to three questions that this memory must always answer."""

    def run(self, space: Space, actor: Actor) -> Json:
        parsed = {
            "scope": self.scope.key(),
            "sources": [source.citation() for source in self.sources],
            "probes": [OwnProbe(probe.question, probe.answer) for probe in self.probes],
        }
        return vars(remember(space, [Note(**{**dict(self), **parsed})], actor)[0])


class Recall(Tool):
    """Find the memories that answer a question, best first. The list is empty if none is relevant."""

    role = KeyRole.READ

    query: str
    k: int = Field(5, ge=1, le=limits.RECALL_RESULTS)
    """At most so many results."""
    budget: int | None = Field(None, ge=1)
    """At most so many tokens."""
    scope: ScopeIn = ScopeIn()
    include_wider: bool = False
    """Also memories whose scope leaves a given part empty, such as a user's own from within a project."""
    as_of: AwareDatetime | None = None
    """Asks what was true at that time."""

    def run(self, space: Space, actor: Actor) -> Json:
        options = {**dict(self), "scope": self.scope.key()}
        return {"results": described(recall(space, **options, reinforce=True, actor=actor))}


class Update(Tool):
    """Replace a memory because the fact has changed. The old one stays as history. If the memory is protected, the
    outcome is `held`: nothing changes until a person approves."""

    replaces_memories = True

    id: UUID
    text: str
    """The whole new text. It must still say all that has not changed."""
    sources: list[SourceIn] = []
    """What says that the fact has changed."""
    observed_at: AwareDatetime | None = None
    """When it changed. By default, now."""

    def run(self, space: Space, actor: Actor) -> Json:
        sources = [source.citation() for source in self.sources]
        operation = changes.update(changes.current(space, self.id), self.text, sources, self.observed_at)
        return _gated(submit.changeset(space, [operation], actor))


class Forget(Tool):
    """Retire memories that are wrong or unwanted. A person can restore them. If one is protected, or you have forgotten
    many in the last hour, the outcome is `held`: nothing changes until a person approves."""

    replaces_memories = True

    ids: list[UUID] = Field(min_length=1, max_length=limits.MEMORIES_PER_OPERATION)

    def run(self, space: Space, actor: Actor) -> Json:
        return _gated(submit.changeset(space, changes.forget(self.ids), actor))


class ReadCoreMemory(Tool):
    """List core memory: the pinned memories, which always matter and never fade. Read it when a task starts."""

    role = KeyRole.READ

    scope: ScopeIn = ScopeIn()

    def run(self, space: Space, actor: Actor) -> Json:
        within = search.in_scope(self.scope.key())
        core = space.memories.filter(within, state=State.CURRENT, protection=Protection.PINNED).order_by("id")
        shown = core.select_related("scope")[:CORE_SHOWN]
        return {
            "results": [{"id": memory.id, "text": memory.text, "scope": memory.scope.key.named()} for memory in shown],
            "total": core.count(),
        }


class EditCoreMemory(Tool):
    """Change core memory, which is the pinned memories. `add` takes text and lands at once; a text that is already
    stored becomes pinned. `replace` takes id and text, and `remove` takes id. The gate holds those two for a person:
    core memory stays as it is until they approve, so do not tell the user that it has changed."""

    replaces_memories = True

    action: Literal["add", "replace", "remove"]
    id: UUID | None = None
    text: str | None = None
    scope: ScopeIn | None = None
    """For add."""

    def run(self, space: Space, actor: Actor) -> Json:
        match self.action, self.id, self.text, self.scope:
            case "add", None, str(text), scope:
                return vars(remember(space, [Note(text, (scope or ScopeIn()).key(), pinned=True)], actor)[0])
            case "replace", UUID() as memory_id, str(text), None:
                tool: Tool = Update(id=memory_id, text=text)
            case "remove", UUID() as memory_id, None, None:
                tool = Forget(ids=[memory_id])
            case _:
                raise InvalidInput("add takes text and scope, replace takes id and text, and remove takes id.")
        if changes.current(space, memory_id).protection != Protection.PINNED:
            raise Conflict(f"Memory {memory_id} is not in core memory. Use update or forget.")
        return tool.run(space, actor)


class AddProbe(ProbeIn, Tool):
    """Add a test: a question, and what recall must return for it. From then on the gate refuses any change that would
    break it. Give memory_id and answer, or claims, or fails_if. Only a person can edit or retire it."""

    def run(self, space: Space, actor: Actor) -> Json:
        return probing.result(probing.add(space, self, actor))


class GetMemoriesWithoutQuestions(Tool):
    """List the most important memories that no real question tests yet. For each, call add_probe with its memory_id,
    the question that you would ask when you need it, and a few of its words as the answer. Word the question unlike
    the memory, and do not hint at the answer. For a rule, describe a case and ask what to do."""

    limit: int = Field(10, ge=1, le=limits.RECALL_RESULTS)
    """At most so many memories."""

    def run(self, space: Space, actor: Actor) -> Json:
        return probing.without_questions(space, self.limit)


class ProposeRewrite(Tool):
    """Merge, split or reword memories without changing what they say. It lands only if nothing is lost or invented and
    every probe still passes. Use your own words, and keep identifiers, paths and figures. If it is refused, objections
    says what is missing: mend the texts and propose it again. If it is `held` and unsure, a person decides, or you can
    propose a closer wording."""

    replaces_memories = True

    ids: list[UUID]
    """The memories to replace."""
    texts: list[str]
    """What takes their place. An empty list claims that they are redundant."""
    dry_run: bool = False
    """Asks the gate, and changes nothing."""
    repair: bool = False
    """Lets the gate put back what the texts lose."""

    def run(self, space: Space, actor: Actor) -> Json:
        operation = Operation(Op.REWRITE, self.ids, self.texts)
        if folder := _writable(space):
            return passages.propose(folder, operation.ids, operation.texts, dry_run=self.dry_run)
        return _gated(submit.changeset(space, [operation], actor, dry_run=self.dry_run, repair=self.repair))


class GetClusters(Tool):
    """List the memories that are most worth rewriting as fewer and smaller ones. Rewrite each cluster with
    propose_rewrite, or call keep_cluster if it is already tight. The list is empty when there is nothing left to do."""

    role = KeyRole.READ

    limit: int = Field(5, ge=1, le=50)
    """At most so many clusters."""

    def run(self, space: Space, actor: Actor) -> Json:
        found = passages.offered(folder) if (folder := _writable(space)) else tidying.clusters(space)
        return {"clusters": found[: self.limit], "total": len(found)}


class KeepCluster(Tool):
    """Say that a cluster cannot be made shorter, so that it is not offered again. It changes no memory."""

    memory_ids: list[UUID] = Field(min_length=1, max_length=limits.MEMORIES_PER_OPERATION)

    def run(self, space: Space, actor: Actor) -> Json:
        folder = _writable(space)
        return passages.keep(folder, self.memory_ids) if folder else tidying.keep(space, self.memory_ids)


class RunProbes(Tool):
    """Test the memory as it is now. Returns the counts, and each probe that fails with its reason. If the status
    is `running`, call it again."""

    def run(self, space: Space, actor: Actor) -> Json:
        return probing.run(space)


class GetJob(Tool):
    """Look again at a change that was still `pending`, or `held` for a person."""

    role = KeyRole.READ

    job_id: UUID

    def run(self, space: Space, actor: Actor) -> Json:
        if not (run := space.runs.filter(pk=self.job_id).first()):
            raise NotFound(f"There is no job {self.job_id} in {space}.")
        # A change that a person approved went through the gate again, and that run has its outcome.
        again = space.runs.filter(approval_of__run=run, approval_of__run__kind=RunKind.CHANGESET).first()
        return _gated(again or run)


def _writable(space: Space) -> Folder | None:
    """The space's files, if their owner lets the console change them."""
    return folder if sources.of(space) and (folder := Folder(space)).is_writable else None


def _gated(run: Run) -> Json:
    """A tool's change is one proposal, so its outcome goes at the top, where an agent cannot miss it."""
    job = jobs.job(changes.wait(run))
    shown = {"job_id": job["id"], **{name: job[name] for name in ("status", "summary", "ledger_id")}}
    only = job["proposals"][0] if len(job["proposals"]) == 1 else {} if run.is_finished else {"outcome": "pending"}
    return shown | only


TOOLS = {to_snake(tool.__name__): tool for tool in Tool.__subclasses__()}
