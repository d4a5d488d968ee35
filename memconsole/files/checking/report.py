"""What a check found. Every output is made from this, and its text has had secrets masked."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nlargest

from memconsole.core.text import Span, one_line, plural, quoted
from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking.entries import FileEntry, FileEntryKind
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.topics import KINDS, Topic

NEW = "new"  # in a verdict's place, for a claim of the new version that the old one does not support
DAMAGE = (Verdict.LOST, Verdict.CHANGED, Verdict.WEAKENED, NEW)
# So many findings lead the report, and no more than a few from one heading, so that one section cannot fill it.
LEADING = 10
LEADING_PER_HEADING = 3
PHRASE_CHARS = 120


@dataclass(frozen=True)
class Quote:
    text: str
    file: str
    line: int
    heading: str


@dataclass(eq=False)
class ReportedClaim:
    id: str  # the same for the same claim and the same damage, wherever it stands
    verdict: str
    claim: Quote
    section: str  # whom it is about, and its headings below the file's title
    statement: PlacedClaim = field(repr=False)  # with `heirs`, for code that edits the files. Neither is masked.
    now: Quote | None = None  # what supports it, or is left of it
    dropped: tuple[str, ...] = ()  # for a new claim, the words that have no support
    replaced: tuple[tuple[str, str], ...] = ()
    spans: tuple[Span, ...] = ()  # where the dropped words stand in the claim
    other_ids: frozenset[str] = frozenset()  # that accept it too
    unsure: bool = False
    why: str = ""
    heirs: tuple[PlacedClaim, ...] = field(default=(), repr=False)
    topics: tuple[Topic, ...] = ()
    stated_topics: tuple[Topic, ...] = ()  # those that its own words show, and not only its entry's kind
    weight: float = 0.0
    accepted: bool = False
    fails: bool = False

    @property
    def place(self) -> str:
        return f"{self.claim.file}:{self.claim.line}"

    @property
    def detail(self) -> str:
        swaps = [f"{old} → {new}" for old, new in self.replaced]
        others = [one for one in self.dropped if not any(old in one or one in old for old, _ in self.replaced)]
        words = quoted(one_line(one, PHRASE_CHARS) for one in others)
        if self.unsure:
            return "; ".join([*swaps, f"The judge is unsure whether it still says {words or 'the same'}."])
        opening = {NEW: "No support for", Verdict.CHANGED: "No longer says"}.get(self.verdict, "Dropped")
        return "; ".join([*swaps, *([f"{opening}: {words}"] if words else [])]) or self.why

    @property
    def spans_now(self) -> list[Span]:
        """Where the values that replaced some of the claim's stand in what is left of it."""
        values = "|".join(re.escape(new) for _, new in self.replaced)
        return [one.span() for one in re.finditer(values, self.now.text)] if self.now and values else []


@dataclass
class EntryFinding:
    id: str
    verdict: Verdict
    kind: FileEntryKind
    title: str
    entry: FileEntry = field(repr=False)
    claims: list[ReportedClaim]

    @property
    def place(self) -> str:
        return f"{self.entry.file}:{self.entry.line}"

    @property
    def damage(self) -> list[ReportedClaim]:
        return [finding for finding in self.claims if finding.verdict != Verdict.KEPT and not finding.accepted]

    @property
    def fails(self) -> bool:
        return any(finding.fails for finding in self.claims)

    @property
    def fate(self) -> str:
        return "gone" if self.verdict == Verdict.LOST else self.verdict

    @property
    def extent(self) -> str:
        """Says how much of it is damaged, as in "2 lost, 1 weakened of 7 claims"."""
        claims = plural(len(self.claims), "claim")
        is_all = all(finding.verdict == Verdict.LOST for finding in self.claims)
        return claims if is_all else f"{tally(self.damage)} of {claims}"


@dataclass
class ProbeOutcome:
    question: str
    line: int
    passed: bool
    why: str
    passed_before: bool | None = None  # asked only if it fails now
    fails: bool = False

    @property
    def history(self) -> str:
        return "It passed before." if self.passed_before else "It failed before too."


def tally(findings: list[ReportedClaim]) -> str:
    counts = Counter(finding.verdict for finding in findings)
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in DAMAGE if counts[verdict])


def by_gravity(entries: list[EntryFinding]) -> list[EntryFinding]:
    """The damaged ones. What is gone comes first, and among those the ones whose weightiest claims weigh most."""

    def gravity(found: EntryFinding) -> tuple[bool, bool, float]:
        weights = nlargest(LEADING_PER_HEADING, (finding.weight for finding in found.damage))
        return found.fails, found.verdict == Verdict.LOST, sum(w / rank for rank, w in enumerate(weights, start=1))

    return sorted((found for found in entries if found.damage), key=gravity, reverse=True)


