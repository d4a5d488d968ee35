"""Gaps: real queries that keep finding nothing, or that find a disputed value."""

from typing import Any

from django import forms
from django.db.models import Count, F, Max, Min, Q, QuerySet, TextField, UUIDField
from django.db.models.functions import Cast, Lower

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Citation, Note, ScopeKey
from memconsole.core.vocabulary import Actor, Reason
from memconsole.probes import questions, writing
from memconsole.probes.editing import Content
from memconsole.probes.from_queries import TIMES, WITHIN
from memconsole.probes.landing import land
from memconsole.store import clock, spaces
from memconsole.store.cache import Models
from memconsole.store.models import Dispute, Recall, Space
from memconsole.store.writes import Write
from memconsole.text.screening import secrets
from reviews.items import EDIT, Choice, Effect, Item, Queue, text_form
from reviews.queues.memories import Conflicts

# The queue is counted for each review page, so only this many of the latest are read.
RECALLS_READ = 10_000


class Gaps(Queue):
    name, label, heading, template = "gap", "Gaps", "A question that the memory cannot answer", "reviews/_gap.html"
    suggests_a_choice = False
    choices = (
        Choice(EDIT, "e", "Write the answer", "Stores your text, in the place of any values that disagree."),
        Choice("dismiss", "r", "Dismiss", "The memory need not know this. It is not asked about again.", True),
    )
    # A dispute is on Today as a conflict. A query of a word or two is mostly "continue" and the like.
    asks = Q(memory_ids=[], query__regex=r"\S\s+\S+\s+\S")
    searched = ("query",)

    def causes(self, space: Space) -> QuerySet[Recall]:
        """The first recall of each such query stands for it, unless the latest found something undisputed."""
        recent = space.recall_log.filter(at__gt=clock.now() - WITHIN).order_by("-at")[:RECALLS_READ]
        logged = Recall.objects.annotate(asked=Lower("query"), first=F("memory_ids__0")).exclude(query="")
        disputes = space.disputes.filter(Dispute.OPEN)
        failed = Q(memory_ids=[]) | Q(first__in=disputes.values("older").union(disputes.values("newer")))
        queries = logged.filter(pk__in=recent.values("pk")).values("asked")
        counted = queries.annotate(times=Count("pk", filter=failed), last_failed=Max("at", filter=failed))
        unmet = counted.filter(times__gte=TIMES, last_failed=Max("at"))
        firsts = unmet.annotate(one=Cast(Min(Cast("id", TextField()), filter=failed), UUIDField())).values("one")
        decided = space.decisions.filter(queue=self.name, undone_at=None).values(query=Lower("proposed"))
        found = logged.filter(pk__in=firsts).exclude(asked__in=decided)
        return found.annotate(since=F("at")).order_by("-at")

    def item(self, cause: Any) -> Item:
        first = cause.memory_ids[:1]
        cause.dispute = cause.space.disputes.filter(Dispute.OPEN, Q(older__in=first) | Q(newer__in=first)).first()
        sides = cause.dispute.in_order if cause.dispute else []
        why = f"agents keep asking it, and get {'a disputed value' if sides else 'nothing'}"
        return Item(self, cause, cause.query, why, [one.id for one in sides], any(one.protection for one in sides))

    def form(self, item: Item, data: Any = None) -> forms.Form:
        form, scopes = text_form("The answer, as a whole sentence", data), item.cause.space.scopes.named()
        if not item.cause.memory_ids and scopes.exists():  # the log does not keep a recall's scope
            form.fields["scope"] = forms.ModelChoiceField(scopes, required=False, empty_label="No scope")
        return form

    def decide(self, space: Space, cause: Any, verdict: str, person: Actor, form: Any) -> Effect:
        if verdict != EDIT:
            return Effect()
        if cause.dispute:
            return Conflicts().decide(space, cause.dispute, verdict, person, form)
        spaces.require_managed(space)
        text, scope = form.cleaned_data["text"], form.cleaned_data.get("scope")
        if secrets.find(text):
            raise InvalidInput("Your text seems to hold a secret or an instruction. Take it out.")
        note = Note(text, scope=scope.key if scope else ScopeKey(), sources=[Citation.by_reviewer(person, text)])
        claim, vectors = writing.claims_with(cause.query, text)[0], Models(space).embeddings([text])
        asked = [] if questions.fault(cause.query, claim) else [Content([cause.query], [claim])]
        with spaces.locked(space) as locked:
            write = Write(locked, [note], vectors, Reason.WRITE)
            own = {write.results[0].id: asked} if asked else {}
            changeset = land(locked, write.change, actor=person, reason=Reason.WRITE, own_probes=own)
        return Effect({"revision": changeset and changeset.revision}, result=text)
