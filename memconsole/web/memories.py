"""Browsing, adding and pinning memories."""

import json
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.postgres.fields import ArrayField
from django.db.models import Case, Count, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, UUIDField, Value, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from memconsole.access.pages import PageRequest, SearchFilter, choice_filter, done, filters_of, page_of
from memconsole.core import limits
from memconsole.core.notes import Citation, Note, ScopeKey
from memconsole.core.vocabulary import MemoryType, State, Tier
from memconsole.health import ageing
from memconsole.probes import suite
from memconsole.probes.models import CHECKS, Probe, Status
from memconsole.recalling.recall import recall
from memconsole.remembering.remember import pin, remember
from memconsole.store import clock, figures, spaces, strength, usage
from memconsole.store.models import Dispute, Memory, Scope, Space
from memconsole.store.models.choices import choices
from memconsole.store.writes import WriteResult
from memconsole.text.words import content
from memconsole.web.charts import decay
from reviews import thin

SEARCH_RESULTS = 30
SOURCES_SHOWN = 20
HISTORY_SHOWN = 20
RECALLS_SHOWN = 5
OUTCOMES = {
    WriteResult.STORED: "Stored.",
    WriteResult.FOLDED: "Already known, so it was folded in.",
    WriteResult.QUARANTINED: "It seems to hold a secret or an instruction, so it waits in the quarantine queue.",
}
STATES = {state: state.capitalize() for state in State if state != State.CURRENT} | {"all": "Any state"}
ONLY = {
    "pinned": "Protected",
    "faded": "Faded",
    "fading": "Fading next",
    "used": "Most used",
    "unused": "Never used",
    "suggested": "Worth pinning",
    "failing": "A probe fails",
    "unprobed": "No sound probe",
}


class MemoryFilters(SearchFilter):
    state = choice_filter("Current", STATES.items())
    type = choice_filter("Any type", choices(MemoryType))
    tier = forms.TypedChoiceField(required=False, coerce=int, choices=[("", "Any tier"), *choices(Tier)])
    types = forms.MultipleChoiceField(required=False, choices=choices(MemoryType), widget=forms.MultipleHiddenInput)
    fades_by = forms.DateField(required=False, widget=forms.HiddenInput)
    only = choice_filter("No other filter", ONLY.items())
    scope = forms.ModelChoiceField(Scope.objects.none(), required=False, empty_label="Any scope")


def listing(request: PageRequest) -> HttpResponse:
    form = MemoryFilters(request.GET)
    form.fields["scope"].queryset = request.space.scopes.named()  # type: ignore[attr-defined]
    filters = filters_of(form)
    found = _matching(request.space, filters)
    is_a_first_page = filters.keys() == {"only"} and filters["only"] in ageing.LISTS and "page" not in request.GET
    # The order of these lists is worked out for each memory, so a worker keeps the first of each ready.
    if is_a_first_page and (leaders := figures.kept(request.space, ageing.leaders)):
        ids, _ = leaders[filters["only"]]
        found = found.filter(pk__in=ids)
    page, fading = page_of(request, found), strength.fading(request.space)
    return render(request, "memories/list.html", {"form": form, "page": page, "filters": filters, "fading": fading})


def _matching(space: Space, filters: dict[str, Any]) -> QuerySet[Memory]:
    def count(**condition: Any) -> Subquery:
        own = Probe.objects.filter(memory=OuterRef("pk"), active=True, **condition)
        return Subquery(own.values("memory").annotate(total=Count("*")).values("total"))

    only, lists = filters.get("only"), ageing.LISTS | {"unprobed": suite.unprobed}
    found = lists[only](space) if only in lists else space.memories.all()
    if "fades_by" in filters:
        found = ageing.fading_next(space).filter(fades_at__date__lte=filters["fades_by"]).reverse()
    found = found.filter(**{name: filters[name] for name in ("type", "tier", "scope") if name in filters})
    found = found.filter(type__in=filters["types"]) if "types" in filters else found
    found = found.select_related("scope").annotate(probe_count=count(), failing=count(status=Status.FAILING))
    if filters.get("state") != "all":
        found = found.filter(state=filters.get("state", State.CURRENT))
    if only == "pinned":
        found = found.exclude(protection="")
    if only == "failing":
        found = found.filter(failing__gt=0)
    if "q" not in filters:
        return found if found.ordered else found.order_by("-id")
    scope = filters["scope"].key if "scope" in filters else None
    ranked = [hit.document.id for hit in recall(space, filters["q"], k=SEARCH_RESULTS, scope=scope, include_faded=True)]
    rank = Func(Value(ranked, ArrayField(UUIDField())), "id", function="array_position", output_field=IntegerField())
    matches = Q(pk__in=ranked) | Q(text__icontains=filters["q"])
    if "state" in filters:  # recall ranks only what is current
        in_words = Q(*(Q(text__icontains=word.text) | Q(text__icontains=word.key) for word in content(filters["q"])))
        matches |= in_words and in_words & ~Q(state=State.CURRENT)
    return found.filter(matches).order_by(rank.asc(nulls_last=True), "-id")


