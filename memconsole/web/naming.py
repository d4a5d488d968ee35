"""Renaming a space, and deleting it."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from memconsole.access.models import MemberRole
from memconsole.access.pages import PageRequest, refusals_on, space_page
from memconsole.core.vocabulary import State
from memconsole.erasure import deleting
from memconsole.store import spaces


class NameForm(forms.Form):
    name = forms.CharField(help_text="Letters, digits, dots, dashes and underscores.")


class ConfirmationForm(forms.Form):
    confirm = forms.CharField(
        label="Type the space's name to delete it", widget=forms.TextInput(attrs={"autocomplete": "off"})
    )


@space_page(read=MemberRole.ADMIN, write=MemberRole.ADMIN)
def rename(request: PageRequest) -> HttpResponse:
    form = NameForm(request.POST or None, initial={"name": request.space.name})
    if form.is_valid():
        with refusals_on(form, "name"):
            renamed = spaces.rename(request.space, form.cleaned_data["name"])
            messages.success(request, f"This space is now named {renamed}.")
            return redirect("space-settings", renamed.name)
    return render(request, "settings/space.html", {"form": form})


@space_page(read=MemberRole.ADMIN, write=MemberRole.ADMIN)
def delete(request: PageRequest) -> HttpResponse:
    space, form = request.space, ConfirmationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form, "confirm"):
            deleting.delete_space(space, form.cleaned_data["confirm"])
            messages.success(request, f"{space} has been deleted, with all that it held.")
            return redirect("spaces")
    context = {
        "form": form,
        "earlier": space.memories.filter(state__in=set(State) - {State.CURRENT}).count(),
        "probes": space.probes.filter(active=True).count(),
        "keys": deleting.own_keys(space).filter(revoked_at=None).count(),
    }
    return render(request, "settings/delete.html", context)
