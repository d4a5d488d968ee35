"""The ledger, and reverting one of its changesets."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from consolidation import submit
from memconsole.access.pages import PageRequest, page_of, space_page


@space_page()
def listing(request: PageRequest) -> HttpResponse:
    return render(
        request, "ledger/list.html", {"page": page_of(request, request.space.changesets.order_by("-revision"))}
    )


@space_page()
def detail(request: PageRequest, revision: int) -> HttpResponse:
    changeset = get_object_or_404(request.space.changesets, revision=revision)
    page = page_of(request, changeset.entries.select_related("memory").order_by("id"))
    return render(request, "ledger/detail.html", {"changeset": changeset, "page": page})


@require_POST
@space_page()
def revert(request: PageRequest, revision: int) -> HttpResponse:
    run = submit.revert(get_object_or_404(request.space.changesets, revision=revision), request.actor)
    return redirect("run", request.space.name, run.id)
