"""Alerts, their thresholds, and where they are sent."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from consolidation import submit
from memconsole.access.pages import PageRequest, choice_filter, done, filters_of, page_of, picked, refusals_on
from memconsole.core import limits
from memconsole.core.text import plural
from memconsole.core.vocabulary import Reason, State
from memconsole.health import alerts, delivery
from memconsole.health.models import AlertKind, next_midnight
from memconsole.store import clock
from memconsole.store.models import Space
from memconsole.store.models.choices import choices


class AlertFilters(forms.Form):
    show = choice_filter("Open first", [("open", "Open only")])
    kind = choice_filter("Any kind", choices(AlertKind))


def listing(request: PageRequest) -> HttpResponse:
    space, form = request.space, AlertFilters(request.GET)
    if request.method == "POST":
        count = alerts.acknowledge(picked(space.alerts.all(), request.POST.getlist("ids")), request.actor)
        after = "today" if "from_today" in request.POST else "alerts"
        return done(request, f"Acknowledged {plural(count, 'alert')}.", after)
    alerts.catch_up(space)
    filters = filters_of(form)
    found = alerts.open_in(space) if "show" in filters else space.alerts.all()
    found = found.filter(kind=filters["kind"]) if "kind" in filters else found
    owed = Count("deliveries", filter=Q(deliveries__sent_at=None))
    found = found.select_related("changeset__run").annotate(owed=owed)
    page = page_of(request, found.alias(seen=Q(acknowledged_at__isnull=False)).order_by("seen", "-at", "-id"))
    return render(request, "alerts/list.html", {"form": form, "page": page, "open": alerts.open_in(space).count()})


def detail(request: PageRequest, alert_id: UUID) -> HttpResponse:
    """All that a loss took, and restoring it."""
    alert = get_object_or_404(request.space.alerts.select_related("changeset"), pk=alert_id)
    lost = alerts.lost(alert)
    restorable = lost.exclude(reason=Reason.UPDATE).filter(memory__state__in=(State.RETIRED, State.SUPERSEDED))
    if request.method == "POST":
        return redirect("run", request.space.name, submit.restore_all(request.space, restorable, request.actor).id)
    page = page_of(request, lost.select_related("memory", "changeset").order_by("id"))
    return render(request, "alerts/detail.html", {"alert": alert, "page": page, "restorable": restorable.count()})


class ThresholdForm(forms.ModelForm):
    class Meta:
        model = Space
        labels = {
            "shrink_percent": "Shrink: the share of memories or text lost (%)",
            "shrink_days": "Shrink: in one change, or within this many days",
            "turnover_percent": "Turnover: the share of text that one change replaces (%)",
            "flood_writes": "Flood: new memories written in an hour",
        }
        fields = list(labels)


class ChannelForm(forms.Form):
    url = forms.CharField(
        label="Apprise address",
        max_length=limits.QUERY_CHARS,
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
        help_text="A Slack webhook's URL, mailtos://user:password@example.com, jsons://example.com/hook, and so on.",
    )
    include_text = forms.BooleanField(
        required=False,
        label="Quote the memories that were removed",
        help_text="Erasure cannot reach what has been sent.",
    )
    alerts_only = forms.BooleanField(
        required=False,
        label="Alerts only, and no daily digest",
        help_text="After midnight UTC, the digest says what was cleaned, stopped and lost, and what waits.",
    )


def settings(request: PageRequest) -> HttpResponse:
    space, adding = request.space, "url" in request.POST
    thresholds = ThresholdForm(None if adding else request.POST or None, instance=Space.objects.get(pk=space.pk))
    channel = ChannelForm(request.POST if adding else None)
    if channel.is_valid():
        with refusals_on(channel, "url"):
            delivery.add_channel(space, **channel.cleaned_data, created_by=str(request.actor))
    if thresholds.is_valid():
        Space.objects.filter(pk=space.pk).update(**thresholds.cleaned_data)
    elif not channel.is_valid():
        owed = Count("deliveries", filter=Q(deliveries__sent_at=None, deliveries__attempts__gt=0))
        channels = space.channels.annotate(owed=owed, last_sent=Max("deliveries__sent_at")).order_by("id")
        rows = [(row, delivery.label(row)) for row in channels]
        return render(request, "settings/alerts.html", {"thresholds": thresholds, "channel": channel, "channels": rows})
    return done(request, "Channel added." if adding else "Thresholds saved.", "alert-settings")


def change_channel(request: PageRequest, channel_id: int) -> HttpResponse:
    channel = get_object_or_404(request.space.channels, pk=channel_id)
    if "remove" in request.POST:
        channel.delete()
        messages.success(request, "Channel removed.")
    elif "digest" in request.POST:
        channel.alerts_only = request.POST["digest"] != "on"
        channel.digested_until, channel.digest_due_at = clock.now(), next_midnight()
        channel.save()
        messages.success(request, f"The daily digest is {'off' if channel.alerts_only else 'on'} for this channel.")
    elif delivery.send(channel, f"memconsole: a test from {request.space}", "Alerts will arrive here."):
        messages.success(request, "The test message was sent.")
    else:
        messages.error(request, "The test message did not get through. Check the address and its credentials.")
    return redirect("alert-settings", request.space.name)
