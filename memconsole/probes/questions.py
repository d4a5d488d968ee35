"""Real questions: which memories lack one, and whether one that was written is worth a person's time."""

import re
from difflib import SequenceMatcher

from django.db.models import Exists, OuterRef, Q, QuerySet

from memconsole.core.thresholds import COPIED_SHARE, COPIED_WORDS
from memconsole.core.vocabulary import Actor, State, Tier
from memconsole.probes.editing import Content
from memconsole.probes.models import CHECKS, AskedLlm, Probe
from memconsole.probes.running import Runner
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.models import Memory, Space
from memconsole.text import lexicon
from memconsole.text.keywords import keywords
from memconsole.text.screening import secrets
from memconsole.text.split import Claim, facts

LONGEST_WORDS = 30  # more cannot be judged at a glance
_ABOUT_THE_TEXT = re.compile(r"\b(?:this|the|that) (?:memory|note|text|sentence|statement)\b", re.I)


def lacking(space: Space) -> QuerySet[Memory]:
    """The durable memories that have only automatic checks, the most important first."""
    asked = Probe.objects.filter(~CHECKS, memory=OuterRef("pk"), active=True)
    return (
        durable(space)
        .filter(~Exists(asked))
        .alias(is_plain=Q(protection=""))
        .order_by("is_plain", "-priority", "-recalls", "-id")
        .select_related("scope")
    )


def untried(space: Space) -> QuerySet[Memory]:
    """The memories that lack a question, and for which no LLM has tried to write one."""
    return lacking(space).filter(~Exists(AskedLlm.objects.filter(memory=OuterRef("pk"))))


def progress(space: Space) -> dict[str, int]:
    total = durable(space).count()
    return {"durable": total, "asked": total - lacking(space).count(), "untried": untried(space).count()}


def fault(question: str, claim: Claim) -> str:
    """Why it would not test recall, or "" if it would."""
    asked, told = (re.findall(r"[\w./`-]*\w", text.lower()) for text in (question, claim.text))
    if not asked or len(asked) > LONGEST_WORDS or secrets.find(question) or _ABOUT_THE_TEXT.search(question):
        return "it is no question that an agent would ask"
    if SequenceMatcher(None, asked, told, autojunk=False).find_longest_match().size > COPIED_WORDS:
        return "it copies the memory's wording"
    known = keywords(claim.text)
    is_yes_or_no = asked[0] in lexicon.AUXILIARIES
    # A fragment such as "Concurrent uploads" has its answer in its heading, "Planned".
    leaves_nothing = known | keywords("" if claim.stands_alone else claim.topic) <= keywords(question)
    if leaves_nothing or (is_yes_or_no and len(known & keywords(question)) > COPIED_SHARE * len(known)):
        return "it gives its answer away"
    return ""


def most_like(text: str, memory: Memory, models: Models) -> list[Claim]:
    """The memory's sentences, with the one that is nearest to the text in meaning and in words first."""
    claims = facts(memory.text)
    prose = [claim for claim in claims if not claim.is_code and not claim.text.endswith(":")] or list(claims)
    (asked, *vectors), terms = models.embed([text, *(claim.text for claim in prose)]), keywords(text)
    shared = (len(terms & keywords(claim.text)) / max(len(terms), 1) for claim in prose)
    likeness = {claim: float(asked @ one) + share for claim, one, share in zip(prose, vectors, shared, strict=True)}
    return sorted(likeness, key=likeness.__getitem__, reverse=True)


def protecting(memory: Memory, content: Content, author: Actor, models: Models) -> Probe | None:
    """The probe, not saved yet, if it passes and would not without the memory."""
    probe = content.fill(Probe(space=models.space, scope=memory.scope, memory=memory), author)
    runner, source = Runner(models), Stored(models.space)
    if runner.missing_their_memory([probe], source):
        return None
    results = runner.run([probe], source)
    return probe if results[probe.id].passed and not runner.weak([probe], results, source) else None


def durable(space: Space) -> QuerySet[Memory]:
    return space.memories.filter(state=State.CURRENT, tier=Tier.DURABLE)
