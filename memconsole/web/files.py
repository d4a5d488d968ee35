"""A watched folder as files: reading them, their history, and a person's changes to them."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from memconsole.access.pages import PageRequest, done, page_of
from memconsole.core import limits
from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.core.operations import Op
from memconsole.core.text import plural, tokens_in
from memconsole.files import hosts
from memconsole.files.formats.folders import MARKDOWN, File
from memconsole.files.writeback.proposing import Cut, Why
from memconsole.health import sources
from memconsole.linking import cleanups, editing, entries
from memconsole.linking.folder import Folder
from memconsole.loading.history import FolderVersion
from memconsole.text.screening import secrets
from memconsole.web import markup, watching

ENTRIES_PER_PAGE, VERSIONS_PER_PAGE = 500, 10


class EntryForm(forms.Form):
    text = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 8, "autofocus": True, "class": "source"}),
        max_length=limits.TEXT_CHARS,
        label="Its Markdown",
        required=False,
        strip=False,
    )
    op = forms.ChoiceField(
        label="What kind of edit is it?",
        widget=forms.RadioSelect,
        choices=[
            (Op.UPDATE, "Update. A fact has changed, or is added. The rest must stay."),
            (Op.REWRITE, "Rewrite. It says the same, with nothing lost or added."),
            (Op.FORGET, "Forget. What your text leaves out is dropped on purpose."),
        ],
    )


def listing(request: PageRequest) -> HttpResponse:
    """Posting to it mends a fault, or lets the console write."""
    folder = Folder(request.space)
    if request.method == "POST":
        _mend(request, folder) if "mend" in request.POST else _allow_writing(request, folder)
        return redirect("files", request.space.name)
    files = page_of(request, sorted(folder.side.files, key=_place), ENTRIES_PER_PAGE)
    context = {
        "page": files,
        "rows": [_row(folder, file) for file in files],
        "faults": [(fault, _name(folder, fault)) for fault in folder.faults],
        "size": sum(len(file.content) for file in folder.side.files),
        "is_owner": watching.is_offered(request),
    }
    return _render(request, folder, "files/list.html", context)


def _place(file: File) -> tuple[str, bool, str]:
    return file.name.rpartition("/")[0], not file.name.endswith(hosts.INDEX), file.name.casefold()


def _row(folder: Folder, file: File) -> dict[str, Any]:
    text, limit = file.content.decode(errors="replace"), hosts.load_limit(folder.path_of(file))
    inside, _, name = file.name.rpartition("/")
    changed = next(iter(folder.history.changes_of(file.name)), None)
    row = {"file": file, "inside": inside, "name": name, "tokens": tokens_in(text), "changed": changed, "limit": limit}
    return row | {"share": limit and round(100 * limit.share(text)), "is_markdown": file.suffix in MARKDOWN}


def _name(folder: Folder, fault: hosts.Fault) -> str:
    return fault.path.name if fault.path == folder.path else fault.path.relative_to(folder.path).as_posix()


def _mend(request: PageRequest, folder: Folder) -> None:
    found = (one for one in folder.faults if one.mend and f"{_name(folder, one)} {one.text}" == request.POST["mend"])
    if not (fault := next(found, None)):
        raise Conflict("The files no longer have that fault.")
    file = folder.file(_name(folder, fault))
    folder.write({file.name: fault.mended(file.content)}, request.actor)
    messages.success(request, f"Mended {file.name}.")


def _allow_writing(request: PageRequest, folder: Folder) -> None:
    if not watching.is_offered(request):
        raise Forbidden("Only the owner of a local, embedded install can decide whether the console writes to files.")
    sources.save(request.space, replace(folder.watch, is_writable="allow" in request.POST))


def detail(request: PageRequest, name: str) -> HttpResponse:
    folder = Folder(request.space)
    file = folder.file(name)
    row, page = _row(folder, file), page_of(request, entries.described(folder, file), ENTRIES_PER_PAGE)
    loaded = row["limit"].lines_loaded(file.content.decode()) if row["limit"] else None
    unread = next((one for one in page if loaded is not None and one.part.line > loaded), None)
    shown = [(entry, markup.rendered(entry, name, folder.digests, request.space.name)) for entry in page]
    context = {"row": row, "page": page, "entries": shown, "first_unread": unread, "seen": folder.digests[name]}
    faults = [fault for fault in folder.faults if fault.path == folder.path_of(file)]
    return _render(request, folder, "files/detail.html", context | {"faults": faults})


def history(request: PageRequest, name: str) -> HttpResponse:
    folder = Folder(request.space)
    versions = folder.history.changes_of(name)
    page = page_of(request, list(zip(versions, [*versions[1:], None], strict=False)), VERSIONS_PER_PAGE)

    def content(version: FolderVersion) -> bytes:
        return folder.history.contents.read(version.files[name]) if name in version.files else b""

    changes = [(new, old and markup.differences(content(old), content(new))) for new, old in page]
    return _render(request, folder, "files/history.html", {"name": name, "page": page, "changes": changes})


def edit(request: PageRequest, name: str) -> HttpResponse:
    """One entry or several, by their lines in the version that was `seen`."""
    folder = Folder(request.space)
    layout, is_as_seen = entries.layout_of(folder.file(name)), request.GET.get("seen") == folder.digests[name]
    chosen = [one for one in entries.of(layout) if is_as_seen and str(one.part.line) in request.GET.getlist("line")]
    text = secrets.mask("".join(entry.text for entry in chosen), instructions=False).rstrip()
    form = EntryForm(request.POST or None, initial={"text": text, "op": Op.REWRITE if chosen[1:] else Op.UPDATE})
    context: dict[str, Any] = {"name": name, "form": form, "chosen": chosen}
    if not chosen and not form.is_bound:
        raise InvalidInput(f"Choose an entry of {name} as it is now.")
    if form.is_valid() and not chosen:
        form.add_error(
            None, f"{name} has changed since you opened it, so nothing was written. Your text is kept below."
        )
    if form.is_valid():
        op = Op.FORGET if "remove" in request.POST else Op(form.cleaned_data["op"])
        content = editing.edited(layout, chosen, "" if "remove" in request.POST else form.cleaned_data["text"])
        report = None if "anyway" in request.POST else editing.objections(folder, name, content, op)
        if content == folder.file(name).content:
            form.add_error("text", "This is what the file says already.")
        elif report and report.failed:
            context |= {"report": report, "failing": [one for one in (*report.claims, *report.new) if one.fails]}
        else:
            folder.write({name: content}, request.actor)
            messages.success(request, f"Saved to {name}.")
            return redirect(f"{reverse('file', args=[request.space.name, name])}#line-{chosen[0].part.line}")
    return _render(request, folder, "files/edit.html", context)


def cleanup(request: PageRequest) -> HttpResponse:
    folder, given = Folder(request.space), request.POST
    if "start" in given:
        cleanups.start(request.space)
        return redirect("cleanup", request.space.name)
    if given:
        count = cleanups.apply(folder, given.getlist("seen"), given.getlist("accepted"), request.actor)
        return done(request, f"Wrote {plural(count, 'change')}. What you rejected will not be proposed again.", "files")
    proposed, cuts = cleanups.read(request.space), cleanups.waiting(folder)
    context: dict[str, Any] = {"proposed": proposed, "is_current": proposed.is_of(folder)}
    if context["is_current"]:
        files = folder.files
        hunks = zip(proposed.hunks, cuts, strict=True)
        context["hunks"] = [(hunk, cut, _differences(folder, cut, cuts)) for hunk, cut in hunks]
        context["disputes"] = [[files.statements[place] for place in pair] for pair in proposed.disputes]
        context["tokens"] = files.tokens({}), files.tokens(files.without(cuts))
    return _render(request, folder, "files/cleanup.html", context)


def _differences(folder: Folder, cut: Cut, cuts: list[Cut]) -> list[tuple[str, object]]:
    """How much must move out of a file depends on what the other cuts leave of it."""
    others = [one for one in cuts if one is not cut] if cut.why == Why.OVERSIZE else []
    was = {file.name: file.content for file in folder.side.files} | folder.files.without(others)
    now = folder.files.without([*others, cut])
    return [(name, markup.differences(was.get(name, b""), new)) for name, new in now.items() if new != was.get(name)]


def _render(request: PageRequest, folder: Folder, template: str, context: dict[str, Any]) -> HttpResponse:
    return render(
        request, template, {"folder": folder, "can_write": folder.is_writable and request.can_review} | context
    )
