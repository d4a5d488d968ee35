"""The snapshots of a mirror that lost something. The gate could not refuse them, so a person is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, Func, JSONField, OuterRef, QuerySet, Value

from consolidation import mirror
from consolidation.models import GateVerdict, Proposal, Run, RunKind
from memconsole.core.text import plural, split_heading
from memconsole.core.vocabulary import Actor, State
from memconsole.engine.comparing.compare import Verdict
from memconsole.store import clock
from memconsole.store.models import Entry, Memory, Space
from memconsole.store.models.ledger import ENTERED
from memconsole.text.split import split
from reviews.items import Choice, Effect, Item, Queue
from reviews.models import Decision

UNCHECKED = "unchecked"  # in place of a verdict, where the judge failed
# PostgreSQL picks these out, since a report can be megabytes of steps that lost nothing.
_LOSSY_STEPS = f'$.steps[*] ? (@.coverage[*].verdict != "{Verdict.KEPT}")'


@dataclass(frozen=True)
class Missing:
    """A claim that a snapshot lost or changed, and that has not come back."""

    memory: Memory
    claim: str
    verdict: str
    now: str  # the sentence that stands in its place, if any does
    finding: dict[str, Any] = field(default_factory=dict, compare=False)


def lossy(space: Space) -> QuerySet[Run]:
    """The recorded snapshots that lost something, or that removed text and could not be checked."""
    verdicts = (GateVerdict.FAILED, GateVerdict.ERROR)
    found = space.runs.filter(kind=RunKind.SNAPSHOT, gate__in=verdicts, changeset__left__gt=0, overruled=False)
    return found.select_related("changeset")


def missing(space: Space, runs: Sequence[Run]) -> dict[UUID, list[Missing]]:
    """The claims that each run lost. Those of the memory that lost most come first.

    A claim has come back if its memory has, or if a newer memory has its sentence under the same heading.
    """
    out = space.memories.filter(state__in=(State.RETIRED, State.SUPERSEDED))
    found = _as_judged(out, runs) | {run.id: _unchecked(out, run) for run in runs if run.gate == GateVerdict.ERROR}
    if not any(found.values()):
        return found
    written = _sentences_since(space, min(_revision(run) for run in runs))

    def is_back(one: Missing, run: Run) -> bool:
        # The judge has read what the snapshot itself brought, and found it wanting.
        earliest = _revision(run) + (one.verdict != UNCHECKED)
        return written.get((one.memory.scope_id, one.memory.heading, one.claim), 0) >= earliest

    return {run.id: [one for one in found[run.id] if not is_back(one, run)] for run in runs}


def _as_judged(out: QuerySet[Memory], runs: Sequence[Run]) -> dict[UUID, list[Missing]]:
    picked = Func("report", Value(_LOSSY_STEPS), function="jsonb_path_query_array", output_field=JSONField())
    steps = dict(Proposal.objects.filter(run__in=runs).values_list("run", picked))
    memories = out.in_bulk([step["before"][0]["id"] for of_a_run in steps.values() for step in of_a_run])
    found: dict[UUID, list[Missing]] = {run.id: [] for run in runs}
    for run in runs:
        for step in steps[run.id]:
            memory = memories.get(UUID(step["before"][0]["id"]))
            for finding in step["coverage"]:
                if memory and finding["verdict"] != Verdict.KEPT:
                    now = "" if finding["verdict"] == Verdict.LOST else finding["sentence"]
                    found[run.id].append(Missing(memory, finding["claim"], finding["verdict"], now, finding))
    return found


def _unchecked(out: QuerySet[Memory], run: Run) -> list[Missing]:
    """Lists every claim of what left, since with no judge any of them may be lost."""
    left = out.filter(entries__changeset=run.changeset_id, entries__previous_state=State.CURRENT).order_by("id")
    return [Missing(memory, claim.text, UNCHECKED, "") for memory in left for claim in split(memory.text)]


def _revision(run: Run) -> int:
    assert run.changeset
    return run.changeset.revision


def _sentences_since(space: Space, revision: int) -> dict[tuple[int, str, str], int]:
    """The revision at which each sentence last came in or came back, by its scope and heading."""
    entered = Entry.objects.filter(ENTERED, changeset__space=space, changeset__revision__gte=revision)
    standing = entered.filter(memory__state=State.CURRENT).order_by("id")
    return {
        (scope, split_heading(text)[0], claim.text): at
        for scope, text, at in standing.values_list("memory__scope", "memory__text", "changeset__revision")
        for claim in split(text)
    }


def _did(runs: Sequence[Run]) -> str:
    return "may have lost" if any(run.gate == GateVerdict.ERROR for run in runs) else "lost or changed"


class Lost(Queue):
    name, label, heading, template = "lost", "Lost", "Memory was lost", "reviews/_lost.html"
    choices = (
        Choice(
            "accept", "a", "Accept the loss", "It was meant. Closes its alerts, and retires the probes that it broke."
        ),
    )
    searched = ("proposals__report",)

    def causes(self, space: Space) -> QuerySet[Run]:
        """Returns every loss, including the mended ones that `for_today` leaves out."""
        accepted = Decision.objects.filter(item_id=OuterRef("pk"), undone_at=None)
        return lossy(space).filter(~Exists(accepted)).annotate(since=F("changeset__at")).order_by("-id")

    def for_today(self, space: Space, limit: int | None) -> list[Item]:
        """The largest loss first. Mended ones are found only by reading them, so the limit is applied last."""
        runs = list(self.causes(space))
        found = missing(space, runs) if runs else {}
        items = [self.item(run, found[run.id]) for run in runs if found[run.id]]
        return sorted(items, key=lambda item: -len(item.cause.missing))[:limit]

    def title_of_all(self, items: Sequence[Item]) -> str:
        claims = {(one.memory.id, one.claim) for item in items for one in item.cause.missing}
        return f"{plural(len(items), 'rewrite')} {_did([item.cause for item in items])} {plural(len(claims), 'claim')}"

    def item(self, cause: Any, lost: list[Missing] | None = None) -> Item:
        cause.missing = lost = lost or missing(cause.space, [cause])[cause.id]
        title = f"A rewrite {_did([cause])} {plural(len(lost), 'claim')}" if lost else "All that a rewrite lost is back"
        ids = list(dict.fromkeys(one.memory.id for one in lost))
        outcome = "the judge failed to read it" if cause.gate == GateVerdict.ERROR else "now says less"
        why = f"the memory was rewritten where it lives, and {outcome}"
        protected = any(one.memory.protection for one in lost)
        in_brief = f"{title}, such as “{lost[0].claim}”" if lost else ""
        return Item(self, cause, title, why, ids, protected, likeness=self.name, in_brief=in_brief)

    def decide(self, space: Space, cause: Run, verdict: str, person: Actor, form: Any) -> Effect:
        """Accepts the loss. A person's probe, or one on a protected memory, fails on until someone retires it."""
        assert cause.changeset
        failing = mirror.failing_since(cause).filter(memory__protection="")
        raised = cause.changeset.alerts.filter(acknowledged_at=None)
        closed = [str(alert_id) for alert_id in raised.values_list("id", flat=True)]
        raised.update(acknowledged_by=str(person), acknowledged_at=clock.now())
        return Effect({"alerts": closed}, retires=[probe for probe in failing if not probe.belongs_to_a_person])

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:
        space.alerts.filter(pk__in=undo["alerts"]).update(acknowledged_by="", acknowledged_at=None)
