"""What an agent may do with probes: add one, and have them run. It is never shown those that pass, which judge it."""

import time
from dataclasses import asdict
from typing import Any

from django.db import connection

from consolidation import tasks
from memconsole.changing import changes
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.notes import Note, OwnProbe
from memconsole.core.vocabulary import Actor
from memconsole.probes import editing, questions, suite, writing
from memconsole.probes.editing import Content
from memconsole.probes.models import Probe, Status
from memconsole.schemas.inputs import ProbeIn, ScopeIn
from memconsole.store import clock, spaces
from memconsole.store.models import Memory, Space
from memconsole.text.screening import secrets
from memconsole.text.split import Claim

# Every probe is retrieved for every change, so an agent must not be able to add them without end.
UNREVIEWED_PER_MEMORY = 10
UNREVIEWED_WITHOUT_MEMORY = 1_000
FAILURES_SHOWN = 50
# Up to so many probes run in the request. A worker may be busy, and rests between two suites of one space.
SMALL_SUITE = 200
POLL_SECONDS = 0.2


def add(space: Space, given: ProbeIn, author: Actor) -> Probe:
    """Returns it with its first result. The same probe again is the same probe."""
    memory = changes.current(space, given.memory_id) if given.memory_id else None
    if memory and given.scope and given.scope.key() != memory.scope.key:
        raise InvalidInput("scope differs from the memory's. Leave it out.")
    content = _content(given, memory)
    with spaces.locked(space) as locked:
        scope = memory.scope if memory else spaces.scope_of(locked, (given.scope or ScopeIn()).key())
        # One without a claim guards against a memory, and does not protect it.
        probe = content.fill(Probe(space=locked, scope=scope, memory=memory if content.claims else None), author)
        beside = locked.probes.filter(active=True, memory=probe.memory)
        most = UNREVIEWED_PER_MEMORY if probe.memory else UNREVIEWED_WITHOUT_MEMORY
        same = {name: getattr(probe, name) for name in editing.CONTENT_FIELDS}
        if twin := beside.filter(scope=scope, **same).first():
            probe = twin
        elif beside.filter(approved_by="").count() >= most:
            raise Conflict(f"{most:,} such probes wait for review, which is the limit.")
        else:
            editing.create(probe, content, author)
    suite.run_some(space, [probe])
    return probe


def without_questions(space: Space, count: int) -> dict[str, Any]:
    lacking = questions.lacking(space)
    return {"memories": list(lacking.values("id", "text")[:count]), "total": lacking.count()}


def _content(given: ProbeIn, memory: Memory | None) -> Content:
    for name in ("question", "answer", "claims", "fails_if"):
        text = "\n".join(given.claims) if name == "claims" else getattr(given, name)
        if found := secrets.find(text):
            raise InvalidInput(f"{name} seems to hold a secret ({found[0].kind}). Take it out.")
    claims = [Claim(text.strip()) for text in given.claims]
    if memory and given.answer and not claims:
        own = writing.own_contents(Note(memory.text, probes=[OwnProbe(given.question, given.answer)]))
        claims = [claim for content in own for claim in content.claims]
    return Content([given.question], claims, given.answer, given.fails_if, given.kind)


def result(probe: Probe) -> dict[str, Any]:
    shown = {name: getattr(probe, name) for name in ("id", "memory_id", "question", "status", "weak")}
    return shown | {"why": probe.result.get("why", "")}


def run(space: Space) -> dict[str, Any]:
    """Brings the results up to the space as it is now. If that takes too long, the status says `running`."""
    deadline = time.monotonic() + changes.WAIT_SECONDS
    untested = space.probes.filter(active=True, status=Status.UNTESTED, created_at__lte=clock.now())
    behind = Space.objects.filter(pk=space.pk, tested_revision__lt=space.revision)

    def is_behind() -> bool:
        return behind.exists() or untested.exists()

    if is_behind() and (suite.tally(space).total <= SMALL_SUITE or not tasks.are_running()):
        suite.run_all(space)
    while is_behind() and time.monotonic() < deadline:  # a worker looks for such spaces every few seconds
        connection.close()
        time.sleep(POLL_SECONDS)
    failing = space.probes.filter(active=True, status=Status.FAILING).order_by("-status_since", "id")
    return {
        "status": "running" if is_behind() else "done",
        **asdict(suite.tally(space)),
        "failures": list(map(result, failing[:FAILURES_SHOWN])),
    }
