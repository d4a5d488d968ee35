"""An outside store's new state, as a plan. The gate reports on it and cannot refuse it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from uuid import UUID

from django.db.models import QuerySet

from consolidation import tracing
from consolidation.audit import Audit
from consolidation.models import Proposal, Run, Snapshot
from consolidation.plans import Plan, Shown, Step
from memconsole.core.notes import Note
from memconsole.core.text import HEADING_SEPARATOR, split_heading, text_digest
from memconsole.core.vocabulary import Reason, State
from memconsole.engine.ask.grading import Finding
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.comparing.compare import Verdict
from memconsole.engine.follow.following import Following
from memconsole.engine.follow.placed import placed, supporting
from memconsole.files.checking.entries import named_by
from memconsole.probes.models import Probe, Status
from memconsole.probes.moves import Move
from memconsole.store import quarantine, search
from memconsole.store.change import Change, Exit
from memconsole.store.models import Entry, Memory
from memconsole.store.writes import Write, heirs_of
from memconsole.text import filing
from memconsole.text.split import Claim, facts


def difference(audit: Audit, snapshot: Snapshot) -> Change:
    """What entered, left and came back, by text alone."""
    space = audit.space
    offered = {(note.scope, text_digest(note.text)): note for note in map(Note.from_json, snapshot.notes)}
    twins = defaultdict(list)
    for memory in space.memories.filter(digest__in={key[1] for key in offered}).select_related("scope", "index"):
        twins[memory.scope.key, memory.digest].append(memory)
    staying, returning, new = set[UUID](), list[UUID](), list[Note]()
    for identity, note in offered.items():
        twin = max(twins[identity], key=lambda memory: (memory.is_current, memory.id), default=None)
        if twin is None:
            new.append(replace(note, observed_at=note.observed_at or snapshot.taken_at))
        elif twin.is_current:
            staying.add(twin.id)
        elif hasattr(twin, "index"):
            returning.append(twin.id)
        elif twin.state != State.QUARANTINED:  # a person released it without its secret
            staying.update(heir.id for heir in heirs_of(twin)[0])
    texts = [note.text for note in new if not quarantine.kinds(note)]
    change = Write(space, new, audit.models.embeddings(texts), Reason.SNAPSHOT).change
    change.restorations = search.documents_by_id(returning)
    change.exits = [Exit(i, Reason.SNAPSHOT) for i in sorted(audit.searcher.documents.keys() - staying)]
    return change


def examine(audit: Audit, proposal: Proposal, change: Change) -> Plan:
    """Finds where the claims of each memory that left have gone. A probe whose claim went nowhere stays, and fails."""
    after = change.preview(audit.searcher)
    plan = Plan(proposal, replace(change, exits=[]))
    olds = audit.current(leaving.memory_id for leaving in change.exits)
    followed = _follow(audit, after, sorted(olds.values(), key=lambda old: old.id))
    for old in (olds[leaving.memory_id] for leaving in change.exits):
        findings = {claim: followed[old.id, claim] for claim in _asked(old.text)}
        stated = [findings[claim] for claim in _stated(old.text)]
        heirs = _heirs(stated, audit.searcher)
        plan.change.exits.append(Exit(old.id, Reason.SNAPSHOT, heirs))
        successors = [Shown(str(heir), after.documents[heir].text) for heir in heirs]
        before = [Shown(str(old.id), old.text)]
        plan.report.steps.append(Step(Reason.SNAPSHOT, before, successors, coverage=stated))
        for probe in audit.own_probes(old.id):
            kept = [findings[claim] for claim in probe.expected if claim in findings and findings[claim].kept]
            if probe.memory_id and kept:
                plan.moves.append(Move(probe, UUID(kept[0].memory_ids[0])))
            elif probe.memory_id and proposal.run.overruled:
                plan.moves.append(Move(probe, old.id, active=False))
    plan.report.steps.sort(key=lambda step: -sum(not finding.kept for finding in step.coverage))
    plan.report.regressions, plan.report.probes_checked = audit.regressions([plan]), True
    return plan


def _stated(whole: str) -> Sequence[Claim]:
    """Its claims, less the lines that date its entry or name its source. Under "Launch", a lone date is a fact."""
    lines = whole.split("\n")
    roles = list(map(filing.role, lines))
    is_named = any(map(named_by, split_heading(whole)[0].split(HEADING_SEPARATOR)))
    text = "\n".join(line for line, role in zip(lines, roles, strict=True) if not role)
    is_filed = is_named or {filing.DATE, filing.SOURCE} <= set(roles)
    return facts(text if is_filed and split_heading(text)[1].strip() else whole)


def _asked(text: str) -> list[Claim]:
    """Its probes expect the claims of its whole text."""
    return list(dict.fromkeys([*_stated(text), *facts(text)]))


def _heirs(findings: list[Finding], before: Searcher) -> list[UUID]:
    """A memory that was there all along is no heir to one of which it happens to say a part."""
    holders = dict.fromkeys(UUID(i) for f in findings if f.verdict != Verdict.LOST for i in f.memory_ids)
    is_whole = all(finding.kept for finding in findings)
    return [holder for holder in holders if is_whole or holder not in before.documents]


def failing_since(run: Run) -> QuerySet[Probe]:
    """The probes that the snapshot left without their memory, and that still fail."""
    left = Entry.objects.filter(changeset=run.changeset_id, previous_state=State.CURRENT).values("memory")
    return run.space.probes.filter(active=True, status=Status.FAILING, memory__in=left)


def _follow(audit: Audit, after: Searcher, olds: Iterable[Memory]) -> dict[tuple[Hashable, Claim], Finding]:
    """What became of each claim, by its memory."""
    entered = {i: document for i, document in after.documents.items() if i not in audit.searcher.documents}
    before = [one for old in olds for one in placed([(old.id, old.text)], old.scope.key, _asked)]
    now = [one for new in entered.values() for one in supporting([(new.id, new.text)], new.scope)]
    elsewhere = partial(
        tracing.elsewhere, searcher=after, passed_over=entered, spare=tracing.NEIGHBOURS, judge=audit.models
    )
    fates = Following(before, now, audit.models, elsewhere).judge()
    return {(one.holder, one.claim): tracing.finding(fates[one]) for one in before}
