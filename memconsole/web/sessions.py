"""The pages that need no sign-in."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from memconsole.access import people, rates
from memconsole.core import limits
from memconsole.core.errors import Forbidden
from memconsole.store import outages


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    fault = outages.FULL_DISK if outages.disk_is_full() else ""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        fault = fault or "The database cannot be reached."
    return HttpResponse(f"{fault or 'ok'}\n", content_type="text/plain", status=503 if fault else 200)


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        rates.count(f"sign-in:{typed.casefold()}", limits.SIGN_INS_PER_MINUTE)
        user = people.named(typed)
        return user.username if user else typed


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, token: str) -> HttpResponse:
    if user := people.redeem_login_token(token):
        login(request, user)
        request.session[people.BY_LINK] = True
    elif not request.user.is_authenticated:
        raise Forbidden("This link has been used or has expired. `memconsole login-link` prints a new one.")
    return redirect("spaces")