def detail(request: PageRequest, memory_id: UUID) -> HttpResponse:
    memory = get_object_or_404(request.space.memories.select_related("scope"), pk=memory_id)
    fading = strength.fading(request.space) if memory.is_current else None
    context = {
        "memory": memory,
        "chart": fading and decay.of_memory(memory, fading),
        "has_faded": fading and fading.has_faded(memory.life),
        "worth_pinning": ageing.worth_pinning(request.space).filter(pk=memory.pk).exists(),
        "recalls": request.space.recall_log.filter(memory_ids__contains=[memory.id]).order_by("-at")[:RECALLS_SHOWN],
        "metadata": json.dumps(memory.metadata, indent=2, ensure_ascii=False) if memory.metadata else "",
        "thin": [thin.REASONS[reason] for reason in memory.thin.reasons] if hasattr(memory, "thin") else [],
        "disputes": request.space.disputes.filter(Dispute.OPEN, Q(older=memory) | Q(newer=memory)),
        "entities": request.space.entities.filter(mentions__memory=memory).order_by("name"),
        "exceptions": Memory.objects.filter(rule_links__rule=memory, state=State.CURRENT),
        "rules": Memory.objects.filter(exception_links__exception=memory, state=State.CURRENT),
        "source_count": memory.sources.count(),
        "sources": memory.sources.order_by("-id")[:SOURCES_SHOWN],
        "successions": memory.successions.select_related("successor", "changeset"),
        "origins": memory.origins.select_related("predecessor", "changeset").order_by("-id")[:HISTORY_SHOWN],
        "probes": memory.probes.filter(active=True).order_by(Case(When(CHECKS, then=1), default=0), "id"),
        "entries": memory.entries.select_related("changeset__run__erasure").order_by("-id")[:HISTORY_SHOWN],
    }
    return render(request, "memories/detail.html", context)


class NewMemoryForm(forms.Form):
    text = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 5}),
        max_length=limits.TEXT_CHARS,
        help_text="Write it so that it makes sense alone.",
    )
    type = forms.ChoiceField(choices=choices(MemoryType))
    user = forms.CharField(required=False, max_length=limits.NAME_CHARS, label="Scope: user")
    agent = forms.CharField(required=False, max_length=limits.NAME_CHARS, label="Scope: agent")
    project = forms.CharField(required=False, max_length=limits.NAME_CHARS, label="Scope: project")
    pinned = forms.BooleanField(
        required=False, label="Pin it", help_text="Changing or forgetting it then needs a person."
    )


def new(request: PageRequest) -> HttpResponse:
    form = NewMemoryForm(request.POST or None)
    if not form.is_valid():
        return render(request, "memories/new.html", {"form": form})
    given = form.cleaned_data
    note = Note(
        given["text"],
        ScopeKey(given["user"], given["agent"], given["project"]),
        [Citation.by_reviewer(request.actor, given["text"])],
        observed_at=clock.now(),
        type=given["type"],
        pinned=given["pinned"],
    )
    (written,) = remember(request.space, [note], request.actor)
    return done(request, OUTCOMES[written.outcome], "memory", written.id)


def set_pin(request: PageRequest, memory_id: UUID) -> HttpResponse:
    pin(get_object_or_404(request.space.memories, pk=memory_id), request.actor, pinned="pin" in request.POST)
    return redirect("memory", request.space.name, memory_id)


def use(request: PageRequest, memory_id: UUID) -> HttpResponse:
    """Brings a faded memory back, as a real recall would."""
    spaces.require_managed(request.space)
    usage.reinforce([get_object_or_404(request.space.memories, pk=memory_id, state=State.CURRENT).id])
    return redirect("memory", request.space.name, memory_id)
