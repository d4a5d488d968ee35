"""Having a space's probes answered by its LLM, and keeping the answers."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from django.db.models import Q

from memconsole.core.text import digest
from memconsole.engine.ask import answers
from memconsole.engine.ask.answers import Answered, Broken, Given
from memconsole.engine.ask.asker import Source
from memconsole.probes import suite
from memconsole.probes.models import CHECK_WRITER, Probe
from memconsole.probes.running import Runner
from memconsole.store import spaces
from memconsole.store.llm import Llm

# Questions that are given the same texts share a call. Results are kept after this many.
AT_ONCE = 15


def recalled(runner: Runner, source: Source, probes: Sequence[Probe]) -> Given[Probe]:
    found = runner.recalled([(probe, probe.question) for probe in probes], source)
    return {probe: tuple(one.text for one in documents) for probe, documents in zip(probes, found, strict=True)}


def broken(llm: Llm, before: Given[Probe], after: Given[Probe]) -> list[Broken[Probe]]:
    """Where the earlier answer could not be had again, the stored one stands for it."""
    found = answers.broken(llm, before, after)
    return [replace(one, before=one.before or one.probe.llm_result["answer"]) for one in found]


def bring_up_to_date(llm: Llm, give: Callable[[Sequence[Probe]], Given[Probe]]) -> None:
    """Answers each real question once, and an approved one again whenever what it is given has changed."""
    space = spaces.as_it_is_now(llm.space)
    asked = space.probes.filter(~Q(approved_by="") | Q(llm_result={}), active=True, as_of=None).exclude(claims=[])
    probes = list(asked.exclude(author=str(CHECK_WRITER)).select_related("scope").order_by("-approved_by", "id"))
    for start in range(0, len(probes), AT_ONCE):
        given = give(probes[start : start + AT_ONCE])
        seen = {probe: digest(llm.name, *sorted(texts)) for probe, texts in given.items()}
        found = answers.settled(llm, {p: texts for p, texts in given.items() if seen[p] != p.llm_result.get("context")})
        unaided = answers.answered(llm, {probe: () for probe in found if "unaided" not in probe.llm_result})
        with spaces.locked(space):
            if spaces.erased_since(space, space.revision):
                return
            kept = [p for p in found if _keep(p, found[p], unaided.get(p), judge=llm.name, context=seen[p])]
        if kept:
            suite.run_some(space, kept)
        if llm.has_stopped:
            return


def _keep(probe: Probe, now: Answered, unaided: Answered | None, **details: str) -> bool:
    """Beside the answer stays the last right one before it. Nothing is kept for a probe that was edited meanwhile."""
    was = probe.llm_result
    if not unaided and "unaided" not in was:
        return False
    before = was["answer"] if was.get("passed") else was.get("before", "")
    probe.llm_result = (
        was | asdict(now) | details | {"before": before} | ({"unaided": asdict(unaided)} if unaided else {})
    )
    probe.weak |= probe.is_guessed
    stored = Probe.objects.filter(pk=probe.pk, number=probe.number)
    return bool(stored.update(llm_result=probe.llm_result, weak=probe.weak))
