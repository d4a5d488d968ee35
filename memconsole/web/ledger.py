"""The ledger, and reverting one of its changesets."""

from django import forms
from django.core.validators import RegexValidator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from consolidation import submit
from memconsole.access.pages import DayFilter, PageRequest, choice_filter, filters_of, page_of
from memconsole.core import limits
from memconsole.core.vocabulary import ActorKind, Reason
from memconsole.health.activity import OFFERS, SPLITS
from memconsole.store.models import Entry
from memconsole.store.models.choices import choices
from memconsole.store.models.ledger import EntryKind
from memconsole.web import glossary

IS_AN_ACTOR = RegexValidator(f"^({'|'.join(ActorKind)}):")


def listing(request: PageRequest) -> HttpResponse:
    page = page_of(request, request.space.changesets.order_by("-revision"))
    return render(request, "ledger/list.html", {"page": page})


class LedgerFilters(DayFilter):
    kind = choice_filter("Adds, updates and deletes", choices(EntryKind))
    reason = choice_filter("Any reason", ((reason, glossary.plainly(reason)) for reason in Reason))
    actor = forms.CharField(
        required=False, max_length=limits.NAME_CHARS, widget=forms.HiddenInput, validators=[IS_AN_ACTOR]
    )
    offer = forms.ChoiceField(required=False, choices=[(name, name) for name in OFFERS], widget=forms.HiddenInput)


def entries(request: PageRequest) -> HttpResponse:
    form = LedgerFilters(request.GET)
    wanted = {SPLITS[name]: value for name, value in filters_of(form).items() if name in SPLITS}
    found = Entry.objects.filter(form.on_the_day("changeset__at"), changeset__space=request.space, **wanted)
    found = found.filter(OFFERS.get(filters_of(form).get("offer", ""), Q()))
    page = page_of(request, found.select_related("memory", "changeset").order_by("-changeset__revision", "-id"))
    return render(request, "ledger/entries.html", {"form": form, "page": page})


def detail(request: PageRequest, revision: int) -> HttpResponse:
    changeset = get_object_or_404(request.space.changesets, revision=revision)
    page = page_of(request, changeset.entries.select_related("memory").order_by("id"))
    overruling = request.space.decisions.filter(run__changeset=changeset, run__overruled=True).order_by("id").first()
    return render(request, "ledger/detail.html", {"changeset": changeset, "page": page, "overruling": overruling})


def revert(request: PageRequest, revision: int) -> HttpResponse:
    run = submit.revert(get_object_or_404(request.space.changesets, revision=revision), request.actor)
    return redirect("run", request.space.name, run.id)
