"""Erasing, after a preview that lists every row."""

from dataclasses import replace
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from consolidation import explain
from consolidation.models import ErasurePolicy
from memconsole.access.pages import PageRequest
from memconsole.core import limits
from memconsole.erasure.erase import ReachesMore, erase
from memconsole.erasure.reach import Extent, RowKind, Target
from memconsole.store import figures
from memconsole.store.models.choices import choices

# A form takes only so many fields. Rows past these are listed with no box.
TICKABLE = limits.UPLOAD_FILES

SECTIONS = {
    RowKind.MEMORY: "Memories, with their earlier and derived versions",
    RowKind.NEAR_MATCH: "Near matches, which stay unless you tick them",
    RowKind.LABELS: "Keys, tags and metadata on memories that stay",
    RowKind.SOURCE: "Sources",
    RowKind.REDACTION: "Sources that stay, redacted",
    RowKind.PROBE: "Probes",
    RowKind.REPORT: "Run reports, where they quote it",
    RowKind.QUERY: "Logged queries",
    RowKind.NOTE: "Texts in the audit trail",
    RowKind.ENTITY: "Entities",
    RowKind.SCOPE: "Names of scopes",
}


class Subject(forms.Form):
    entity = forms.CharField(
        required=False,
        min_length=2,
        max_length=limits.NAME_CHARS,
        label="A person, company or other name",
        help_text="Whole words, whatever their accents. It also matches ids such as first.last, and files' names.",
    )


class Confirmation(forms.Form):
    policy = forms.ChoiceField(choices=choices(ErasurePolicy), label="Under which policy?")
    typed = forms.CharField(label="Type the space's name to confirm")


def erasure(request: PageRequest, memory_id: UUID | None = None) -> HttpResponse:
    """Every step is a POST, so that the name to erase is in no address, history or proxy log."""
    space, subject = request.space, Subject(request.POST or None)
    if memory_id:
        memory = get_object_or_404(space.memories, pk=memory_id)
        if request.method != "POST" and space.size >= figures.LARGE:
            return render(request, "deletions/searching.html", {"memory": memory})
        target = Target(memory.id)
    elif "everything" in request.POST:
        target = Target()
    elif subject.is_valid() and subject.cleaned_data["entity"]:
        target = Target(names=(subject.cleaned_data["entity"],))
    else:
        return render(request, "deletions/subject.html", {"form": subject})
    ticked = frozenset(request.POST.getlist("row"))
    target = replace(target, spare=frozenset(request.POST.get("offered", "").split()) - ticked, also=ticked)
    form = Confirmation(request.POST if "seen" in request.POST else None)
    if form.is_valid() and form.cleaned_data["typed"] != space.name:
        form.add_error("typed", f"That is not {space}.")
    if not form.is_valid():
        return _preview(request, Extent(space, target), form)
    listed = None if target.kind == "space" else [*request.POST["seen"].split(), *target.also]
    try:
        run = erase(space, target, request.actor, ErasurePolicy(form.cleaned_data["policy"]), listed=listed)
    except ReachesMore as more:
        form.add_error(None, str(more))
        return _preview(request, more.reach, form)
    return redirect("run", space.name, run.id)


def _preview(request: PageRequest, reach: Extent, form: Confirmation) -> HttpResponse:
    """A whole space is shown by its counts alone, since nothing of it can be spared."""
    rows = [] if reach.target.kind == "space" else sorted(reach.rows, key=lambda row: list(RowKind).index(row.part))
    offered = {row.id for row in rows[:TICKABLE]}
    sections = {title: [row for row in rows if row.part == part] for part, title in SECTIONS.items()}
    context = {
        "form": form,
        "reach": reach,
        "counts": explain.reach(reach.counts),
        "sections": [(title, listed) for title, listed in sections.items() if listed],
        "offered": offered,
        "seen": " ".join(row.id for row in rows if row.is_erased),
    }
    return render(request, "deletions/erase.html", context)
