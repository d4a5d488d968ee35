"""From two versions to a finding for each claim."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memconsole.core.text import HEADING_SEPARATOR, digest
from memconsole.engine.follow.compare import Judge, Verdict, one_edit_each
from memconsole.files.checking import topics
from memconsole.files.checking.matching import match
from memconsole.files.checking.nearby import first_copies
from memconsole.files.checking.report import NEW, Quote, ReportedClaim
from memconsole.files.checking.statements import PlacedClaim, spelling
from memconsole.files.checking.verdicts import Fate, VersionIndex, outcome_of
from memconsole.files.checking.weights import weight_of
from memconsole.text.screening import secrets
from memconsole.text.tokens import Token
from memconsole.text.words import wording

# What is being done, how many of its steps are over, and how many there are, or 0 if that is not known.
Progress = Callable[[str, int, int], None]

# Claims are judged this many at a time, which is some seconds between two reports of progress.
BATCH = 32
ID_CHARS = 10


class Comparison:
    """Two versions. What is spelled alike in both is settled at once, and the judge reads the rest on request."""

    def __init__(
        self,
        before: Sequence[PlacedClaim],
        after: Sequence[PlacedClaim],
        judge: Judge,
        unchanged: Sequence[PlacedClaim] = (),
    ) -> None:
        """`unchanged` are the claims of other files, which both versions have."""
        self.filing = _filing_lines(before)
        self.before, self.after, self.judge = [old for old in before if old not in self.filing], after, judge
        self._matching = matching = match(before, after)
        self._outcomes = {old: Fate(Verdict.KEPT, (new,)) for old, new in matching.twins.items()}
        self._outcomes |= {old: Fate(Verdict.CHANGED, (new,), why=w) for old, (new, w) in matching.turned.items()}
        self._settled = set(self._outcomes)
        self.open = [old for old in self.before if old not in self._outcomes]
        # Whatever became of a claim, it did not become a date or source line.
        self._not_new = matching.standing | _filing_lines(after)
        self._new_version = VersionIndex([*after, *unchanged], {*self._not_new, *unchanged}, judge)
        self._old_side = _Side(before, after)

    def judge_claims(self, asked: list[PlacedClaim], progress: Progress = lambda stage, done, total: None) -> None:
        self._outcomes |= _decided("Comparing claims", asked, self._new_version, progress)

    def findings(self, asked: Sequence[PlacedClaim]) -> list[ReportedClaim]:
        """Returns the findings for the old claims that have been settled or judged."""
        known = ((old, self._outcomes[old]) for old in asked if old in self._outcomes)
        return [_finding(old, outcome, self._old_side, verdict=outcome.verdict) for old, outcome in known]

    @property
    def turned(self) -> list[PlacedClaim]:
        """Old claims whose words remain, in a place where they say something else."""
        return [old for old in self._matching.turned if old not in self.filing]

    @property
    def going(self) -> list[PlacedClaim]:
        """The old version's claims that the new one does not spell, or not where they mean the same."""
        return [*self.open, *self.turned]

    @property
    def fresh(self) -> list[PlacedClaim]:
        """The new version's claims that the old one does not spell."""
        return self._new_version.fresh.statements

    @property
    def filing_gone(self) -> list[PlacedClaim]:
        return [old for old in self.filing if old not in self._matching.twins]

    def unsupported(self, progress: Progress) -> list[ReportedClaim]:
        """The new claims that the old version does not support."""
        # A sentence that is shown as what a claim was changed to need not be shown again.
        shown = {new for found in self._outcomes.values() if found.verdict == Verdict.CHANGED for new in found.heirs}
        passed_over = self._not_new | shown
        fresh = [new for new in self.after if new not in passed_over and not new.claim.is_title]
        # Where no claim went, the new ones reword nothing, so no model is needed.
        old_version = VersionIndex(self.before, self._settled, self.judge)
        grounds = _decided("Checking new claims", fresh if self.open else [], old_version, progress)
        side, unsupported = _Side(self.after, self.before), []
        for new in fresh:
            ground = grounds.get(new, Fate(Verdict.LOST))
            # With no word of its own, it is what is left of a claim, and that claim's finding shows it.
            if ground.verdict != Verdict.KEPT and not ground.unsure and (ground.dropped or not ground.heirs):
                invented = Fate(Verdict.LOST, dropped=ground.dropped, spans=ground.spans)
                unsupported.append(_finding(new, invented, side, verdict=NEW))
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


