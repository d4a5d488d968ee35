"""The lifecycle policy. It is saved only after its effect has been shown."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from consolidation import preview
from memconsole.access.pages import PageRequest, done
from memconsole.core.decay import Curve
from memconsole.core.text import digest
from memconsole.core.vocabulary import MemoryType
from memconsole.store import spaces, strength
from memconsole.store.models import Space
from memconsole.store.models.choices import choices
from memconsole.store.models.spaces import MAX_DAYS

STAGES = ("summary_days", "gist_days", "tombstone_days")
SHOWN = 10


class LifecycleForm(forms.ModelForm):
    class Meta:
        model = Space
        labels = {
            "fade_threshold": "A memory fades below this strength",
            "working_hours": "Working memories expire after (hours)",
            "summary_days": "Unused episodes shrink to a summary after (days)",
            "gist_days": "To one sentence after (days)",
            "tombstone_days": "And are retired after (days)",
            "source_grace_days": "Grace period for raw sources (days)",
            "size_budget": "Size budget (memories)",
        }
        fields = list(labels)
        help_texts = {
            "tombstone_days": "Leave a stage empty to skip it.",
            "source_grace_days": "Nothing is shortened or archived while it has a source newer than this.",
            "size_budget": "Past it, the least used are archived. Leave it empty for no budget.",
        }

    def __init__(self, data: Any, space: Space) -> None:
        super().__init__(data, instance=Space.objects.get(pk=space.pk))
        for kind, decay in strength.decays(space).items():
            curve = forms.ChoiceField(choices=choices(Curve), initial=decay.curve, label=f"Curve of {kind}s")
            days = forms.IntegerField(
                min_value=1, max_value=MAX_DAYS, initial=decay.days, label=f"Half-life of {kind}s"
            )
            self.fields |= {f"{kind}_curve": curve, f"{kind}_days": days}

    def decays(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [(kind, self[f"{kind}_curve"], self[f"{kind}_days"]) for kind in MemoryType]

    def others(self) -> list[forms.BoundField]:
        return [self[name] for name in self.Meta.fields]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        stages = [given[name] for name in STAGES if given.get(name)]
        if stages != sorted(stages):
            raise forms.ValidationError("An episode becomes a summary first, then one sentence, and is retired last.")
        if not self.errors:
            self.instance.decay = {k: {"curve": given[f"{k}_curve"], "days": given[f"{k}_days"]} for k in MemoryType}
        return given


def settings(request: PageRequest) -> HttpResponse:
    space = request.space
    form = LifecycleForm(request.POST or None, space)
    if not form.is_valid():
        return render(request, "settings/lifecycle.html", {"form": form})
    values = {name: getattr(form.instance, name) for name in ("decay", *form.Meta.fields)}
    seen = digest(repr(values))
    if request.POST.get("save") != seen:
        context = {"form": form, "preview": preview.of_policy(space, form.instance), "seen": seen, "shown": f":{SHOWN}"}
        return render(request, "settings/lifecycle.html", context)
    with spaces.locked(space):
        Space.objects.filter(pk=space.pk).update(**values)
        spaces.retest(space)
    return done(request, "Saved. Strength follows it at once, and the next run applies the rest.", "lifecycle")
