"""The first report on an import."""

import re
from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from consolidation import submit
from consolidation.models import Proposal, Run
from memconsole.core.text import plural
from memconsole.core.vocabulary import Actor, Reason, State, Tier
from memconsole.files.formats.folders import SUFFIXES
from memconsole.loading.imports.models import Import
from memconsole.store.models import Evidence, Memory
from memconsole.text.chatter import is_chatter

# A source's ref is its file, then "#" and the row's id. Either can hold a "#" itself, so the file's suffix tells.
_FILE = re.compile(rf".*?(?:{'|'.join(map(re.escape, SUFFIXES))})(?=#|$)", re.I)


@dataclass(frozen=True)
class ImportReport:
    duplicates: int
    conflicts: int
    secrets: int
    noise: list[Memory]

    def __str__(self) -> str:
        return (
            f"{plural(self.duplicates, 'duplicate')}, {plural(self.conflicts, 'conflict')}, "
            f"{plural(self.secrets, 'note')} in quarantine and {len(self.noise):,} of mere chatter"
        )


def start_report(record: Import) -> Run:
    record.run = submit.consolidation(record.space, Actor.parse(record.actor), dry_run=True)
    record.save(update_fields=["run"])
    return record.run


def report(record: Import) -> ImportReport:
    """Duplicates and conflicts are those of its dry run, which covers all that is new since the last real one."""
    proposed = [op["op"] for p in Proposal.objects.filter(run=record.run_id).only("operations") for op in p.operations]
    memories = brought(record)
    return ImportReport(
        duplicates=proposed.count(Reason.REWRITE),
        conflicts=proposed.count(Reason.UPDATE) + (record.run.disputes if record.run else 0),
        secrets=memories.filter(state=State.QUARANTINED).count(),
        noise=[m for m in memories.filter(state=State.CURRENT, tier=Tier.WORKING) if is_chatter(m.text)],
    )


def files(record: Import) -> list[tuple[str, int]]:
    """Each file that brought something, and how many notes.

    The names are read from the sources, where erasure reaches them, and are kept nowhere else.
    """
    refs = _evidence(record).values_list("source__ref").annotate(notes=Count("id"))
    found = Counter[str]()
    for ref, notes in refs.iterator():
        found[_file_of(ref)] += notes
    return sorted(found.items())


def first_file(record: Import) -> str:
    return _file_of(_evidence(record).order_by("id").values_list("source__ref", flat=True).first() or "")


def _file_of(ref: str) -> str:
    found = _FILE.match(ref)
    return found[0] if found else ref.partition("#")[0]


def _evidence(record: Import) -> QuerySet[Evidence]:
    """Returns the links to the files' own sources. Only those have a line, and the others are what the rows cite."""
    landed = record.space.changesets.filter(revision__in=record.revisions)
    return Evidence.objects.filter(changeset__in=landed, source__line__isnull=False)


def brought(record: Import) -> QuerySet[Memory]:
    return record.space.memories.filter(revision__in=record.revisions).order_by("id")
