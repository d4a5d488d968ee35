"""Probes that an LLM answers, outside runs. For a watched folder it is given what the folder's host would load."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from celery import shared_task
from django.core.cache import cache

from consolidation.tasks import alone
from memconsole.core.errors import UserError
from memconsole.core.vocabulary import Mode
from memconsole.engine.ask.answers import Broken
from memconsole.files.checking import context
from memconsole.health import sources
from memconsole.linking.folder import Folder
from memconsole.ml import turns
from memconsole.probes import answering, from_llm
from memconsole.probes.models import Probe
from memconsole.probes.running import Runner
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Space

# Each turn may use a whole token budget, so after one that used any the space rests this long.
REST_SECONDS = 3_600


@shared_task(name="linking.answer_probes")
def answer_probes() -> None:
    for space in Space.objects.filter(use_llm=True, automatic_runs=True).order_by("?"):
        with alone(f"answering:{space.pk}") as is_ours, turns.background():
            is_paused = (watch := sources.of(space)) and watch.is_paused
            if is_ours and not is_paused and (llm := Llm.of(space)):
                with suppress(UserError):  # unreadable files and a missing model have alerts of their own
                    take_a_turn(llm)
                if llm.calls:
                    cache.set(f"answering:{space.pk}", True, REST_SECONDS)


def take_a_turn(llm: Llm) -> None:
    """A mirror has no runs, so its probes are also written here, as often as a run would."""
    space, models = llm.space, Models(llm.space)
    is_filled = space.mode == Mode.MIRROR and space.size
    if is_filled and cache.add(f"writing:{space.pk}", True, 3_600 * space.run_every_hours):
        with llm.within(from_llm.SHARE):
            from_llm.write(llm, models)
    folder = Folder(space) if sources.of(space) else None
    texts = context.loaded(folder.path, folder.side) if folder else {}
    from_recall = partial(answering.recalled, Runner(models), Stored(space))
    answering.bring_up_to_date(llm, partial(context.given, texts) if texts else from_recall)


def broken_by(folder: Folder, contents: Mapping[str, bytes]) -> list[Broken[Probe]]:
    """The approved probes that would no longer be answered if these files were written."""
    llm, probes = Llm.of(folder.space), folder.space.probes.filter(active=True).exclude(approved_by="")
    gating = [probe for probe in probes if probe.gates_by_its_answer]
    if not llm or not gating:
        return []
    return answering.broken(llm, *context.before_and_after(folder.path, folder.side, contents, gating))
