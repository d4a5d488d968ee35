"""Uploading files, into a space that exists or a new one.

A preview keeps nothing on the server, where erasure could not reach it. The browser sends the files again to confirm.
"""

import io
from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from memconsole.access import people
from memconsole.access.pages import PageRequest
from memconsole.core import limits
from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.core.text import check_storable
from memconsole.files.formats import archive, folders
from memconsole.files.formats.folders import File
from memconsole.loading import load
from memconsole.loading.imports import reports, undoing
from memconsole.loading.imports.models import Import
from memconsole.store import spaces
from memconsole.transfer import probe_files, restore
from memconsole.transfer.survey import Survey
from memconsole.web.import_forms import ImportForm, NewSpaceForm

NOTES_SHOWN = 20
IMPORTS_SHOWN = 20


def new_space(request: PageRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise Forbidden("Only the console's owner can create a space.")
    form = NewSpaceForm(request.POST or None)
    if form.is_valid() and not request.FILES:
        return redirect("overview", spaces.find_or_create(form.cleaned_data["name"]).name)
    request.actor = people.actor(request.user)
    request.can_review = request.can_change = request.can_admin = True
    return _upload(request, form, form.cleaned_data["name"] if form.is_valid() else "", {})


def into_space(request: PageRequest) -> HttpResponse:
    form = ImportForm(request.POST if request.method == "POST" else None)
    latest = request.space.imports.order_by("-id")[:IMPORTS_SHOWN]
    earlier = [(record, reports.first_file(record)) for record in latest]
    return _upload(request, form, request.space.name, {"earlier": earlier})


def _upload(request: PageRequest, form: ImportForm, name: str, context: dict[str, Any]) -> HttpResponse:
    if form.is_valid():
        try:
            reply = _take(request, form, name, preview="preview" in request.POST)
            if isinstance(reply, HttpResponse):
                return reply
            context |= reply
        except (InvalidInput, Conflict) as error:
            if isinstance(error, Conflict) and "preview" not in request.POST:
                raise
            form.add_error(None, str(error))
    return render(request, "imports/form.html", {"form": form, **context})


def _take(request: PageRequest, form: ImportForm, name: str, *, preview: bool) -> HttpResponse | dict[str, Any]:
    """A finished import's page, or what its preview shows."""
    offered = _files(request)
    if len(offered) == 1 and archive.is_archive(offered[0].content):
        return _whole_space(request, offered[0], name, preview)
    if len(offered) == 1 and probe_files.is_probes_file(offered[0].name):
        added = probe_files.add(name, offered[0].name, offered[0].content, request.actor, dry_run=preview)
        return {"summary": added} if preview else _done(request, added, "probes", name)
    reading = load.read(offered, form.mapping)
    _check_count(len(reading.notes))
    if preview:
        fates = load.preview(name, reading)
        shown = {"sample": load.sample(fates, NOTES_SHOWN), "mapping": form.offer(reading)}
        return {"reading": reading, "outcomes": Counter(fate.outcome for fate in fates), **shown}
    request.space = spaces.find_or_create(name)
    outcomes = load.store(request.space, reading, request.actor)
    context = {"reading": reading, "outcomes": outcomes}
    if record := outcomes.record:
        reports.start_report(record)
        context |= _reported(record)
    return render(request, "imports/result.html", context)


def _files(request: PageRequest) -> list[File]:
    uploads: list[Any] = [*request.FILES.getlist("files"), *request.FILES.getlist("folder")]
    # Django keeps only a file's own name, so the page's script sends each one's path within its folder too.
    paths = request.POST.getlist("paths")
    names = paths if len(paths) == len(uploads) else [upload.name for upload in uploads]
    offered = [
        File(check_storable(name, "A file's name", limits.REF_CHARS), upload.read())
        for name, upload in zip(names, uploads, strict=True)
        if not folders.is_hidden(name)
    ]
    return sorted(offered, key=lambda file: file.name)


def _check_count(notes: int) -> None:
    if notes > limits.UPLOAD_NOTES:
        held = f"The files hold {notes:,} notes, and an upload takes {limits.UPLOAD_NOTES:,}."
        raise InvalidInput(f"{held} `memconsole import` takes more.")


def _whole_space(request: PageRequest, file: File, name: str, preview: bool) -> HttpResponse | dict[str, Any]:
    if not request.can_admin:
        raise Forbidden(f"An export of a whole space sets the policy too, so only an admin of {name} can import one.")
    restore.check_room(name)
    survey = Survey(file.name, io.BytesIO(file.content))
    _check_count(survey.states.total())
    if preview:
        return {"summary": f"A whole space, with its policy: {survey}."}
    restore.restore(survey, name)
    return _done(request, f"Restored {survey}.", "overview", name)


def _done(request: PageRequest, message: str, page: str, name: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(page, name)


def _reported(record: Import) -> dict[str, Any]:
    return {"record": record, "report": reports.report(record) if not record.run or record.run.is_finished else None}


def report(request: PageRequest, import_id: UUID) -> HttpResponse:
    """Posting to it undoes the import."""
    record, objection = get_object_or_404(request.space.imports, pk=import_id), ""
    if request.method == "POST":
        try:
            undoing.undo(record, request.actor, despite_probes="force" in request.POST)
            return redirect("import-report", request.space.name, record.id)
        except undoing.BreaksProbes as error:
            objection = str(error)
    is_a_poll = request.headers.get("HX-Trigger") == "report"  # while the report is being made, every second
    # Listing the files reads every source of the import, so a large one's page does not wait for that.
    files_follow = record.notes > limits.UPLOAD_NOTES and "files" not in request.GET
    files = [] if is_a_poll or files_follow else reports.files(record)
    shown = {"objection": objection, "files": files, "files_follow": files_follow}
    return render(request, "imports/report.html", _reported(record) | shown)