def _decided(
    stage: str, asked: list[PlacedClaim], version: VersionIndex, progress: Progress
) -> dict[PlacedClaim, Fate]:
    copies = first_copies(asked)
    distinct, found = list(dict.fromkeys(copies.values())), []
    for start in range(0, len(distinct), BATCH):
        progress(stage, start, len(distinct))
        found += version.supports(distinct[start : start + BATCH])
    supports = one_edit_each([support for support, _ in found])
    outcomes = {
        one: outcome_of(one, support, near) for one, support, (_, near) in zip(distinct, supports, found, strict=True)
    }
    return {one: outcomes[first] for one, first in copies.items()}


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


def _finding(statement: PlacedClaim, outcome: Fate, side: _Side, *, verdict: str) -> ReportedClaim:
    claim, now = _quote([statement]), _quote(outcome.heirs) if outcome.heirs else None
    identity = _id(statement, verdict, now.text if now else "")
    finding = ReportedClaim(identity, verdict, claim, statement.scope, side.section(statement), statement, now)
    finding.heirs = outcome.heirs
    if verdict != Verdict.KEPT:
        finding.why, finding.unsure = secrets.mask(outcome.why), outcome.unsure
        finding.spans = outcome.spans if claim.text == statement.claim.text else ()  # masking has moved them
        finding.dropped = tuple(dict.fromkeys(_shown(word, statement, claim) for word in outcome.dropped))
        if now:
            finding.other_ids = _other_ids(statement, outcome)
            heir = outcome.heirs[0]
            finding.replaced = tuple((_shown(a, statement, claim), _shown(b, heir, now)) for a, b in outcome.replaced)
        at_stake = outcome.dropped if verdict == Verdict.WEAKENED else None
        stated = topics.stated(statement, at_stake, side.is_gone)
        finding.stated_topics = topics.by_weight(stated)
        finding.topics = topics.by_weight(stated | topics.inherited(statement))
        finding.weight = weight_of(statement, outcome, stated)
    return finding


def _id(statement: PlacedClaim, verdict: str, now: str) -> str:
    """Accepting that a claim was weakened does not accept its loss, or another weakening."""
    said = [statement.subject if verdict != Verdict.KEPT else "", secrets.mask(statement.claim.text), now]
    return digest(verdict, *vars(statement.scope).values(), *map(spelling, said))[:ID_CHARS]


def _other_ids(statement: PlacedClaim, outcome: Fate) -> frozenset[str]:
    """What another version of the judge may have called the same damage, so that a known loss stays known."""
    nows = [_quote(heirs).text for heirs in (outcome.heirs, *([heir] for heir in outcome.heirs))]
    ids = {_id(statement, verdict, now) for verdict in (Verdict.WEAKENED, Verdict.CHANGED) for now in nows}
    return frozenset(ids | ({_id(statement, Verdict.LOST, "")} if outcome.verdict == Verdict.WEAKENED else set()))


def _quote(statements: Sequence[PlacedClaim]) -> Quote:
    """A report ends up in logs and attachments, so it shows no secret."""
    first, text = statements[0], " ".join(secrets.mask(one.claim.text) for one in statements)
    return Quote(text, first.file, first.line, secrets.mask(first.heading))


def _shown(words: str, statement: PlacedClaim, masked: Quote) -> str:
    is_hidden = masked.text != statement.claim.text and not all(word in masked.text for word in words.split())
    return secrets.MASK if is_hidden else words
