"""Offering the memory that is on this machine, watching one, and showing what its history lost."""

import os
from dataclasses import replace
from pathlib import Path

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from consolidation.models import UNFINISHED, RunKind
from memconsole.access.pages import PageRequest, refusals_on
from memconsole.core.errors import Forbidden
from memconsole.health import sources
from memconsole.linking.folder import Folder
from memconsole.loading import discovery, watching
from memconsole.store.models import Space
from reviews import queues

NOT_LOCAL = ("DATABASE_URL", "MEMCONSOLE_PUBLIC_URL", "MEMCONSOLE_ALLOWED_HOSTS")
# The first page offers this many, and the page behind it all.
OFFERED_FIRST = 5
LOSSES_SHOWN = 10


class PathForm(forms.Form):
    path = forms.CharField(label="A file or folder", help_text="Its whole path, such as ~/notes/MEMORY.md")

    def clean_path(self) -> Path:
        try:
            path = Path(self.cleaned_data["path"]).expanduser()
            is_there = path.is_file() or path.is_dir()
        except (OSError, RuntimeError) as error:
            raise forms.ValidationError(f"This path cannot be read: {error}") from None
        if not path.is_absolute():
            raise forms.ValidationError("Give the whole path, which starts with / or ~.")
        if not is_there:
            raise forms.ValidationError("There is no file or folder at this path.")
        return path.resolve()


def is_offered(request: PageRequest) -> bool:
    """Only the owner of an embedded install with no other address is on their own machine, and may watch files."""
    return request.user.is_superuser and not any(map(os.environ.get, NOT_LOCAL))


def offers() -> list[tuple[discovery.Found, Space | None]]:
    """The memory paths found on this machine, each with the space that already watches it, if one does."""
    watched = {watch.path: space for space, watch in sources.watched() if not watch.is_paused}
    return [(found, watched.get(found.path)) for found in discovery.find()]


def choose(request: PageRequest) -> HttpResponse:
    if not is_offered(request):
        raise Forbidden(
            "Only the owner of a local, embedded install can do this here. `memconsole sync` works anywhere."
        )
    form = PathForm(request.POST or None)
    if form.is_valid():
        path = form.cleaned_data["path"]
        with refusals_on(form, "path"):
            return redirect("watching", watching.start(path, request.POST.get("title") or path.stem).name)
    return render(request, "watching/choose.html", {"form": form, "offers": offers()})


def progress(request: PageRequest) -> HttpResponse:
    """What the watched files' history lost, as it is found. Posting to it pauses or resumes the watch."""
    space, watch = request.space, Folder(request.space).watch
    if request.method == "POST":
        sources.save(space, replace(watch, is_paused="resume" not in request.POST))
        return redirect("watching", space.name)
    snapshots = space.runs.filter(kind=RunKind.SNAPSHOT)
    losses = queues.LOST.for_today(space, None)
    total, waiting = snapshots.count(), snapshots.filter(status__in=UNFINISHED).count()
    commits = space.replayed_commits.count()
    files_follow = total == commits and not watch.is_paused  # the files as they are now come after their commits
    context: dict[str, object] = {
        "watch": watch,
        "is_busy": waiting or files_follow,
        "total": total,
        "compared": total - waiting,
        "last": snapshots.order_by("id").last(),
        "commits": commits,
        "losses": losses[:LOSSES_SHOWN],
        "headline": losses and (queues.LOST.title_of_all(losses) if losses[1:] else losses[0].title),
    }
    if pending := watching.being_compared(space):
        taken_at, gone = pending
        context["pending"] = {"taken_at": taken_at, "count": gone.count(), "memories": gone[:LOSSES_SHOWN]}
    return render(request, "watching/progress.html", context)