def headline(entries: list[EntryFinding]) -> str:
    """Sums up the damage, as in "3 lessons gone, 2 rules weakened". It is empty if no entry is damaged."""
    counts = Counter((found.fate, found.kind) for found in entries if found.damage)
    order = ((fate, kind) for fate in ("gone", Verdict.WEAKENED, Verdict.CHANGED) for kind in FileEntryKind)
    return ", ".join(f"{plural(counts[fate, kind], kind)} {fate}" for fate, kind in order if counts[fate, kind])


@dataclass
class CheckReport:
    before: str
    after: str
    claims: list[ReportedClaim]  # one for each claim of the old version, in its order
    entries: list[EntryFinding]  # likewise
    new: list[ReportedClaim]
    probes: list[ProbeOutcome]
    remarks: list[str]
    judged: int  # pairs of passages that a model read
    probes_file: str = ""

    @property
    def findings(self) -> list[ReportedClaim]:
        return [*self.claims, *self.new]

    @property
    def failed(self) -> bool:
        return any(one.fails for one in self.findings) or any(probe.fails for probe in self.probes)

    @property
    def damage(self) -> list[ReportedClaim]:
        return [finding for finding in self.claims if finding.verdict != Verdict.KEPT and not finding.accepted]

    def claim_ids(self, wanted: Sequence[str]) -> set[str]:
        """Resolves ids as a user types them to those of claims. An entry's id stands for its damaged claims."""
        typed = {part for text in wanted for part in re.split(r"[,\s]+", text.lower()) if part}
        named = [found for found in self.entries if found.id in typed]
        claims = {finding.id for found in named for finding in found.claims if finding.verdict != Verdict.KEPT}
        return typed - {found.id for found in named} | claims

    @property
    def headline(self) -> str:
        return f"{headline(self.entries)}." if self.damage else self.summary

    @property
    def unsupported(self) -> list[ReportedClaim]:
        return [finding for finding in self.new if not finding.accepted]

    @property
    def failing_probes(self) -> list[ProbeOutcome]:
        return sorted((probe for probe in self.probes if not probe.passed), key=lambda probe: not probe.passed_before)

    @property
    def counts(self) -> dict[str, int]:
        verdicts = Counter(finding.verdict for finding in self.claims)
        return {
            "claims": len(self.claims),
            **{str(verdict): verdicts[verdict] for verdict in Verdict},
            NEW: len(self.new),
            "accepted": sum(finding.accepted for finding in self.findings),
            "probes": len(self.probes),
            "failing_probes": len(self.failing_probes),
        }

    @property
    def summary(self) -> str:
        counts, damage = self.counts, self.damage
        parts = [f"{counts['kept']:,} of {plural(counts['claims'], 'claim')} kept"]
        if damage:
            topics = Counter(finding.stated_topics[0] for finding in damage if finding.stated_topics)
            named = ", ".join(plural(topics[topic], str(topic)) for topic in KINDS if topics[topic])
            parts.append(tally(damage) + (f" ({named})" if named else ""))
        if accepted := counts["claims"] - counts["kept"] - len(damage):
            parts.append(f"{accepted:,} accepted")
        if self.unsupported:
            parts.append(f"{len(self.unsupported):,} new without support")
        if self.probes:
            parts.append(f"{sum(one.passed for one in self.probes):,} of {plural(len(self.probes), 'probe')} passed")
        return "; ".join(parts) + "."

    @property
    def leading(self) -> list[ReportedClaim]:
        """What matters most. Of a few findings, all. Of many, none from an entry that is gone: its title says it."""
        ranked = sorted(self.damage, key=lambda finding: (not finding.fails, -finding.weight))
        if len(ranked) <= LEADING:
            return ranked
        gone = {found.entry for found in self.entries if found.verdict == Verdict.LOST}
        ranked = [finding for finding in ranked if finding.statement.entry not in gone] or ranked
        chosen: dict[str, ReportedClaim] = {}
        taken = Counter[tuple[str, str]]()
        for finding in ranked:
            section = finding.claim.file, finding.section
            has_room = taken[section] < LEADING_PER_HEADING or not finding.section
            if finding.weight >= 1 and has_room and len(chosen) < LEADING and finding.id not in chosen:
                chosen[finding.id] = finding
                taken[section] += 1
        return list(chosen.values())


def grouped(findings: list[ReportedClaim]) -> list[list[ReportedClaim]]:
    """Those of each section."""
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.claim.file, finding.section].append(finding)
    return list(groups.values())
