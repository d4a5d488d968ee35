"""A space's probes to and from the YAML that `memconsole check` runs."""

from pathlib import PurePosixPath

from django.db import transaction
from django.db.models import QuerySet

from memconsole.core.errors import InvalidInput
from memconsole.core.text import plural
from memconsole.core.vocabulary import Actor
from memconsole.files.formats import probes
from memconsole.files.formats.probes import ProbeFile, ProbeSpec
from memconsole.probes.editing import Content
from memconsole.probes.models import Probe, ProbeKind
from memconsole.store import clock, spaces
from memconsole.store.models import Space


def is_probes_file(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in (".yaml", ".yml")


def written(space: Space) -> str:
    return probes.write(ProbeFile(specs(space.probes.filter(active=True)), space.probe_k, space.probe_budget))


def specs(chosen: QuerySet[Probe]) -> tuple[ProbeSpec, ...]:
    return tuple(
        ProbeSpec(
            tuple(probe.questions),
            tuple(probe.expected),
            probe.answer,
            probe.fails_if,
            probe.kind,
            probe.scope.key,
            probe.as_of,
        )
        for probe in chosen.select_related("scope").order_by("id").iterator()
    )


def add(space_name: str, name: str, content: bytes, actor: Actor, *, dry_run: bool = False) -> str:
    """Adds all of the file's new probes or none, as approved by the actor. Says how many."""
    offered = probes.read(name, content).probes
    with transaction.atomic(), spaces.locked(spaces.find_or_create(space_name)) as space:
        known = set(specs(space.probes.filter(active=True)))
        new = [spec for spec in dict.fromkeys(offered) if spec not in known]
        scopes = {key: spaces.scope_of(space, key) for key in {spec.scope for spec in new}}
        approval = {"approved_by": str(actor), "approved_at": clock.now()}
        blank = (Probe(space=space, scope=scopes[spec.scope], as_of=spec.as_of, **approval) for spec in new)
        filled = (_content(name, spec).fill(probe, actor) for spec, probe in zip(new, blank, strict=True))
        Probe.objects.bulk_create(filled, batch_size=500)
        spaces.void_audits(space)
        transaction.set_rollback(dry_run)
    return f"{plural(len(offered), 'probe')}: {len(new):,} new, {len(offered) - len(new):,} already there."


def _content(name: str, spec: ProbeSpec) -> Content:
    try:
        return Content(list(spec.questions), list(spec.claims), spec.answer, spec.fails_if, ProbeKind(spec.kind))
    except InvalidInput as error:
        raise InvalidInput(f"{name}:{spec.line}: {error} No probe was imported.") from None
