"""The review pages."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.core.paginator import Page
from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import replace_url

from consolidation import explain
from memconsole.access.pages import PageRequest, filters_of, page_of
from memconsole.core import limits
from memconsole.core.errors import InvalidInput, UserError
from memconsole.core.text import plural
from memconsole.probes import suite
from memconsole.store import figures
from reviews import decisions, insights, queues, today
from reviews.decisions import SeenItem
from reviews.items import EDIT, Item


class ReviewFilters(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Search")


@dataclass
class _Reply:
    """What came of a POST, and which item to show next."""

    show: str = ""
    done: str = ""
    problem: str = ""
    typed_for: UUID | None = None  # the item whose form and note are to keep what was typed


def review(request: PageRequest, name: str = "") -> HttpResponse:
    queue, form = queues.named(name) if name else None, ReviewFilters(request.GET)
    reply = _act(request) if request.method == "POST" else _Reply(request.GET.get("item", ""))
    counts = queues.counts(request.space)
    day, words = today.of(request.space, counts), filters_of(form).get("q")
    page: Page[Any] | None = None
    if queue:
        causes = queue.causes(request.space)
        page = page_of(request, causes.filter(queue.matching(words)) if words else causes)
    items = [queue.item(cause) for cause in page] if queue and page is not None else day.items
    position = next((i for i, item in enumerate(items) if str(item.id) == reply.show), 0)
    item = items[position] if items else None
    if reply.show and (not item or str(item.id) != reply.show):  # it may be on another page, or outside the sample
        among = [queue] if queue else [queues.LOST, *queues.BY_RISK]
        with suppress(ValueError):  # the address names no id
            item = next(filter(None, (one.find(request.space, UUID(reply.show)) for one in among)), item)
    keeps_typed = item is not None and item.id == reply.typed_for
    is_edit = request.POST.get("verdict") == EDIT
    context = {
        "queue": queue,
        "counts": counts.items(),
        "day": day,
        "form": form,
        "page": page,
        "items": items,
        "item": item,
        "choices": item.choices_for(request.actor) if item and request.can_review else [],
        "position": position + (page.start_index() if page else 1),
        "previous": items[position - 1] if items else None,
        "following": items[(position + (item in items)) % len(items)] if items else None,
        "editor": item and item.queue.form(item, request.POST if keeps_typed and is_edit else None),
        "note": request.POST.get("note", "") if keeps_typed else "",
        "orphaned": _typed(request) if reply.typed_for and not keeps_typed else "",
        "reply": reply,
        "last": decisions.last_of(request.space, request.actor),
    }
    response = render(request, "reviews/queue.html", context)
    return replace_url(response, _address(request, item)) if request.method == "POST" else response


def _act(request: PageRequest) -> _Reply:
    space, person, sent = request.space, request.actor, request.POST
    note, following = sent.get("note", ""), sent.get("following", "")
    if "undo" in sent:
        try:
            undone = decisions.undo(space, _uuid(sent["undo"]), person)
        except UserError as error:
            return _Reply(sent.get("item", ""), problem=str(error))
        done = f"Undid {len(undone)} decisions." if undone[-1].in_bulk and undone[1:] else "Undone."
        return _Reply(str(undone[-1].item_id), done=done)
    if "bulk" in sent:
        selected = [parse_seen(token) for token in sent.getlist("selected")]
        decided = decisions.decide_many(space, selected, sent["bulk"], person, note)
        passed_over = len(selected) - decided
        left = f" {passed_over} had changed or are protected, and were left." if passed_over else ""
        return _Reply(done=f"Decided {plural(decided, 'item')}: {sent['bulk']}.{left}")
    seen = parse_seen(sent.get("seen", ""))
    alike = [parse_seen(token) for token in sent.getlist("alike")[: today.MOST_ALIKE]]
    try:
        decision = decisions.decide(space, seen, sent.get("verdict", ""), person, data=sent, note=note, alike=alike)
    except UserError as error:
        return _Reply(str(seen.item_id), problem=str(error), typed_for=seen.item_id)
    if decision.run and not decision.run.is_finished:
        return _Reply(following, done="Approved. It is still at the gate, and Runs shows how it ends.")
    if decision.run and not decision.run.changeset:
        return _Reply(following, problem=explain.refusal(decision.run))
    label = next(choice.label for choice in seen.queue.choices if choice.verdict == decision.verdict)
    for_all = f", for {plural(decisions.made_with(decision), 'item')}" if alike else ""
    return _Reply(following, done=f"Done: {label.lower()}{for_all}.")


def parse_seen(token: str) -> SeenItem:
    """Reads what `Item.token` wrote."""
    name, item_id, version = [*token.split("/", 2), "", ""][:3]
    return SeenItem(queues.named(name), _uuid(item_id), version)


def _uuid(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise InvalidInput("The form names no item. Reload the page.") from None


def _typed(request: PageRequest) -> str:
    fields = ("text", "questions", "claims", "answer", "fails_if") if request.POST.get("verdict") == EDIT else ()
    return "\n".join(text for name in (*fields, "note") if (text := request.POST.get(name)))


def _address(request: PageRequest, item: Item | None) -> str:
    kept = {name: request.GET[name] for name in ("q", "page") if request.GET.get(name)}
    return f"{request.path}?{urlencode(kept | ({'item': str(item.id)} if item else {}))}".rstrip("?")


def trail(request: PageRequest) -> HttpResponse:
    made = request.space.decisions.select_related("run").order_by("-id")
    page = page_of(request, made)
    rows = [(decision, decisions.outcome(decision)) for decision in page]
    return render(request, "reviews/trail.html", {"page": page, "rows": rows})


def show_insights(request: PageRequest) -> HttpResponse:
    space = request.space
    context = {
        "kinds": figures.of(space, insights.failures_by_kind),
        "authors": insights.verdicts_by_author(space),
        "ages": figures.of(space, insights.queue_ages),
        **figures.of(space, suite.coverage),
    }
    return render(request, "reviews/insights.html", context)
