"""Entities: what is known about each, and joining and splitting their names."""

from django import forms
from django.db.models import BigIntegerField, Count, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from memconsole.access.pages import PageRequest, SearchFilter, filters_of, page_of, refusals_on
from memconsole.core import limits
from memconsole.core.vocabulary import State
from memconsole.store import entities
from memconsole.store.models import Entity, Mention

SIMILAR = 5
PAST = 20
_ID: "BigIntegerField[int, int]" = BigIntegerField()


class JoinForm(forms.Form):
    name = forms.CharField(
        max_length=limits.NAME_CHARS,
        label="Also known as",
        help_text="Recall and conflicts then treat the names as one.",
    )


def listing(request: PageRequest) -> HttpResponse:
    form, main = SearchFilter(request.GET), request.space.entities.filter(alias_of=None)
    if words := filters_of(form).get("q"):
        named = request.space.entities.filter(name__icontains=words)
        main = main.filter(pk__in=named.values(main=Coalesce("alias_of", "id", output_field=_ID)))
    page = page_of(request, main.prefetch_related("aliases").order_by("key"))
    names = [name for entity in page for name in (entity, *entity.aliases.all())]
    current = Mention.objects.filter(entity__in=names, memory__state=State.CURRENT)
    whose = Coalesce("entity__alias_of", "entity", output_field=_ID)
    counts = dict(current.values_list(whose).annotate(n=Count("memory", distinct=True)))
    rows = [(entity, counts.get(entity.pk, 0)) for entity in page]
    return render(request, "entities/list.html", {"form": form, "page": page, "rows": rows})


def detail(request: PageRequest, entity_id: int) -> HttpResponse:
    entity = get_object_or_404(request.space.entities, pk=entity_id)
    form = JoinForm(request.POST if "name" in request.POST else None)
    if split := request.POST.get("split"):
        entities.split_off(get_object_or_404(entity.aliases, key=split.replace("\0", "")))
    elif form.is_valid():
        with refusals_on(form, "name"):
            entities.join(entity, form.cleaned_data["name"])
    if entity.alias_of_id or (request.method == "POST" and not form.errors):
        return redirect("entity", request.space.name, entity.alias_of_id or entity.pk)
    memories = entities.memories_of(entity).select_related("scope").order_by("-last_observed_at")
    context = {
        "entity": entity,
        "form": form,
        "page": page_of(request, memories.filter(state=State.CURRENT)),
        "past": memories.filter(valid_until__isnull=False)[:PAST],
        "similar": _similar(entity)[:SIMILAR],
    }
    return render(request, "entities/detail.html", context)


def _similar(entity: Entity) -> QuerySet[Entity]:
    """Names that share a word with it. Only a person can say whether they are the same."""
    shares = Q()
    for word in entity.key.split():
        shares |= Q(key=word) | Q(key__startswith=f"{word} ") | Q(key__endswith=f" {word}")
    return entity.space.entities.filter(shares, alias_of=None).exclude(pk=entity.pk).order_by("key")
