"""Uploading files, into a space that exists or a new one."""

from collections import Counter
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from memconsole.access import people
from memconsole.access.pages import PageRequest, space_page
from memconsole.actions import load
from memconsole.core import limits
from memconsole.core.errors import Forbidden, InvalidInput
from memconsole.core.text import check_storable
from memconsole.formats import files
from memconsole.formats.files import File
from memconsole.store import spaces
from memconsole.store.models import Space


class ImportForm(forms.Form):
    text_field = forms.CharField(
        required=False,
        label="Text field, for JSON Lines",
        help_text="Needed only if the text is not in text, memory, content, fact or note.",
    )


class NewSpaceForm(ImportForm):
    name = forms.CharField(help_text="One space holds one agent's or one user's memory.")

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        try:
            spaces.check_name(name)
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from error
        if Space.objects.filter(name=name).exists():
            raise forms.ValidationError(f"There is already a space named {name}.")
        return name


def new_space(request: PageRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise Forbidden("Only the console's owner can create a space.")
    form = NewSpaceForm(request.POST or None)
    if form.is_valid() and not request.FILES:
        return redirect("overview", spaces.find_or_create(form.cleaned_data["name"]).name)
    if form.is_valid() and (reading := _read(request, form)):
        request.space = spaces.find_or_create(form.cleaned_data["name"])
        request.can_review = request.can_change = True
        return _store(request, reading)
    return render(request, "imports/form.html", {"form": form})


@space_page()
def into_space(request: PageRequest) -> HttpResponse:
    form = ImportForm(request.POST if request.method == "POST" else None)
    if form.is_valid() and (reading := _read(request, form)):
        return _store(request, reading)
    return render(request, "imports/form.html", {"form": form})


def _read(request: PageRequest, form: forms.Form) -> load.Reading | None:
    uploads: list[Any] = [*request.FILES.getlist("files"), *request.FILES.getlist("folder")]
    # Django keeps only a file's own name, so the page's script sends each one's path within its folder too.
    paths = request.POST.getlist("paths")
    names = paths if len(paths) == len(uploads) else [upload.name for upload in uploads]
    try:
        offered = [
            File(check_storable(name, "A file's name", limits.REF_CHARS), upload.read())
            for name, upload in zip(names, uploads, strict=True)
            if not files.is_hidden(name)
        ]
        reading = load.read(sorted(offered, key=lambda file: file.name), form.cleaned_data["text_field"] or None)
        if len(reading.notes) > limits.UPLOAD_NOTES:
            raise InvalidInput(
                f"The files hold {len(reading.notes):,} notes, and an upload takes {limits.UPLOAD_NOTES:,}. "
                "`memconsole import` takes more."
            )
    except InvalidInput as error:
        form.add_error(None, str(error))
        return None
    return reading


def _store(request: PageRequest, reading: load.Reading) -> HttpResponse:
    outcomes: Counter[str] = load.store(request.space, reading, people.actor(request.user))
    return render(request, "imports/result.html", {"reading": reading, "outcomes": outcomes})


urls = [path("import/", into_space, name="import")]
