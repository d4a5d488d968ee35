"""What a queue is. Its items are read from their causes, so there is one per cause, and it closes when that goes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q, QuerySet

from consolidation import explain, runs
from consolidation.models import Run
from memconsole.core import limits
from memconsole.core.errors import Conflict, UserError
from memconsole.core.operations import Operation
from memconsole.core.vocabulary import Actor
from memconsole.probes.models import Probe
from memconsole.store.models import Space

# A worker has the models loaded, so it gets this long to take a decision's run before the web process does.
WORKER_SECONDS = 1.0
# Browsers and proxies commonly give up after a minute. The judge's results are kept, so a second try gets further.
GATE_SECONDS = 45.0
TOO_SLOW = "The gate did not answer in time, as when the space is busy with a run. Nothing was changed. Try again."

EDIT = "edit"


@dataclass(frozen=True)
class Choice:
    verdict: str
    key: str
    label: str
    effect: str  # what it does to the store
    in_bulk: bool = False
    final: bool = False  # it cannot be undone
    is_for_one: bool = False  # it cannot hold for like items too

    @property
    def holds_for_alike(self) -> bool:
        return self.verdict != EDIT and not self.is_for_one


@dataclass(frozen=True)
class Item:
    queue: "Queue"
    cause: Any
    title: str
    why: str
    memory_ids: list[UUID]
    protected: bool
    version: str = ""  # changes when what the person is shown does
    likeness: object = None  # if it has one, Today puts the items that share it as one decision
    in_brief: str = ""  # what tells it from those, if its title does not
    alike: Sequence["Item"] = ()  # on Today, the others that one choice also decides

    @property
    def all(self) -> list["Item"]:
        return [self, *self.alike]

    @property
    def title_of_all(self) -> str:
        return self.queue.title_of_all(self.all) if self.alike else self.title

    @property
    def is_urgent(self) -> bool:
        """Whether Today shows it whatever is left of the budget."""
        return self.protected if self.queue.is_urgent is None else self.queue.is_urgent

    @property
    def is_a_question(self) -> bool:
        """Whether its title is a probe's question, and not memory text."""
        return isinstance(self.cause, Probe) and self.title == self.cause.question

    @property
    def id(self) -> UUID:
        return self.cause.pk

    @property
    def token(self) -> str:
        """What a form sends back, so that the decision binds to what was shown."""
        return f"{self.queue.name}/{self.id}/{self.version}"

    def choices_for(self, person: Actor) -> list[tuple[Choice, list[str]]]:
        """Each choice, with the texts that it would store."""
        found = []
        for choice in self.queue.choices:
            texts: list[str] = []
            with suppress(UserError):  # choosing it will say why
                operations = self.queue.operations(self.cause, choice.verdict, person)
                texts = [text for one in operations for text in one.texts]
            found.append((choice, texts))
        return found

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
    retires: Sequence[Probe] = ()  # probes that are to go with it, each as a decision of its batch


def text_form(label: str, data: Any, initial: str = "") -> forms.Form:
    form, box = forms.Form(data), forms.Textarea(attrs={"rows": 4})
    form.fields["text"] = forms.CharField(label=label, initial=initial, widget=box, max_length=limits.TEXT_CHARS)
    return form


class Queue(ABC):
    name: str
    label: str
    heading: str
    template: str
    choices: tuple[Choice, ...]
    suggests_a_choice = True  # its first
    asks = Q()  # which of its causes `for_today` takes
    searched: tuple[str, ...] = ()  # the fields that its filter looks in
    is_urgent: bool | None = None  # for all of its items, or else just the protected ones are
    prompt = ""  # labels the text that a person may write in the place of an item's title

    @abstractmethod
    def causes(self, space: Space) -> QuerySet[Any]:
        """The open ones, most urgent first, each annotated with `since`."""

    @abstractmethod
    def item(self, cause: Any) -> Item: ...

    @abstractmethod
    def decide(self, space: Space, cause: Any, verdict: str, person: Actor, form: Any) -> Effect: ...

    def find(self, space: Space, item_id: UUID) -> Item | None:
        return next(map(self.item, self.causes(space).filter(pk=item_id)[:1]), None)

    def matching(self, words: str) -> Q:
        return reduce(or_, (Q((f"{name}__icontains", words)) for name in self.searched))

    def proposed(self, cause: Any) -> str:
        """What the person was asked about, as the audit trail keeps it."""
        return self.item(cause).title

    def for_today(self, space: Space, limit: int | None) -> list[Item]:
        """Returns the causes that wait for a person's decision, and are not merely open to review."""
        return [self.item(cause) for cause in self.causes(space).filter(self.asks)[:limit]]

    def title_of_all(self, items: Sequence[Item]) -> str:
        return items[0].title

    def operations(self, cause: Any, verdict: str, person: Actor) -> list[Operation]:
        """Those of a choice that may store new wording, which its page shows first."""
        return []

    def form(self, item: Item, data: Any = None) -> forms.Form | None:
        """The form behind the choice to edit."""
        return text_form(self.prompt, data, item.title) if self.prompt else None

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:  # noqa: B027
        """Takes back what a decision did outside the ledger. A changeset is reverted before this is called."""


def awaited(run: Run) -> Run:
    """The run when it has finished, or as it stands at the deadline."""
    return runs.see_through(run, patience=WORKER_SECONDS, deadline=GATE_SECONDS)


def landed(run: Run) -> Run:
    """Waits for the run, so that the decision holds in the very next recall. Raises Conflict if it does not land."""
    if not awaited(run).is_finished and runs.withdraw(run, TOO_SLOW):
        raise Conflict(TOO_SLOW)
    run.refresh_from_db()
    if not run.changeset:
        raise Conflict(explain.refusal(run))
    return run
