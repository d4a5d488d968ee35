from enum import StrEnum

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from memconsole.core.operations import Operation
from memconsole.core.vocabulary import Actor
from memconsole.store import clock
from memconsole.store.models import Changeset, Space
from memconsole.store.models.choices import choices, one_of


class RunKind(StrEnum):
    CONSOLIDATION = "consolidation"  # the proposers suggest the changes
    CHANGESET = "changeset"  # an agent or a person did
    REVERT = "revert"
    SNAPSHOT = "snapshot"  # an outside store did, and it cannot be refused
    ERASURE = "erasure"  # bypasses the gate


class Trigger(StrEnum):
    MANUAL = "manual"
    SCHEDULE = "schedule"
    WRITES = "writes"
    TOPIC = "topic"
    SUPERSESSION = "supersession"
    RETENTION = "retention"
    CONTRADICTION = "contradiction"


class RunStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class GateVerdict(StrEnum):
    """From best to worst. Several verdicts together count as the worst of them."""

    PASSED = "passed"
    UNVERIFIED = "unverified"
    FAILED = "failed"
    ERROR = "error"


class Outcome(StrEnum):
    PENDING = "pending"
    LANDED = "landed"
    WOULD_LAND = "would land"
    REFUSED = "refused"
    HELD = "held"
    WOULD_BE_HELD = "would be held"
    # What a person decided about a held proposal.
    APPROVED = "approved"
    REJECTED = "rejected"


UNFINISHED = (RunStatus.QUEUED, RunStatus.RUNNING)


class Leased(models.Model):
    """Work that one worker holds at a time. `leases` says how."""

    status = models.TextField(choices=choices(RunStatus), default=RunStatus.QUEUED.value)
    stage = models.TextField(blank=True)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=clock.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED


class Run(Leased):
    id = models.UUIDField(primary_key=True, default=clock.new_id)
    space = models.ForeignKey(Space, models.PROTECT, related_name="runs", db_index=False)
    kind = models.TextField(choices=choices(RunKind))
    trigger = models.TextField(choices=choices(Trigger), default=Trigger.MANUAL.value)
    actor = models.TextField()
    approved_by = models.TextField(blank=True)
    cancelled_by = models.TextField(blank=True, default="")  # it then counts as failed, and raises no alert
    dry_run = models.BooleanField(default=False)
    repair = models.BooleanField(default=False)  # a changeset that fails may be mended
    overruled = models.BooleanField(default=False)  # `approved_by` lets it land although the gate refused it

    gate = models.TextField(choices=choices(GateVerdict), blank=True)
    revision = models.PositiveBigIntegerField(default=0)  # the space's, as far as the run has seen it
    probes_run = models.PositiveIntegerField(default=0)
    probes_passing = models.PositiveIntegerField(default=0)  # before the change
    disputes = models.PositiveIntegerField(default=0)
    model_calls = models.PositiveIntegerField(default=0)
    llm = models.JSONField(null=True)  # store.llm.Llm.report
    result = models.JSONField(null=True)  # of a consolidation: results.of
    changeset = models.OneToOneField(Changeset, models.PROTECT, null=True, related_name="run")

    class Meta:
        indexes = [
            models.Index(name="run_listing", fields=["space", "id"]),
            models.Index(name="run_unfinished", fields=["space"], condition=Q(status__in=["queued", "running"])),
        ]
        constraints = [
            one_of("run_status", "status", RunStatus),
            models.UniqueConstraint(name="one_run_at_a_time", fields=["space"], condition=Q(status="running")),
            models.CheckConstraint(name="dry_runs_land_nothing", condition=Q(dry_run=False) | Q(changeset=None)),
        ]

    @property
    def is_a_persons_edit(self) -> bool:
        return self.kind == RunKind.CHANGESET and Actor.parse(self.actor).is_person


class Proposal(models.Model):
    """Operations that land together or not at all, and what the gate made of them."""

    id = models.UUIDField(primary_key=True, default=clock.new_id)
    run = models.ForeignKey(Run, models.CASCADE, related_name="proposals")
    operations = models.JSONField(default=list)
    reverts = models.ForeignKey(Changeset, models.PROTECT, null=True, related_name="+")
    in_part = models.BooleanField(default=False)  # it reverts only what happened to `memory_ids`
    memory_ids = ArrayField(models.UUIDField(), default=list)
    gate = models.TextField(choices=choices(GateVerdict), blank=True)
    outcome = models.TextField(choices=choices(Outcome), default=Outcome.PENDING.value)
    report = models.JSONField(default=dict)  # plans.Report
    repair = models.JSONField(null=True)  # {"methods", "report"}: what was mended, and how the original failed
    decided_by = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True)
    resubmitted_as = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="approval_of")

    class Meta:
        indexes = [models.Index(name="proposal_held", fields=["run"], condition=Q(outcome="held"))]

    @classmethod
    def of(cls, run: Run, operations: list[Operation]) -> "Proposal":
        named = [memory_id for op in operations for memory_id in (*op.ids, op.into) if memory_id]
        return cls(run=run, operations=[op.to_json() for op in operations], memory_ids=list(dict.fromkeys(named)))

    @property
    def is_unsure(self) -> bool:
        return bool(self.report.get("unsure"))

    @property
    def parsed_operations(self) -> list[Operation]:
        return [Operation.from_json(operation) for operation in self.operations]


class Snapshot(models.Model):
    """An outside store's state, until its run has recorded it."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="snapshot")
    taken_at = models.DateTimeField()
    notes = models.JSONField()


class ErasurePolicy(StrEnum):
    REQUEST = "request"  # of the person concerned
    LEGAL = "legal"
    RETENTION = "retention"
    CONTRADICTION = "contradiction"
    SECRET = "secret"
    MISTAKE = "mistake"


class Erasure(models.Model):
    """With its run, the tombstone: who erased, when, under which policy and how much. It never says what."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="erasure")
    target = models.TextField()  # memory, entity or space
    policy = models.TextField(choices=choices(ErasurePolicy))
    counts = models.JSONField()


class Veto(models.Model):
    """Memories that no run is to join again. One on its own is spared by the retention policy."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="vetoes")
    memory_ids = ArrayField(models.UUIDField())
    actor = models.TextField()
    created_at = models.DateTimeField(default=clock.now)


class TightCluster(models.Model):
    """Memories that a writer could not say in fewer words. They are not offered together again."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="tight_clusters")
    memory_ids = ArrayField(models.UUIDField())
    is_for_runs_only = models.BooleanField(default=False)  # a run's writer gave up, and an agent may do better
