"""Probes that an LLM answers, outside runs. For a watched folder it is given what the folder's host would load."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from celery import shared_task
from django.core.cache import cache

from consolidation.tasks import alone
from memconsole.core.errors import UserError
from memconsole.core.text import CHARS_PER_TOKEN
from memconsole.core.vocabulary import Mode
from memconsole.files import hosts
from memconsole.files.checking import faults
from memconsole.files.formats.folders import MARKDOWN
from memconsole.health import sources
from memconsole.linking.folder import Folder
from memconsole.ml import turns
from memconsole.probes import answering, from_llm
from memconsole.probes.answering import Broken, Given
from memconsole.probes.models import Probe
from memconsole.probes.running import Runner
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Space
from memconsole.text.keywords import keywords

# The largest file that a host loads unasked fits, and two tries of it leave half of the default budget.
GIVEN_CHARS = 10_000 * CHARS_PER_TOKEN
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
    texts = _loaded(Folder(space), {}) if sources.of(space) else {}
    from_recall = partial(answering.recalled, Runner(models), Stored(space))
    answering.bring_up_to_date(llm, partial(_given, texts) if texts else from_recall)


def broken_by(folder: Folder, contents: Mapping[str, bytes]) -> list[Broken]:
    """The approved probes that would no longer be answered if these files were written."""
    llm, probes = Llm.of(folder.space), folder.space.probes.filter(active=True).exclude(approved_by="")
    gating = [probe for probe in probes if probe.gates_by_its_answer]
    if not llm or not gating:
        return []
    return answering.broken(llm, *(_given(_loaded(folder, changed), gating) for changed in ({}, contents)))


def _loaded(folder: Folder, contents: Mapping[str, bytes]) -> dict[Path, str]:
    """Each file up to its load limit. Beside Claude Code's index, only those that a loaded text leads to."""
    texts, files = {}, faults.placed(folder.path, folder.side.with_contents(contents))
    for path in (path for path in files if path.suffix.lower() in MARKDOWN):
        text, limit = files[path].decode(errors="replace"), hosts.load_limit(path)
        texts[path] = "".join(text.splitlines(keepends=True)[: limit.lines_loaded(text) if limit else None])
    indexed = {path.parent for path in texts if (limit := hosts.load_limit(path)) and limit.host == "Claude Code"}
    loaded = {path: text for path, text in texts.items() if path.name == hosts.INDEX or path.parent not in indexed}
    while named := [p for p in texts.keys() - loaded.keys() if any(p.stem in text for text in loaded.values())]:
        loaded |= {path: texts[path] for path in named}
    return loaded


def _given(texts: dict[Path, str], probes: Sequence[Probe]) -> Given:
    """All the files, if they fit. Else those that the host always loads, and then those most like the question."""
    terms, given = {path: keywords(text) for path, text in texts.items()}, {}
    for probe in probes:
        asked, room, opened = keywords(probe.question), GIVEN_CHARS, []
        for path in sorted(texts, key=lambda path: (not hosts.load_limit(path), -len(asked & terms[path]), path)):
            opened += [f"{path.name}:\n{texts[path][:room]}"] if room > 0 else []
            room -= len(texts[path])
        given[probe] = tuple(sorted(opened))
    return given
