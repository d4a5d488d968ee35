"""Alerts, their thresholds, and where they are sent."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from consolidation import submit
from memconsole.access.models import MemberRole
from memconsole.access.pages import PageRequest, filters_of, page_of, refusals_on, space_page
from memconsole.core import limits
from memconsole.core.text import plural
from memconsole.core.vocabulary import Reason, State
from memconsole.health import alerts, delivery
from memconsole.health.models import Alert, AlertKind, next_midnight
from memconsole.store import clock
from memconsole.store.models import Space
from memconsole.store.models.choices import choices


class AlertFilters(forms.Form):
    show = forms.ChoiceField(required=False, choices=[("", "Open first"), ("open", "Open only")])
    kind = forms.ChoiceField(required=False, choices=[("", "Any kind"), *choices(AlertKind)])


class AlertSelection(forms.Form):
    ids = forms.ModelMultipleChoiceField(Alert.objects.all())


@space_page()
def listing(request: PageRequest) -> HttpResponse:
    space, form = request.space, AlertFilters(request.GET)
    if request.method == "POST":
        selection = AlertSelection(request.POST)
        chosen = selection.cleaned_data["ids"] if selection.is_valid() else Alert.objects.none()
        messages.success(
            request, f"Acknowledged {plural(alerts.acknowledge(chosen.filter(space=space), request.actor), 'alert')}."
        )
        return redirect("today" if "from_today" in request.POST else "alerts", space.name)
    alerts.catch_up(space)
    filters = filters_of(form)
    found = alerts.open_in(space) if "show" in filters else space.alerts.all()
    found = found.filter(kind=filters["kind"]) if "kind" in filters else found
    found = found.select_related("changeset__run").annotate(
        owed=Count("deliveries", filter=Q(deliveries__sent_at=None))
    )
    page = page_of(request, found.alias(seen=Q(acknowledged_at__isnull=False)).order_by("seen", "-at", "-id"))
    return render(request, "alerts/list.html", {"form": form, "page": page, "open": alerts.open_in(space).count()})


@space_page()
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
        fields = ["shrink_percent", "shrink_days", "turnover_percent", "flood_writes"]
        labels = {
            "shrink_percent": "Shrink: the share of memories or text lost (%)",
            "shrink_days": "Shrink: in one change, or within this many days",
            "turnover_percent": "Turnover: the share of text that one change replaces (%)",
            "flood_writes": "Flood: new memories written in an hour",
        }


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


@space_page(read=MemberRole.ADMIN, write=MemberRole.ADMIN)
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
    messages.success(request, "Channel added." if adding else "Thresholds saved.")
    return redirect("alert-settings", space.name)


@require_POST
@space_page(write=MemberRole.ADMIN)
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
