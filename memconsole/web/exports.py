"""Downloading a space, and the notes that a change lost."""

from collections.abc import AsyncIterator, Generator
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from asgiref.sync import sync_to_async
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from memconsole.access.pages import PageRequest, done
from memconsole.core.errors import Forbidden
from memconsole.core.text import plural
from memconsole.files.formats.writers import Export
from memconsole.health import sources
from memconsole.linking import putting_back
from memconsole.linking.folder import Folder
from memconsole.store import clock
from memconsole.transfer import lost
from memconsole.transfer.export import export, folder

_TYPES = {
    Export.SPACE: "application/jsonl; charset=utf-8",
    Export.MARKDOWN: "text/markdown; charset=utf-8",
    Export.CSV: "text/csv; charset=utf-8",
    Export.PROBES: "application/yaml; charset=utf-8",
    Export.FOLDER: "application/zip",
}


class _Download(StreamingHttpResponse):
    """Under ASGI, Django would read all the chunks before it sent the first."""

    def __init__(self, chunks: Generator[str, None, None], headers: dict[str, Any]) -> None:
        super().__init__(chunks, headers=headers)
        self._chunks = chunks

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await sync_to_async(lambda: next(self._chunks, ""))():
                yield chunk.encode()
        finally:  # in the request's own thread, whose transaction it ends
            await sync_to_async(self._chunks.close)()


def _headers(stem: str, kind: Export) -> dict[str, Any]:
    disposition = content_disposition_header(True, f"{stem}{kind.suffix}")
    return {"Content-Type": _TYPES[kind], "Content-Disposition": disposition}


def download(request: PageRequest, kind: str) -> Any:
    if kind not in _TYPES:
        raise Http404
    if kind == Export.SPACE and not request.can_admin:
        raise Forbidden(f"Only an admin of {request.space} can export all of it.")
    stem = f"{request.space}-{clock.now():%Y-%m-%d}{'.probes' * (kind == Export.PROBES)}"
    if kind != Export.FOLDER:
        return _Download(export(request.space, Export(kind)), _headers(stem, Export(kind)))
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in folder(request.space).items():
            archive.writestr(name, text)
    return HttpResponse(content.getvalue(), headers=_headers(stem, Export.FOLDER))


def lost_notes(request: PageRequest, revision: int) -> HttpResponse:
    changeset = get_object_or_404(request.space.changesets, revision=revision)
    notes = lost.notes(changeset)
    markdown = lost.as_markdown(notes)
    if "download" in request.GET:
        return HttpResponse(markdown, headers=_headers(f"{request.space}-lost-{revision}", Export.MARKDOWN))
    context = {"changeset": changeset, "count": notes.count(), "markdown": markdown}
    if sources.of(request.space) and (run := request.space.runs.filter(changeset=changeset).first()):
        watched = Folder(request.space)
        if request.method == "POST":
            count = putting_back.put_back(watched, run, request.actor)
            return done(request, f"Put back {plural(count, 'claim')}.", "files")
        can_write = watched.is_writable and request.can_review and bool(watched.history.before(run))
        context |= {"can_write": can_write, "command": not can_write and putting_back.command(watched, run)}
    return render(request, "exports/lost.html", context)
