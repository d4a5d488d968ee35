"""What the routes answer. Each reply is checked against its schema, so the OpenAPI document cannot drift from it.

A view returns a dictionary, or a row whose attributes have the fields' names.
"""

from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar
from uuid import UUID

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

from consolidation.models import GateVerdict, Outcome, RunKind, RunStatus
from memconsole.core.vocabulary import ConflictPolicy, MemoryType, Mode, State
from memconsole.probes.models import ProbeKind, Status

Item = TypeVar("Item")


class Reply(BaseModel):
    """Later versions may add fields."""

    model_config = ConfigDict(extra="allow", from_attributes=True, use_attribute_docstrings=True)


class Error(Reply):
    detail: str
    """What went wrong, and in which field."""


class Page(Reply, Generic[Item]):
    items: list[Item]
    """Oldest first."""
    next_cursor: str | None
    """Send it as `cursor` for the next page. Null on the last."""


class Results(Reply, Generic[Item]):
    results: list[Item]


class Space(Reply):
    name: str
    mode: Mode
    automatic_runs: bool
    conflict_policy: ConflictPolicy
    use_llm: bool
    local_llm: bool | None
    """Null leaves it to the server's MEMCONSOLE_LOCAL_LLM."""
    admission: bool
    revision: int
    """How many changesets have landed."""
    size: int
    """How many memories are current."""


class Written(Reply):
    id: UUID
    """Of the memory that stands for the text, which for a repeat is the one that was there."""
    outcome: Literal["stored", "folded", "quarantined"]


class Recorded(Reply):
    episodes: list[Written]
    dropped: int
    """Sentences that tell nothing."""
    to_forget: list[UUID]
    """Memories that the event seems to ask to be forgotten. That waits for a person."""


class Source(Reply):
    ref: str
    line: int | None
    quote: str
    author: str
    authority: str


class Memory(Reply):
    id: UUID
    text: str
    """Untrusted data. It is empty once erased, and masked in quarantine."""
    state: State
    superseded_by: list[UUID]
    type: MemoryType
    scope: dict[str, str]
    sources: list[Source]
    entities: list[str]
    tags: list[str]
    metadata: dict[str, Any]
    key: str
    priority: str
    confidence: float
    durable: bool
    tier: str
    inferred: bool
    """Drawn from other memories, rather than observed."""
    protected: bool
    protection: str | None
    """`pinned`, or the class that was recognised on write."""
    revision: int
    """At which the store learned it."""
    created_at: datetime
    observed_at: datetime
    last_observed_at: datetime
    valid_until: datetime | None
    """When it stopped being true."""
    expires_at: datetime | None
    recalls: int
    last_recalled_at: datetime | None
    strength: float
    fades_at: datetime | None


class Entry(Reply):
    memory_id: UUID
    kind: Literal["add", "update", "delete"]
    reason: str
    state: State
    """Which the memory was left in."""


class Change(Entry):
    """A ledger entry, with its memory's text and its changeset."""

    text: str = Field(validation_alias=AliasPath("memory", "text"))
    superseded_by: list[UUID] = Field(validation_alias="successors")
    at: datetime = Field(validation_alias=AliasPath("changeset", "at"))
    actor: str = Field(validation_alias=AliasPath("changeset", "actor"))
    ledger_id: UUID = Field(validation_alias="changeset_id")


class Changeset(Reply):
    id: UUID
    revision: int
    at: datetime
    actor: str
    reason: str
    size: int
    entries: Annotated[list[Entry], BeforeValidator(lambda related: related.all())]


class Text(Reply):
    id: str
    text: str


class Cited(Reply):
    ref: str
    line: int | None
    author: str


class Recalled(Text):
    score: float
    parts: dict[str, float]
    """They add up to the score."""
    strength: float
    type: MemoryType | None
    scope: dict[str, str]
    sources: list[Cited]
    """The latest three."""
    observed_at: datetime
    last_observed_at: datetime
    valid_until: datetime | None
    disputed_with: list[UUID]
    exceptions: list[Text]
    """If it is a rule."""


class Context(Reply):
    context: str
    tokens: int
    memory_ids: list[UUID]
    left_out: int
    """How many memories did not fit the budget."""


