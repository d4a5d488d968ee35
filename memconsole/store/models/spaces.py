from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from memconsole.core.notes import ScopeKey
from memconsole.core.vocabulary import ERASED, ConflictPolicy, Mode
from memconsole.engine.ask.ranking import Weights
from memconsole.ml.embedder import EMBEDDER
from memconsole.store import clock
from memconsole.store.models.choices import choices, one_of

MAX_DAYS = 36_500
NAME_PATTERN = "[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def embedder_name() -> str:
    return EMBEDDER.name


class Space(models.Model):
    name = models.TextField(unique=True)
    mode = models.TextField(choices=choices(Mode), default=Mode.MANAGED.value)
    created_at = models.DateTimeField(default=clock.now)

    # Counts the changesets that have landed.
    revision = models.PositiveBigIntegerField(default=0)
    # Counts everything that voids a running audit: changesets other than plain adds, and changes to probes or policy.
    epoch = models.PositiveBigIntegerField(default=0)
    # Current memories, and their characters.
    size = models.PositiveIntegerField(default=0)
    chars = models.PositiveBigIntegerField(default=0)
    # The revision at which the probes last ran.
    tested_revision = models.PositiveBigIntegerField(default=0)
    tested_at = models.DateTimeField(null=True)
    # The revision up to which the classifier has read the memories, for their protection.
    classified_revision = models.PositiveBigIntegerField(default=0)

    automatic_runs = models.BooleanField(default=True)
    run_every_hours = models.PositiveIntegerField(default=24, validators=between(1, 24 * 365))
    run_after_writes = models.PositiveIntegerField(default=200, validators=between(1, 10**6))
    topic_threshold = models.PositiveIntegerField(default=12, validators=between(2, 1_000))
    conflict_policy = models.TextField(choices=choices(ConflictPolicy), default=ConflictPolicy.RECENCY.value)
    use_llm = models.BooleanField(default=False)
    local_llm = models.BooleanField(null=True)  # None leaves it to MEMCONSOLE_LOCAL_LLM
    llm_tokens = models.PositiveIntegerField(default=50_000, validators=between(1_000, 10**8))  # for one run
    auto_accept = models.BooleanField(default=False)  # what is shortened overnight does not wait for a person
    file_tokens = models.PositiveIntegerField(null=True, blank=True, validators=between(1, 10**8))  # a file's budget
    admission = models.BooleanField(default=False)  # a candidate rule becomes durable only after a trial
    embedder = models.TextField(default=embedder_name)  # that made its vectors; blank while they are made again
    embedded_at = models.DateTimeField(null=True)  # when its vectors were last made again
    keyword_weight = models.FloatField(default=Weights.keywords, validators=between(0, 1))
    recency_weight = models.FloatField(default=Weights.recency, validators=between(0, 1))
    importance_weight = models.FloatField(default=Weights.importance, validators=between(0, 1))
    rerank = models.BooleanField(default=False)
    hop = models.BooleanField(default=True)
    probe_k = models.PositiveIntegerField(default=5, validators=between(1, 50))
    probe_budget = models.PositiveIntegerField(default=2_000, validators=between(50, 100_000))
    daily_reviews = models.PositiveIntegerField(default=20, validators=between(1, 500))
    recall_log_days = models.PositiveIntegerField(default=90, validators=between(1, MAX_DAYS))

    decay = models.JSONField(default=dict)  # {memory type: {"curve", "days"}}, where it is not the default
    fade_threshold = models.FloatField(default=0.1, validators=between(0.01, 0.9))
    working_hours = models.PositiveIntegerField(default=24, validators=between(1, 24 * 365))
    summary_days = models.PositiveIntegerField(default=30, null=True, blank=True, validators=between(1, MAX_DAYS))
    gist_days = models.PositiveIntegerField(default=90, null=True, blank=True, validators=between(1, MAX_DAYS))
    tombstone_days = models.PositiveIntegerField(default=180, null=True, blank=True, validators=between(1, MAX_DAYS))
    source_grace_days = models.PositiveIntegerField(default=14, validators=between(0, MAX_DAYS))
    size_budget = models.PositiveIntegerField(null=True, blank=True, validators=between(1, 10**8))

    shrink_percent = models.PositiveSmallIntegerField(default=25, validators=between(1, 100))
    shrink_days = models.PositiveSmallIntegerField(default=7, validators=between(1, 365))
    turnover_percent = models.PositiveSmallIntegerField(default=50, validators=between(1, 100))
    flood_writes = models.PositiveIntegerField(default=2_000, validators=between(1, 10**8))

    class Meta:
        constraints = [
            one_of("space_mode", "mode", Mode),
            models.CheckConstraint(name="space_name", condition=models.Q(name__regex=f"^{NAME_PATTERN}$")),
        ]

    def __str__(self) -> str:
        return self.name


class Scopes(models.QuerySet["Scope"]):
    def named(self) -> "Scopes":
        """Returns the scopes that a person can choose among."""
        return self.exclude(user="", agent="", project="").exclude(user__startswith=f"{ERASED} ")


class Scope(models.Model):
    space = models.ForeignKey(Space, models.PROTECT, related_name="scopes")
    user = models.TextField(blank=True)
    agent = models.TextField(blank=True)
    project = models.TextField(blank=True)

    objects = Scopes.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(name="scope_once", fields=["space", "user", "agent", "project"])]

    def __str__(self) -> str:
        return ", ".join(f"{part} {value}" for part, value in self.key.named().items())

    @property
    def key(self) -> ScopeKey:
        return ScopeKey(self.user, self.agent, self.project)
