"""What a queue is. Its items are read from their causes, so there is one per cause, and it closes when that goes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q, QuerySet

from consolidation import explain, runs
from consolidation.models import Run
from memconsole.core import limits
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import Actor
from memconsole.probes.models import Probe
from memconsole.store.models import Space

# A worker has the models loaded, so it gets this long to take a decision's run before the web process does.
WORKER_SECONDS = 1.0

EDIT = "edit"


@dataclass(frozen=True)
class Choice:
    verdict: str
    key: str
    label: str
    effect: str  # what it does to the store
    in_bulk: bool = False
    final: bool = False  # it cannot be undone


@dataclass(frozen=True)
class Item:
    queue: "Queue"
    cause: Any
    title: str
    why: str
    memory_ids: list[UUID]
    protected: bool
    version: str = ""  # changes when what the person is shown does

    @property
    def id(self) -> UUID:
        return self.cause.pk

    @property
    def token(self) -> str:
        """What a form sends back, so that the decision binds to what was shown."""
        return f"{self.queue.name}/{self.id}/{self.version}"

    @property
    def since(self) -> datetime:
        return self.cause.since


@dataclass
class Effect:
    """What a decision did."""

    undo: dict[str, Any] | None = field(default_factory=dict)
    run: Run | None = None
    probe: Probe | None = None
    probe_author: str = ""
    result: str = ""  # what an edit saved


class TextForm(forms.Form):
    text = forms.CharField(widget=forms.Textarea(attrs={"rows": 4}), max_length=limits.TEXT_CHARS)


class Queue(ABC):
    name: str
    label: str
    heading: str
    template: str
    choices: tuple[Choice, ...]

    @abstractmethod
    def causes(self, space: Space) -> QuerySet[Any]:
        """The open ones, most urgent first, each annotated with `since`."""

    @abstractmethod
    def matching(self, words: str) -> Q: ...

    @abstractmethod
    def item(self, cause: Any) -> Item: ...

    @abstractmethod
    def decide(self, space: Space, cause: Any, verdict: str, person: Actor, form: Any) -> Effect: ...

    def proposed(self, cause: Any) -> str:
        """What the person was asked about, as the audit trail keeps it."""
        return self.item(cause).title

    def form(self, cause: Any, data: Any = None) -> forms.Form | None:
        """The form behind the choice to edit."""
        return None

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:  # noqa: B027
        """Takes back what a decision did outside the ledger. A changeset is reverted before this is called."""


def landed(run: Run) -> Run:
    """Waits for the run, so that the decision holds in the very next recall."""
    runs.see_through(run, patience=WORKER_SECONDS)
    if not run.changeset:
        raise Conflict(explain.refusal(run))
    return run
