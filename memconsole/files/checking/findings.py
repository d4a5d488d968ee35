"""From two versions to a finding for each claim, and from those to one for each entry."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memconsole.core.text import HEADING_SEPARATOR, digest
from memconsole.core.thresholds import TRACES
from memconsole.engine.comparing.compare import Support, Verdict
from memconsole.engine.follow.following import Fate, Following, Progress, quietly
from memconsole.engine.follow.placed import spelling
from memconsole.engine.judge import Judge
from memconsole.files.checking import topics
from memconsole.files.checking.entries import FileEntry, FileEntryKind
from memconsole.files.checking.report import NEW, EntryFinding, Quote, ReportedClaim
from memconsole.files.checking.statements import PlacedClaim
from memconsole.text.screening import secrets
from memconsole.text.tokens import Token
from memconsole.text.words import wording

ID_CHARS = 10


class Comparison:
    """Two versions of some files, less the lines that only date an entry or name its source."""

    def __init__(
        self,
        before: Sequence[PlacedClaim],
        after: Sequence[PlacedClaim],
        judge: Judge,
        elsewhere: Callable[[PlacedClaim], Iterable[PlacedClaim]] | None = None,
    ) -> None:
        filing, self._side = _filing_lines(before) | _filing_lines(after), _Side(before, after)
        self.before, self.after = ([one for one in side if one not in filing] for side in (before, after))
        self.following, self._judge = Following(self.before, self.after, judge, elsewhere), judge
        spelled = {one.spelling for one in after}
        self.filing_gone = [old for old in before if old in filing and old.spelling not in spelled]

    def findings(self, asked: Sequence[PlacedClaim] | None = None, progress: Progress = quietly) -> list[ReportedClaim]:
        """Judges all the old claims, or some."""
        asked = self.before if asked is None else asked
        fates = self.following.judge([old for old in asked if old not in self.following.fates], progress)
        return [_finding(old, fates[old], self._side, fates[old].support.verdict) for old in asked]

    def grounds(self, asked: Sequence[PlacedClaim], progress: Progress = quietly) -> list[Fate[PlacedClaim]]:
        """How well the old version supports some of the new claims."""
        if not asked:
            return []
        fates = self._backwards.judge([new for new in asked if new not in self._backwards.fates], progress)
        return [fates[new] for new in asked]

    @cached_property
    def _backwards(self) -> Following[PlacedClaim]:
        return Following(self.after, self.before, self._judge)

    def unsupported(self, progress: Progress) -> list[ReportedClaim]:
        """The new claims that the old version does not support."""
        # A sentence that is shown as what a claim was changed to need not be shown again.
        changed = (fate for fate in self.following.fates.values() if fate.support.verdict == Verdict.CHANGED)
        shown = {new for fate in changed for new in fate.heirs}
        fresh = [new for new in self.following.fresh if new not in shown and not new.claim.is_title]
        # Where no claim went, the new ones reword nothing.
        asked = fresh if self.following.open else []
        fates = self.grounds(asked, lambda _, *steps: progress("Checking new claims", *steps))
        grounds = {new: fate.support for new, fate in zip(asked, fates, strict=True)}
        side, unsupported = _Side(self.after, self.before), []
        for new in fresh:
            ground = grounds.get(new, nothing := Support(new.claim, Verdict.LOST))
            # With no word of its own, it is what is left of a claim, and that claim's finding shows it.
            if not ground.kept and not ground.unsure and (ground.missing or not ground.sentences):
                invented = replace(ground, verdict=Verdict.LOST) if ground.sentences else nothing
                unsupported.append(_finding(new, Fate(invented), side, NEW))
        return unsupported


def _filing_lines(statements: Sequence[PlacedClaim]) -> set[PlacedClaim]:
    """Returns the lines that only date an entry or name its source. Under "Launch", a lone "Date: 4 June" is a fact."""
    looking_so = [one for one in statements if one.filing_role]
    roles = defaultdict(set)
    for one in looking_so:
        roles[one.entry].add(one.filing_role)
    entries = Counter((entry.file, role) for entry, found in roles.items() for role in found)
    return {
        one
        for one in looking_so
        if one.entry.is_named or len(roles[one.entry]) > 1 or entries[one.file, one.filing_role] > 1
    }


@dataclass
class _Side:
    """A version whose claims are reported on, and the version that they were looked for in."""

    own: Sequence[PlacedClaim]
    other: Sequence[PlacedClaim]

    @cached_property
    def titled(self) -> set[str]:
        """The files in which one heading is above all the others."""
        tops = {(one.file, one.heading.partition(HEADING_SEPARATOR)[0]) for one in self.own if one.heading}
        return {file for file, count in Counter(file for file, _ in tops).items() if count == 1}

    def section(self, statement: PlacedClaim) -> str:
        headings = statement.heading.split(HEADING_SEPARATOR)
        below = (headings[1:] or headings) if statement.file in self.titled else headings
        owners = [f"{part} {name}" for part, name in statement.scope.named().items()]
        return secrets.mask(HEADING_SEPARATOR.join(filter(None, [*owners, *below])))

    @cached_property
    def keys(self) -> set[str]:
        texts = {text for one in self.other for text in (one.claim.text, one.heading)}
        keys = {key for text in texts for key in wording(text).keys}
        return keys | {key.rsplit("/", 1)[-1] for key in keys}

    def is_gone(self, token: Token) -> bool:
        """The other version names the identifier nowhere."""
        return token.key not in self.keys and token.key.rsplit("/", 1)[-1] not in self.keys


def _finding(statement: PlacedClaim, fate: Fate[PlacedClaim], side: _Side, verdict: str) -> ReportedClaim:
    heirs = tuple(sorted(fate.heirs, key=lambda one: (one.line, one.whole.find(one.claim.text[:30]))))
    support, claim, now = fate.support, _quote([statement]), _quote(heirs) if heirs else None
    identity = _id(statement, verdict, now.text if now else "")
    finding = ReportedClaim(identity, verdict, claim, side.section(statement), statement, now, heirs=heirs)
    if verdict == Verdict.KEPT:
        return finding
    finding.why, finding.unsure = secrets.mask(_why(fate)), support.unsure
    if heirs or verdict == NEW:
        finding.spans = support.spans if claim.text == statement.claim.text else ()  # masking has moved them
        finding.dropped = tuple(dict.fromkeys(_shown(word, statement, claim) for word in support.missing))
    if now:
        finding.other_ids = _other_ids(statement, verdict, heirs)
        finding.replaced = tuple((_shown(a, statement, claim), _shown(b, heirs[0], now)) for a, b in support.replaced)
    stated = topics.stated(statement, support.missing if verdict == Verdict.WEAKENED else None, side.is_gone)
    finding.stated_topics = topics.by_weight(stated)
    finding.topics = topics.by_weight(stated | topics.inherited(statement))
    finding.weight = topics.weight_of(statement, support if heirs else replace(support, missing=()), stated)
    return finding


def _why(fate: Fate[PlacedClaim]) -> str:
    if not (twin := fate.displaced_to):
        return "The record with this id now says something else." if fate.heirs and not fate.support.likeness else ""
    where = f"under “{twin.claim.labels[-1]}”" if twin.claim.labels else "with no heading"
    return f"It now stands {where}, and says something else." if fate.heirs else f"The same words remain only {where}."


def _id(statement: PlacedClaim, verdict: str, now: str) -> str:
    """Accepting that a claim was weakened does not accept its loss, or another weakening."""
    needs_a_subject = verdict != Verdict.KEPT and (statement.bound or not statement.claim.stands_alone)
    said = [statement.claim.topic if needs_a_subject else "", secrets.mask(statement.claim.text), now]
    return digest(verdict, *vars(statement.scope).values(), *map(spelling, said))[:ID_CHARS]


def _other_ids(statement: PlacedClaim, verdict: str, heirs: Sequence[PlacedClaim]) -> frozenset[str]:
    """What another version of the judge may have called the same damage, so that a known loss stays known."""
    nows = [_quote(some).text for some in (heirs, *([heir] for heir in heirs))]
    ids = {_id(statement, named, now) for named in (Verdict.WEAKENED, Verdict.CHANGED) for now in nows}
    return frozenset(ids | ({_id(statement, Verdict.LOST, "")} if verdict == Verdict.WEAKENED else set()))


def _quote(statements: Sequence[PlacedClaim]) -> Quote:
    """A report ends up in logs and attachments, so it shows no secret."""
    first, text = statements[0], " ".join(secrets.mask(one.claim.text) for one in statements)
    return Quote(text, first.file, first.line, secrets.mask(first.heading))


def _shown(words: str, statement: PlacedClaim, masked: Quote) -> str:
    is_hidden = masked.text != statement.claim.text and not all(word in masked.text for word in words.split())
    return secrets.MASK if is_hidden else words


def of_entries(
    claims: Sequence[ReportedClaim], before: Sequence[PlacedClaim], after: Sequence[PlacedClaim]
) -> list[EntryFinding]:
    by_entry: dict[FileEntry, list[ReportedClaim]] = defaultdict(list)
    for finding in claims:
        by_entry[finding.statement.entry].append(finding)
    headings = {label for heading in {new.heading for new in after} for label in heading.split(HEADING_SEPARATOR)}
    were_there = {(old.place, old.spelling) for old in before}

    def is_carried(finding: ReportedClaim) -> bool:
        """What another entry said all along is no part of this one that has survived."""
        place = finding.statement.place
        return any(new.place == place or (new.place, new.spelling) not in were_there for new in finding.heirs)

    found = []
    for entry, findings in by_entry.items():
        is_gone = entry.heading not in headings and sum(map(is_carried, findings)) <= TRACES * len(findings)
        verdict = _verdict(findings, is_gone=is_gone)
        identity = digest(verdict, *(finding.id for finding in findings))[:ID_CHARS]
        # A note that nothing above it names is of the kind that its own words show.
        shown = (FileEntryKind(kind) for kind in topics.KINDS if any(kind in one.topics for one in findings))
        kind = next(shown, entry.kind) if entry.kind == FileEntryKind.NOTE else entry.kind
        found.append(EntryFinding(identity, verdict, kind, secrets.mask(entry.title), entry, findings))
    return found


def _verdict(findings: list[ReportedClaim], *, is_gone: bool) -> Verdict:
    verdicts = {finding.verdict for finding in findings}
    if verdicts == {Verdict.KEPT}:
        return Verdict.KEPT
    if is_gone or verdicts == {Verdict.LOST}:
        return Verdict.LOST
    return Verdict.CHANGED if verdicts <= {Verdict.KEPT, Verdict.CHANGED} else Verdict.WEAKENED
