"""What a change to guarded files would lose, in words that let an agent mend it."""

import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from memconsole.core.errors import InvalidInput
from memconsole.core.text import digest, plural
from memconsole.engine.comparing.compare import Verdict
from memconsole.engine.follow.nearby import Nearby
from memconsole.files.checking import accepted, fates, inputs, topics, versions
from memconsole.files.checking.findings import Comparison
from memconsole.files.checking.report import EntryFinding, ReportedClaim, by_gravity, headline
from memconsole.files.checking.shown import detail, one_line
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import File
from memconsole.files.judge import LocalJudge
from memconsole.guard.client import JudgeReply, JudgeRequest
from memconsole.guard.journal import Journal
from memconsole.guard.policy import GuardPolicy

BATCH = 12
# Once a loss is certain the write is stopped anyway, and the agent should not wait long for the rest of the list.
SECONDS_AFTER_A_LOSS = 8
ENTRIES_SHOWN, CLAIMS_SHOWN, QUOTED_CHARS = 12, 4, 400
FILES_REMEMBERED, READINGS_REMEMBERED = 2_000, 50_000


class Examiner:
    """It remembers what it has read, since one write after another concerns the same files."""

    def __init__(self, journal: Journal) -> None:
        self.journal, self.judge = journal, LocalJudge()
        self._statements = lru_cache(FILES_REMEMBERED)(self._read_unchanged)

    def answer(self, question: JudgeRequest) -> JudgeReply:
        if self.judge.judged + len(self.judge.vectors) > READINGS_REMEMBERED:
            self.judge = LocalJudge()
        deadline = time.monotonic() + question.seconds
        same = dict(question.before.items() & question.after.items())
        old, new, _ = versions.read(self._source(question.before, same), self._source(question.after, same))
        unchanged = [one for path, version in sorted(same.items()) for one in self._statements(path, version)]
        comparison = Comparison(old.statements, new.statements, self.judge, Nearby(unchanged, self.judge).to)
        going = comparison.following.open

        allowed = {claim for record in self.journal.allowances() for claim in record.claims}
        waiting = sorted((one for one in going if _digest(one) not in allowed), key=_weight, reverse=True)
        known = inputs.known_losses(map(Path, question.roots))
        policy = GuardPolicy(going, comparison.following.fresh, self.judge)
        losses: list[ReportedClaim] = []
        while waiting and time.monotonic() < deadline:
            batch, waiting = waiting[:BATCH], waiting[BATCH:]
            batch.sort(key=lambda one: (one.file, one.line))
            losses += _losses(comparison.findings(batch), known, policy)
            deadline = min(deadline, time.monotonic() + SECONDS_AFTER_A_LOSS) if losses else deadline
        if not losses:
            return JudgeReply(
                error=f"It ran out of time with {plural(len(waiting), 'claim')} unread." if waiting else ""
            )

        findings = comparison.findings([one for one in comparison.before if one in comparison.following.fates])
        lost = {finding.statement for finding in losses}
        for finding in findings:
            finding.accepted = finding.statement not in lost
        entries = by_gravity(fates.of_entries(findings, old.statements, new.statements))
        details = list(_details(entries))
        details += [f"{plural(len(waiting), 'more claim')} changed or went, and were not read."] * bool(waiting)
        return JudgeReply(headline(entries), details, [_digest(one) for one in (*lost, *waiting)])

    def _source(self, files: dict[str, str], same: dict[str, str]) -> Side:
        changed = self.journal.versions({path: version for path, version in files.items() if path not in same})
        return Side("the memory", [File(path, content) for path, content in sorted(changed.items())])

    def _read_unchanged(self, path: str, version: str) -> list[PlacedClaim]:
        source = Side(path, [File(path, self.journal.version(version))])
        try:
            return versions.read(Side(path, []), source)[1].statements
        except InvalidInput:  # it vouches for nothing, and is not at stake
            return []


def _losses(findings: list[ReportedClaim], known: list[accepted.Accepted], policy: GuardPolicy) -> list[ReportedClaim]:
    for one in known:
        one.mark(findings)
    return list(filter(policy.is_a_loss, findings))


def _digest(statement: PlacedClaim) -> str:
    return digest(statement.file, statement.spelling)


def _weight(statement: PlacedClaim) -> int:
    found = topics.stated(statement, None, lambda token: False) | topics.inherited(statement)
    return max((topics.WEIGHTS[topic] for topic in found), default=0)


def _details(entries: list[EntryFinding]) -> Iterator[str]:
    for found in entries[:ENTRIES_SHOWN]:
        title = f": {_quoted(found.title)}" if len(found.claims) > 1 or found.entry.heading else ""
        yield f"{found.kind.capitalize()} {found.fate}{title} at {one_line(found.place)}"
        worst = sorted(found.damage, key=lambda finding: -finding.weight)
        for finding in worst[:CLAIMS_SHOWN]:
            yield f"  {'lost' if finding.verdict == Verdict.LOST else 'was'}: {_quoted(finding.claim.text)}"
            if finding.now:
                yield f"  now: {_quoted(finding.now.text)}"
            if words := detail(finding):
                yield f"  {one_line(words, QUOTED_CHARS)}"
        if worst[CLAIMS_SHOWN:]:
            yield f"  and {plural(len(worst[CLAIMS_SHOWN:]), 'more claim')}"
    if others := entries[ENTRIES_SHOWN:]:
        yield f"And {headline(others)}."


def _quoted(text: str) -> str:
    """On one line, and unable to close its own quotation."""
    return f"“{one_line(text, QUOTED_CHARS).replace('”', '″')}”"
