from enum import StrEnum

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memconsole.core.vocabulary import Actor, ActorKind, ProbeKind
from memconsole.store import clock
from memconsole.store.models import Changeset, Memory, Scope, Space
from memconsole.store.models.choices import choices, one_of
from memconsole.text.split import Claim


class Status(StrEnum):
    UNTESTED = "untested"
    PASSING = "passing"
    FAILING = "failing"


CHECK_WRITER = Actor(ActorKind.SYSTEM, "cloze")
# Automatic checks gate like any probe, and are not put to a person.
CHECKS = models.Q(author=str(CHECK_WRITER), approved_by="")
# Few probes are any of these, so the lists of them have an index.
_UNUSUAL = ~CHECKS | models.Q(weak=True) | models.Q(surfaced=False) | models.Q(as_of__isnull=False)
# What a search for probes looks in. The function is there because an index cannot be made on an array's text.
SEARCHED = models.Func("questions", "answer", function="probes_searched", output_field=models.TextField())
FAILING_FIRST = (models.Case(models.When(status=Status.FAILING.value, then=0), default=1), models.F("id").desc())


class ProbeContent(models.Model):
    """What a probe asks and expects."""

    kind = models.TextField(choices=choices(ProbeKind))
    questions = ArrayField(models.TextField())  # wordings of one question; each must pass
    claims = models.JSONField(default=list)  # [{"text", "context", "is_code"}]; each must be recoverable
    answer = models.TextField(blank=True)
    fails_if = models.TextField(blank=True)
    author = models.TextField()
    number = models.PositiveIntegerField(default=1)  # of the revision

    class Meta:
        abstract = True

    @property
    def question(self) -> str:
        return self.questions[0]

    @property
    def expected(self) -> list[Claim]:
        return [Claim(**claim) for claim in self.claims]


class Probe(ProbeContent):
    """A probe at its latest revision."""

    id = models.UUIDField(primary_key=True, default=clock.new_id)
    space = models.ForeignKey(Space, models.PROTECT, related_name="probes", db_index=False)
    scope = models.ForeignKey(Scope, models.PROTECT, related_name="+")
    # The memory that it protects. After a rewrite, that is the successor.
    memory = models.ForeignKey(Memory, models.PROTECT, null=True, related_name="probes")
    active = models.BooleanField(default=True)
    # Set when an update made it a question about the past.
    as_of = models.DateTimeField(null=True)
    # The probe whose expected answer this one changed.
    changed_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="changed_to")
    approved_by = models.TextField(blank=True)
    approved_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=clock.now)

    status = models.TextField(choices=choices(Status), default=Status.UNTESTED.value)
    status_since = models.DateTimeField(null=True)
    surfaced = models.BooleanField(default=True)  # it also passes with decay on; `status` is with decay off
    weak = models.BooleanField(default=False)
    result = models.JSONField(default=dict)  # grading.Result
    llm_result = models.JSONField(default=dict)  # answers.Answered, with "judge", "before" and "unaided"

    class Meta:
        indexes = [
            models.Index(name="probe_listing", fields=["space", "active", "status", "id"]),
            models.Index("space", *FAILING_FIRST, name="probe_failing_first", condition=models.Q(active=True)),
            models.Index("space", *FAILING_FIRST, name="probe_unusual", condition=models.Q(active=True) & _UNUSUAL),
        ]
        constraints = [
            one_of("probe_kind", "kind", ProbeKind),
            one_of("probe_status", "status", Status),
            models.CheckConstraint(name="probe_asks", condition=models.Q(questions__len__gte=1)),
        ]

    @property
    def is_guessed(self) -> bool:
        """Whether the LLM answers it rightly with no memory."""
        return bool(self.llm_result.get("unaided", {}).get("passed"))

    @property
    def is_held_to_its_answer(self) -> bool:
        """Whether it is an approved question about the present, which the LLM needs the memory for."""
        return bool(self.approved_by and "unaided" in self.llm_result) and not (self.as_of or self.is_guessed)

    @property
    def gates_by_its_answer(self) -> bool:
        return self.is_held_to_its_answer and self.llm_result["passed"]

    @property
    def is_misanswered(self) -> bool:
        """Whether the LLM has answered it rightly, and no longer does."""
        return self.is_held_to_its_answer and bool(self.llm_result["before"]) and not self.llm_result["passed"]

    @property
    def is_check(self) -> bool:
        return self.author == str(CHECK_WRITER) and not self.approved_by

    @property
    def has_faded(self) -> bool:
        return self.status == Status.PASSING and not self.surfaced

    @property
    def belongs_to_a_person(self) -> bool:
        return bool(self.approved_by) or self.author.startswith(f"{ActorKind.PERSON}:")


class ProbeRevision(ProbeContent):
    """An earlier revision."""

    probe = models.ForeignKey(Probe, models.CASCADE, related_name="revisions", db_index=False)
    replaced_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="probe_revision_once", fields=["probe", "number"])]


class StatusChange(models.Model):
    probe = models.ForeignKey(Probe, models.CASCADE, related_name="history")
    status = models.TextField(choices=choices(Status))
    revision = models.PositiveBigIntegerField()  # of the space
    at = models.DateTimeField(default=clock.now)
    regressed = models.BooleanField(default=False)  # it passed until then

    class Meta:
        indexes = [models.Index(name="regressions", fields=["id"], condition=models.Q(regressed=True))]


class SuiteDay(models.Model):
    """How the suite stood when it last ran on a day."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="suite_days", db_index=False)
    day = models.DateField()
    total = models.PositiveIntegerField()
    passing = models.PositiveIntegerField()
    faded = models.PositiveIntegerField()
    durable = models.PositiveIntegerField()  # memories
    unprobed = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="suite_day_once", fields=["space", "day"])]


class ProbeMove(models.Model):
    """Where a probe stood before a changeset moved, dated or retired it, so that a revert can put it back."""

    changeset = models.ForeignKey(Changeset, models.PROTECT, related_name="probe_moves")
    probe = models.ForeignKey(Probe, models.CASCADE, related_name="moves")
    memory = models.ForeignKey(Memory, models.PROTECT, null=True, related_name="+")
    active = models.BooleanField()
    as_of = models.DateTimeField(null=True)
    retired_it = models.BooleanField()


class AskedLlm(models.Model):
    """A memory for which an LLM has been asked to write a probe."""

    memory = models.OneToOneField(Memory, models.PROTECT, primary_key=True, related_name="+")
