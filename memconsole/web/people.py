"""Roles in a space, and one's own password."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import password_validation, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from memconsole.access import keys, people
from memconsole.access.models import LoginLink, MemberRole
from memconsole.access.pages import PageRequest, done
from memconsole.core.errors import InvalidInput
from memconsole.core.text import plural
from memconsole.store.models.choices import choices


class PersonForm(forms.Form):
    username = forms.CharField(label="Name", max_length=150, validators=[UnicodeUsernameValidator()])
    password = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        label="First password",
        help_text="Only for someone who has no account yet. They can change it once signed in.",
    )
    role = forms.ChoiceField(choices=choices(MemberRole), initial=MemberRole.REVIEWER)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors:
            exists = people.named(given["username"])
            if exists and given["password"]:
                self.add_error("password", f"{exists.username} has an account, and only they can change its password.")
            elif not exists and given["username"].casefold() == people.OWNER:
                self.add_error("username", "That name is kept for the console's owner.")
            elif not exists:
                password_validation.validate_password(given["password"])
        return given


def listing(request: PageRequest) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if form.is_valid() and request.space.memberships.filter(user=people.named(form.cleaned_data["username"])).exists():
        form.add_error("username", "They have a role here already. Change it in the list.")
    if form.is_valid():
        given = form.cleaned_data
        user = people.named(given["username"])
        user = user or User.objects.create_user(given["username"], password=given["password"])
        return _set_role(request, user, given["role"])
    members = request.space.memberships.filter(user__is_superuser=False).select_related("user")
    members = members.order_by("user__username")
    return render(request, "settings/people.html", {"form": form, "members": members, "roles": list(MemberRole)})


def change(request: PageRequest, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(request.space.memberships, pk=membership_id)
    return _set_role(request, membership.user, None if "remove" in request.POST else request.POST.get("role", ""))


def _set_role(request: PageRequest, user: User, role: str | None) -> HttpResponse:
    if user == request.user:
        raise InvalidInput("You cannot change your own role. Ask another admin.")
    if user.is_superuser and role is not None:
        raise InvalidInput(f"{user.username} owns the console, and is an admin of every space.")
    if role is None:
        request.space.memberships.filter(user=user).delete()
    elif role in list(MemberRole):
        request.space.memberships.update_or_create(user=user, defaults={"role": role})
    else:
        raise InvalidInput("The role must be viewer, reviewer or admin.")
    theirs = [] if role == MemberRole.ADMIN else list(request.space.keys.filter(made_by=user, revoked_at=None))
    for key in theirs:
        keys.withdraw(key, request.space)
    shut = f" The {plural(len(theirs), 'key')} that they made can no longer open it." if theirs else ""
    return done(request, f"{user.username} is now {role or 'without a role'} in {request.space}.{shut}", "people")


def password(request: PageRequest) -> HttpResponse:
    """Whoever came in by a sign-in link need not know the old one, which is how a forgotten password is reset."""
    asks_for_old = request.user.has_usable_password() and not request.session.get(people.BY_LINK)
    form_class = PasswordChangeForm if asks_for_old else SetPasswordForm
    form = form_class(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        LoginLink.objects.filter(user=request.user).delete()
        request.session.pop(people.BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("spaces")
    for field in form.fields.values():
        field.help_text = ""
    return render(request, "password.html", {"form": form})
