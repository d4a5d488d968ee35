"""Connecting an agent: a snippet for each way in, and the space's keys."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any
from uuid import uuid4

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.cache import cache
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string

from memconsole.access import keys
from memconsole.access.models import Key, KeyRole, MemberRole
from memconsole.access.pages import PageRequest, done
from memconsole.core import limits
from memconsole.core.errors import Forbidden
from memconsole.core.text import digest
from memconsole.store.models import Space

PLACEHOLDER = "YOUR_KEY"
MEM0_CLIENTS = ("mem0", "npm")
PROGRAMS = ("rest", "langgraph", *MEM0_CLIENTS)
FORM_SECONDS = 7 * 24 * 3600  # how long a form that has made its key is known


class KeyForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=limits.NAME_CHARS, required=False)
    role = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=KeyRole.AGENT,
        choices=[
            (KeyRole.READ, "Read. It recalls."),
            (KeyRole.AGENT, "Agent. It also writes and proposes."),
            (KeyRole.ADMIN, "Admin. It also unpins, reverts, erases and sets policy."),
        ],
    )
    also = forms.ModelMultipleChoiceField(
        Space.objects.none(), required=False, widget=forms.CheckboxSelectMultiple, label="It also opens"
    )


def connect(request: PageRequest) -> HttpResponse:
    """A new key is shown in the answer to the form itself, since a redirect would have to store it somewhere."""
    others = Space.objects.exclude(pk=request.space.pk).order_by("name")
    if not request.user.is_superuser:
        others = others.filter(memberships__user=request.user, memberships__role=MemberRole.ADMIN)
    form, secret, snippets = KeyForm(request.POST or None), "", _snippets(request, PLACEHOLDER)
    form.fields["also"].queryset = others  # type: ignore[attr-defined]
    once = request.POST.get("once")
    if form.is_valid() and once and not cache.add(f"key-form:{digest(once)}", True, FORM_SECONDS):  # a reload
        messages.info(request, "That key has been made already, and is shown only once. Revoke it if you missed it.")
        return redirect("connect", request.space.name)
    if form.is_valid():
        given = form.cleaned_data
        secret = keys.create(
            KeyRole(given["role"]), request.space, *given["also"], name=given["name"], made_by=request.user
        )
        # Mem0's client names no space, so a key for several would not work there.
        without_key = {name: snippets[name] for name in MEM0_CLIENTS if given["also"]}
        snippets = _snippets(request, secret) | without_key
    shown = {"form": form, "secret": secret, "snippets": snippets, "others": others.count(), "once": uuid4()}
    return render(request, "connect/page.html", shown | {"keys": _keys(request.space).order_by("-id")})


def revoke(request: PageRequest, key_id: int) -> HttpResponse:
    key = get_object_or_404(_keys(request.space), pk=key_id)
    if not key.every_space:
        keys.withdraw(key, request.space)
    elif request.user.is_superuser:
        keys.revoke(key.label)
    else:
        raise Forbidden("This key opens every space, so only the console's owner can revoke it.")
    return done(request, f"{key.label} no longer opens {'any space' if key.every_space else request.space}.", "connect")


def _keys(space: Space) -> QuerySet[Key]:
    return Key.objects.filter(Q(pk__in=space.keys.all()) | Q(every_space=True), revoked_at=None)


def _snippets(request: PageRequest, key: str) -> dict[str, Any]:
    url, space = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"), request.space
    values = {"url": url, "space": space, "key": key}
    programs = {name: render_to_string(f"connect/{name}.txt", values).strip() for name in PROGRAMS}
    return programs | {"hosts": _hosts(url, space.name, key)}


def _hosts(url: str, space: str, key: str) -> list[tuple[str, str, str, str]]:
    """An id, and each MCP host's name, file and entry there. They agree on the protocol, and not on that entry."""
    address, headers = f"{url}/mcp/{space}", {"Authorization": f"Bearer {key}"}
    remote, environment = {"url": address, "headers": headers}, {"MEMCONSOLE_URL": url, "MEMCONSOLE_KEY": key}
    # An MCP host does not start its servers in our virtual environment. From elsewhere, our path means nothing.
    command = None if settings.PUBLIC_URL else shutil.which("memconsole", path=Path(sys.executable).parent)
    local = {"command": command or "memconsole", "args": ["mcp", "--space", space], "env": environment}
    # A JSON string is also a TOML string.
    codex = f"[mcp_servers.memconsole]\nurl = {json.dumps(address)}\n"
    codex += f'http_headers = {{ Authorization = "Bearer {key}" }}'
    return [
        ("mcp-http", "Claude Code", ".mcp.json", _json({"type": "http", **remote})),
        ("mcp-cursor", "Cursor", "~/.cursor/mcp.json", _json(remote)),
        ("mcp-vscode", "VS Code", ".vscode/mcp.json", _json({"type": "http", **remote}, under="servers")),
        ("mcp-codex", "Codex", "~/.codex/config.toml", codex),
        ("mcp-gemini", "Gemini CLI", "~/.gemini/settings.json", _json({"httpUrl": address, "headers": headers})),
        ("mcp-stdio", "Claude Desktop, or any host over stdio", "claude_desktop_config.json", _json(local)),
    ]


def _json(entry: dict[str, Any], under: str = "mcpServers") -> str:
    return json.dumps({under: {"memconsole": entry}}, indent=2)