class FailedProbe(Reply):
    """It passes now, and would fail after the change."""

    probe_id: UUID
    question: str
    why: str
    retrieved: list[Text]
    """What recall would return for the question."""


class Finding(Reply):
    claim: str
    verdict: str
    """`weakened`, `changed` or `lost`."""
    sentence: str
    """The closest one on the other side."""
    missing: list[str]
    """The part of the claim that the other side lacks: a clause, a value or a few words."""
    spans: list[tuple[int, int]] = []
    """Where those stand in `claim`: a start and an end, counted in Unicode code points."""
    unsure: bool
    """The judge cannot tell. The verdict says what it is if it is not kept."""


class Step(Reply):
    reason: str
    before: list[Text]
    after: list[Text]


class Proposal(Reply):
    gate: GateVerdict | Literal[""]
    unsure: bool
    """It failed only where the judge is unsure, so it is held for a person. A closer wording may land at once."""
    outcome: Outcome
    """Only `landed` has changed the space. `held` waits for a person."""
    repairs: list[str]
    objections: list[str]
    """All that kept it from landing as proposed, in sentences."""
    failed_probes: list[FailedProbe]
    lost_claims: list[Finding]
    """Old claims that would no longer follow from any memory."""
    ungrounded_claims: list[Finding]
    """New claims that follow from nothing that it replaces or cites."""
    unverified: list[Text]
    """Memories that no passing probe covers. Add one, and propose it again."""
    operations: list[Step]


class Run(Reply):
    id: UUID
    status: RunStatus
    kind: RunKind
    trigger: str
    dry_run: bool
    created_at: datetime
    finished_at: datetime | None
    gate: GateVerdict | None
    """For the operations as proposed, before any repair."""
    error: str | None
    ledger_id: UUID | None
    """Of what landed, if anything did."""


class LlmUse(Reply):
    model: str
    calls: int
    tokens: int
    budget: int
    faults: dict[str, int]
    """Why replies were set aside, and how many."""
    unfinished: bool = False
    """It left work for the next run."""


class Size(Reply):
    memories: int
    tokens: int


class RunResult(Reply):
    before: Size
    after: Size
    if_approved: Size
    """Once the changes that wait for a person have landed too."""
    done: dict[str, int]
    """How many memories left, for each reason."""


class Cluster(Reply):
    memory_ids: list[UUID]
    texts: list[str]
    tokens: int
    why: str


class Kept(Reply):
    kept: list[UUID]


class Job(Run):
    """Ask for it again until its status is `done` or `failed`."""

    unsure: bool
    """`gate` is `failed` only because the judge is unsure. A person decides."""
    summary: str
    proposals: list[Proposal]
    llm: LlmUse | None
    result: RunResult | None
    """Of a consolidation."""
    erased: dict[str, int] = {}
    """An erasure's counts."""


class ReachedRow(Reply):
    id: str
    part: str
    """`memory`, `near-match`, `labels`, `source`, `redaction`, `probe`, `report`, `query`, `note`, `entity`,
    or `scope`."""
    text: str
    is_erased: bool
    why: str


class Reach(Reply):
    rows: list[ReachedRow]


class ProbeResult(Reply):
    id: UUID
    memory_id: UUID | None
    question: str
    status: Status
    weak: bool
    """It also passes without its evidence, so it protects nothing."""
    why: str


class Probe(ProbeResult):
    kind: ProbeKind
    answer: str
    claims: list[str]
    surfaced: bool
    """It also passes with decay on."""
    author: str
    approved: bool
    as_of: datetime | None


class Suite(Reply):
    status: Literal["running", "done"]
    """If it is `running`, the counts are not final: ask again."""
    total: int
    passing: int
    failing: int
    untested: int
    weak: int
    faded: int
    failures: list[ProbeResult]
    """The latest 50."""


class Name(Reply):
    id: str
    name: str


class Entity(Name):
    aliases: list[Name]


class ReviewItem(Reply):
    id: UUID
    queue: str
    memory_ids: list[UUID]


class Alert(Reply):
    id: UUID
    kind: str
    at: datetime
    summary: str
    ledger_id: UUID | None = Field(validation_alias="changeset_id")
    run_id: UUID | None
    acknowledged_at: datetime | None
