"""What people do to probes: write, approve, edit and retire them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from memconsole.core import limits
from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.core.notes import check_count
from memconsole.core.text import check_storable, clean
from memconsole.core.vocabulary import Actor
from memconsole.probes.cloze import gives_away
from memconsole.probes.models import Probe, ProbeKind, ProbeRevision, Status
from memconsole.store import clock, spaces
from memconsole.text.split import Claim

CONTENT_FIELDS = ("kind", "questions", "claims", "answer", "fails_if", "author", "number")
_DECIDED = ("active", "approved_by", "approved_at")


@dataclass
class Content:
    """A probe as someone writes it."""

    questions: list[str]
    claims: list[Claim] = field(default_factory=list)
    answer: str = ""
    fails_if: str = ""
    kind: ProbeKind = ProbeKind.FACT

    def __post_init__(self) -> None:
        self.questions = list(dict.fromkeys(clean(text, "A question", limits.QUERY_CHARS) for text in self.questions))
        check_count(self.questions, "The list of wordings", limits.PARTS_PER_PROBE)
        check_count(self.claims, "The list of claims", limits.PARTS_PER_PROBE)
        for claim in self.claims:
            clean(claim.text, "A claim", limits.TEXT_CHARS)
        self.answer = check_storable(self.answer.strip(), "The expected answer", limits.QUERY_CHARS)
        self.fails_if = check_storable(self.fails_if.strip(), "Fails if", limits.QUERY_CHARS)
        if not self.questions:
            raise InvalidInput("A probe needs a question.")
        if self.kind == ProbeKind.ABSTENTION and self.claims:
            raise InvalidInput("An abstention probe expects recall to return nothing, so it takes no claim.")
        if self.kind != ProbeKind.ABSTENTION and not (self.claims or self.fails_if):
            raise InvalidInput("A probe needs a claim that must be recoverable, or one that must not be returned.")
        if self.answer and any(gives_away(question, self.answer) for question in self.questions):
            raise InvalidInput("The question gives away its answer. Reword it, so that the answer has to be recalled.")

    def fill(self, probe: Probe, author: Actor) -> Probe:
        probe.kind, probe.questions, probe.claims = self.kind, self.questions, list(map(asdict, self.claims))
        probe.answer, probe.fails_if, probe.author = self.answer, self.fails_if, str(author)
        probe.status, probe.result, probe.llm_result, probe.weak = Status.UNTESTED, {}, {}, False
        return probe


@contextmanager
def _deciding(probe: Probe, shown: int, person: Actor) -> Iterator[None]:
    """A decision binds to the revision that was shown, and takes effect in any audit that is under way."""
    if not person.is_person:
        raise Forbidden("Only a person can decide on a probe.")
    with spaces.locked(probe.space):
        probe.refresh_from_db()
        if probe.number != shown:
            raise Conflict(f"{Actor.parse(probe.author).name} edited this probe after you opened it.")
        if not probe.active:
            raise Conflict("This probe has been retired since you opened it.")
        yield
        probe.save()
        spaces.void_audits(probe.space)


def approve(probe: Probe, *, shown: int, person: Actor) -> None:
    with _deciding(probe, shown, person):
        probe.approved_by, probe.approved_at = str(person), clock.now()


def revise(probe: Probe, content: Content, *, shown: int, person: Actor) -> None:
    """A person's edit is also their approval."""
    with _deciding(probe, shown, person):
        ProbeRevision.objects.create(probe=probe, **{name: getattr(probe, name) for name in CONTENT_FIELDS})
        content.fill(probe, person)
        probe.number += 1
        probe.approved_by, probe.approved_at = str(person), clock.now()


def create(probe: Probe, content: Content, author: Actor) -> None:
    """A person's probe is approved by being written. An agent's gates at once, and waits in the queue of new ones."""
    with spaces.locked(probe.space):
        content.fill(probe, author)
        if author.is_person:
            probe.approved_by, probe.approved_at = str(author), clock.now()
        probe.save(force_insert=True)
        spaces.void_audits(probe.space)


def standing(probe: Probe) -> dict[str, Any]:
    """All that a decision can change, without any text."""
    values = {name: getattr(probe, name) for name in ("number", *_DECIDED)}
    return values | {"approved_at": probe.approved_at and probe.approved_at.isoformat()}


def put_back(probe: Probe, earlier: dict[str, Any]) -> None:
    """Returns the probe to an earlier standing. Earlier content comes back as a new revision."""
    if earlier["number"] != probe.number:
        old = probe.revisions.get(number=earlier["number"])
        ProbeRevision.objects.create(probe=probe, **{name: getattr(probe, name) for name in CONTENT_FIELDS})
        for name in CONTENT_FIELDS:
            setattr(probe, name, probe.number + 1 if name == "number" else getattr(old, name))
        probe.status, probe.result, probe.llm_result, probe.weak = Status.UNTESTED, {}, {}, False
    for name in _DECIDED:
        setattr(probe, name, earlier[name])
    probe.save()
    spaces.void_audits(probe.space)


def retire(probe: Probe, *, shown: int, person: Actor) -> None:
    with _deciding(probe, shown, person):
        probe.active = False
