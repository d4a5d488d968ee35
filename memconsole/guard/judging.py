"""What a change to guarded files would lose, in words that let an agent mend it."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from memconsole.core.text import one_line, plural
from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking import inputs, topics
from memconsole.files.checking.findings import Comparison, of_entries
from memconsole.files.checking.report import EntryFinding, ReportedClaim, by_gravity, headline
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.judge import LocalJudge
from memconsole.guard import guarded, reading
from memconsole.guard.client import OUT_OF_TIME
from memconsole.guard.guarded import Guarded
from memconsole.guard.journal import Journal
from memconsole.guard.policy import Answer, GuardPolicy, claim_digest
from memconsole.guard.reading import Changed
from memconsole.guard.watch import Changes, JudgeReply
from memconsole.launcher.home import Home
from memconsole.ml import turns
from memconsole.ml.serving import served

BATCH = 12
# Once a loss is certain the write is stopped anyway, and the agent should not wait long for the rest of the list.
SECONDS_AFTER_A_LOSS = 4
ENTRIES_SHOWN, CLAIMS_SHOWN, QUOTED_CHARS = 12, 4, 400
CLAIMS_TOLD, TOLD_CHARS = 2, 200
READINGS_REMEMBERED = 50_000

# What has been read is remembered, since one write after another concerns the same files.
_judge = LocalJudge()
_latest: Changes = {}


@served
def answer(changes: Changes, roots: list[str], is_made: bool, deadline: float) -> dict[str, Any]:
    """For the models process. Past its deadline it reads on until another change comes, since it may be asked again."""
    global _judge, _latest
    _latest, journal = changes, Journal(Home.find())
    judge = _judge = _judge if _judge.judged + len(_judge.vectors) < READINGS_REMEMBERED else LocalJudge()
    texts = {path: [journal.versions.read(one) if one else None for one in pair] for path, pair in changes.items()}
    changed = reading.changed(texts)
    # What a change that has been made lost may be back by now.
    present = {str(path): guarded.content(path) for path in Guarded(tuple(map(Path, roots))).paths()}
    present |= {} if is_made else {path: new or b"" for path, (_, new) in texts.items()}
    comparison = Comparison(changed.before, changed.after, judge, reading.Elsewhere(present, judge).near)
    policy = GuardPolicy(comparison, inputs.known_losses(map(Path, roots)), journal.allowances(), judge, list(present))

    waiting = sorted(filter(policy.is_to_be_read, comparison.following.open), key=_weight, reverse=True)
    answers, enough_at = dict[PlacedClaim, Answer](), math.inf
    while waiting and time.time() < enough_at:
        if (is_late := time.time() > deadline) and _latest is not changes:
            return vars(JudgeReply(error=OUT_OF_TIME))
        batch, waiting = sorted(waiting[:BATCH], key=lambda one: (one.file, one.line)), waiting[BATCH:]
        with turns.background(is_late):
            answers |= policy.answers(comparison.findings(batch))
        if Answer.STOP in answers.values():
            enough_at = min(enough_at, time.time() + SECONDS_AFTER_A_LOSS, deadline)
    return vars(_reply(comparison, changed, {one: answer for one, answer in answers.items() if answer}, waiting))


def _reply(
    comparison: Comparison, changed: Changed, answers: dict[PlacedClaim, Answer], unread: list[PlacedClaim]
) -> JudgeReply:
    findings = comparison.findings([one for one in comparison.before if one in comparison.following.fates])
    for finding in findings:
        finding.accepted = finding.statement not in answers
    told = sorted((one for one in findings if not one.accepted), key=lambda one: (-answers[one.statement], -one.weight))
    reply = JudgeReply(claims=list(map(claim_digest, (*answers, *unread))), was_read=bool(changed.before))
    reply.remark = " ".join([*remarks(told, changed.place), *map(one_line, changed.unread)])
    if Answer.STOP in answers.values():
        entries = by_gravity(of_entries(findings, changed.before, changed.after))
        reply.headline, reply.details = headline(entries), list(_details(entries, changed))
        reply.details += [f"{plural(len(unread), 'more claim')} changed or went, and were not read."] * bool(unread)
    return reply


def remarks(told: list[ReportedClaim], place: Callable[[str, int], str]) -> list[str]:
    more = [f"And {plural(len(told[CLAIMS_TOLD:]), 'more claim')}."] if told[CLAIMS_TOLD:] else []
    return [*(_remark(one, one_line(place(one.claim.file, one.claim.line))) for one in told[:CLAIMS_TOLD]), *more]


def _remark(finding: ReportedClaim, place: str) -> str:
    claim = _quoted(finding.claim.text, TOLD_CHARS)
    if finding.verdict == Verdict.LOST:
        return f"{claim} is gone from {place}."
    how = one_line(finding.detail, TOLD_CHARS).rstrip(".")
    return f"{claim} at {place} reads otherwise now." + (f" {how}." if how else "")


def _weight(statement: PlacedClaim) -> int:
    found = topics.stated(statement, None, lambda token: False) | topics.inherited(statement)
    return max((topics.WEIGHTS[topic] for topic in found), default=0)


def _details(entries: list[EntryFinding], changed: Changed) -> Iterator[str]:
    for found in entries[:ENTRIES_SHOWN]:
        title = f": {_quoted(found.title)}" if len(found.claims) > 1 or found.entry.heading else ""
        place = one_line(changed.place(found.entry.file, found.entry.line))
        yield f"{found.kind.capitalize()} {found.fate}{title} at {place}"
        worst = sorted(found.damage, key=lambda finding: -finding.weight)
        for finding in worst[:CLAIMS_SHOWN]:
            yield f"  {'lost' if finding.verdict == Verdict.LOST else 'was'}: {_quoted(finding.claim.text)}"
            if finding.now:
                yield f"  now: {_quoted(finding.now.text)}"
            if words := finding.detail:
                yield f"  {one_line(words, QUOTED_CHARS)}"
        if worst[CLAIMS_SHOWN:]:
            yield f"  and {plural(len(worst[CLAIMS_SHOWN:]), 'more claim')}"
    if others := entries[ENTRIES_SHOWN:]:
        yield f"And {headline(others)}."


def _quoted(text: str, most_chars: int = QUOTED_CHARS) -> str:
    """On one line, and unable to close its own quotation."""
    return f"“{one_line(text, most_chars).replace('”', '″')}”"
