"""A person's changes to memories. Like anyone's, they go through the gate."""

from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from consolidation import submit
from memconsole.access.pages import PageRequest, picked
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.core.text import with_heading
from memconsole.store.models import Memory


class NewTextForm(forms.Form):
    text = forms.CharField(widget=forms.Textarea(attrs={"rows": 8}), max_length=limits.TEXT_CHARS, label="New text")


class EditForm(NewTextForm):
    op = forms.ChoiceField(
        label="What kind of edit is it?",
        widget=forms.RadioSelect,
        initial=Op.REWRITE,
        choices=[
            (Op.REWRITE, "Rewrite. It says the same; the gate refuses it if anything is lost or added."),
            (Op.UPDATE, "Update. A fact has changed, and you are the source. The old one stays as history."),
            (Op.FORGET, "Forget. What your text leaves out is dropped on purpose, and logged."),
        ],
    )


def edit(request: PageRequest, memory_id: UUID) -> HttpResponse:
    memory = get_object_or_404(request.space.memories, pk=memory_id)
    form = EditForm(request.POST or None, initial={"text": memory.text} | _typed_before(request))
    _check_still_current(form, [memory])
    if form.is_valid() and form.cleaned_data["text"].splitlines() == memory.text.strip().splitlines():
        form.add_error("text", "This is the text as it stands, so there is nothing to change.")
    if not form.is_valid():
        return render(request, "memories/change.html", {"form": form, "memories": [memory]})
    op, text = Op(form.cleaned_data["op"]), form.cleaned_data["text"]
    sources = [Citation.by_reviewer(request.actor, text)] if op == Op.UPDATE else []
    return _propose(request, Operation(op, [memory.id], [text], sources=sources))


def merge(request: PageRequest) -> HttpResponse:
    memories = list(picked(request.space.memories.order_by("id"), request.GET.getlist("ids")))
    if len(memories) < 2:
        raise InvalidInput("Select two or more memories to merge.")
    form = NewTextForm(request.POST or None, initial={"text": _joined(memories)} | _typed_before(request))
    _check_still_current(form, memories)
    if not form.is_valid():
        return render(request, "memories/change.html", {"form": form, "memories": memories})
    return _propose(request, Operation(Op.REWRITE, [memory.id for memory in memories], [form.cleaned_data["text"]]))


def forget(request: PageRequest, memory_id: UUID) -> HttpResponse:
    return _propose(request, Operation(Op.FORGET, [memory_id]))


def _check_still_current(form: forms.Form, memories: list[Memory]) -> None:
    if form.is_valid() and (gone := next((memory for memory in memories if not memory.is_current), None)):
        which = "One of these memories" if memories[1:] else "This memory"
        form.add_error(None, f"{which} has been {gone.state} since you opened it. Your text is kept below.")


def _propose(request: PageRequest, operation: Operation) -> HttpResponse:
    run = submit.changeset(request.space, [operation], request.actor, dry_run="dry_run" in request.POST)
    return redirect("run", request.space.name, run.id)


def _joined(memories: list[Memory]) -> str:
    if len({memory.heading for memory in memories}) == 1:
        return with_heading(memories[0].heading, "\n\n".join(memory.body for memory in memories))
    return "\n\n".join(memory.text for memory in sorted(memories, key=lambda memory: memory.heading))


def _typed_before(request: PageRequest) -> dict[str, str]:
    """The text and the kind of change of the run named in the URL, so that a refusal costs the person neither."""
    run = picked(request.space.runs.all(), request.GET.getlist("from")).first()
    proposal = run.proposals.first() if run else None
    operations = proposal.parsed_operations if proposal else []
    return {"text": operations[0].texts[0], "op": operations[0].op} if operations and operations[0].texts else {}
