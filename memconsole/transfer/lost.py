"""What a change lost, as Markdown to put back where the memory lives."""

from django.db.models import Q, QuerySet

from consolidation.models import Proposal
from memconsole.core.vocabulary import Reason, State
from memconsole.engine.comparing.compare import Verdict
from memconsole.files.formats import writers
from memconsole.store.models import Changeset, Memory
from memconsole.store.models.ledger import LEFT


def notes(changeset: Changeset) -> QuerySet[Memory]:
    """Those that left with no successor, or in a snapshot with one that says less, and have not come back."""
    snapshots = Proposal.objects.filter(run__changeset=changeset, run__changeset__reason=Reason.SNAPSHOT)
    damaged = [
        shown["id"]
        for proposal in snapshots
        for step in proposal.report["steps"]
        if any(finding["verdict"] != Verdict.KEPT for finding in step["coverage"])
        for shown in step["before"]
    ]
    left = changeset.entries.filter(LEFT, Q(successors=[]) | Q(memory__in=damaged)).values("memory")
    return Memory.objects.filter(pk__in=left, state__in=(State.RETIRED, State.SUPERSEDED)).order_by("id")


def as_markdown(memories: QuerySet[Memory]) -> str:
    return "".join(writers.as_markdown((m.scope.key, m.text) for m in memories.select_related("scope")))
