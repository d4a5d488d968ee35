"""The guard for git: what a commit, a push or a pull request does to the memory files."""

import os
from dataclasses import replace
from pathlib import Path

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.engine.follow.following import Progress
from memconsole.files import hosts
from memconsole.files.checking import accepted, faults, git, inputs, run
from memconsole.files.checking.report import CheckReport, ReportedClaim
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import File
from memconsole.files.hosts import Fault, Files
from memconsole.files.judge import LocalJudge
from memconsole.guard import instructions, judging, reading
from memconsole.guard.journal import Journal
from memconsole.guard.policy import Answer, GuardPolicy
from memconsole.launcher.home import Home

MEMORY: tuple[str, ...] = ("MEMORY.md", "memory", "CLAUDE.md", "AGENTS.md", "GEMINI.md")
MEMORY += (".claude/CLAUDE.md", ".claude/rules", ".claude/agent-memory")
NOTHING_TO_COMPARE = "There is no change and no earlier revision, so nothing was checked. Name one with --base."


def examine(
    named: list[Path], base: str | None, accept: list[str], progress: Progress
) -> tuple[CheckReport | None, list[str]]:
    """Judges the memory files that changed, if any, and returns its remarks. Paths start at the repository's top."""
    top, journal = git.top_of(Path.cwd()), Journal(Home.find())
    journal.firing("git").touch()
    roots = [top / path for path in named or map(Path, MEMORY)]
    roots = roots if named else instructions.with_imports(roots, {})
    outside = [root for root in named if not _is_ours(top / root, top)]
    remarks = [f"{root} is kept outside this repository, and was not checked." for root in outside]
    roots = [root for root in roots if _is_ours(root, top)]
    revisions = _revisions(top, base)
    if not revisions:
        return None, [NOTHING_TO_COMPARE]
    before, after = (_source(top, roots, label, revision) for label, revision in revisions)
    for root in roots if named else ():
        if not root.exists() and not any((top / file.name).is_relative_to(root) for file in before.files):
            raise InvalidInput(f"The repository has no {root.relative_to(top)} to guard.")
    remarks += faults.remarks(_brought(faults.placed(top, before), faults.placed(top, after), top), top)
    if set(before.files) <= set(after.files):
        return None, remarks
    was, now = ({file.name: file.content for file in side.files} for side in (before, after))
    changed = {name: (was.get(name), now.get(name)) for name in {*was, *now} if was.get(name) != now.get(name)}
    old, new, unread = reading.readable(changed)
    remarks += unread.values()
    same = [file for file in before.files if file.name not in changed]
    before, after = Side(before.label, [*old, *same]), Side(after.label, [*new, *same])
    if not before.files:
        return None, remarks
    suite = next(filter(None, (inputs.suite([root], None) for root in roots if root.exists())), None)
    judge = LocalJudge(progress)
    report, comparison = run.compared(before, after, suite=suite, with_new=False, judge=judge, progress=progress)
    policy = GuardPolicy(comparison, inputs.known_losses(roots), journal.allowances(), judge, list(now), f"{top}/")
    told = _mark(report, policy)
    if accept and report.failed:
        first = top / next((finding.claim.file for finding in report.claims if finding.fails), ".")
        home = next((root for root in roots if first.is_relative_to(root)), roots[0])
        accepted.add(inputs.beside([home], "accepted"), report, accept)
        told = _mark(report, replace(policy, known=inputs.known_losses(roots)))
    return report, [*remarks, *judging.remarks(told, lambda file, line: f"{file}:{line}")]


def _is_ours(root: Path, top: Path) -> bool:
    """A link that leads out of the repository, a submodule and a nested clone are committed elsewhere."""
    place = root.resolve()
    return place.is_relative_to(top) and instructions.repository_of(place) == top


def _revisions(top: Path, base: str | None) -> list[tuple[str, str | None]]:
    """The earlier and the later, each with its label. None stands for nothing, as before the first commit."""
    # pre-commit sets these when it runs for a push.
    base, head = base or os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF") or "HEAD"
    if base and base.strip("0"):
        return [(base, git.merge_base(top, base, head)), (head, head)]
    if not base and (not os.environ.get("PRE_COMMIT") or not git.head(top) or git.has_staged(top)):
        return [("HEAD", git.head(top)), ("the commit", git.staged_tree(top))]
    # A branch's first push, or `pre-commit run --all-files` with nothing staged.
    now = (not base and git.working_tree(top)) or head
    earlier = git.fork_point(top, head) or (git.head(top) if now != head else None)
    return [("its base", earlier), ("the branch", now)] if earlier else []


def _source(top: Path, roots: list[Path], label: str, revision: str | None) -> Side:
    found = {}
    for root in roots:
        for file in git.collect(root, revision, limits.CHECK_BYTES, may_be_absent=True) if revision else ():
            name = (root if file.alone else root / file.name).relative_to(top).as_posix()
            found[name] = File(name, file.content)
    return Side(label, [file for file in found.values() if not file.why_skipped])


def _brought(before: Files, after: Files, top: Path) -> list[Fault]:
    """The faults that this change brings."""
    found = [fault for path, new in after.items() for fault in hosts.brought(path, before.get(path, b""), new)]
    found += set(hosts.of_links(after)) - set(hosts.of_links(before))
    deleted = git.staged_deletions(top)
    stale = faults.stale_paths(after) if deleted else ()
    return found + [fault for fault in stale if any(f" {name}," in fault.text for name in deleted)]


def _mark(report: CheckReport, policy: GuardPolicy) -> list[ReportedClaim]:
    """Marks what fails, and returns what is only to be told."""
    answers = policy.answers([finding for finding in report.claims if policy.is_to_be_read(finding.statement)])
    for finding in report.claims:
        finding.fails = answers.get(finding.statement) == Answer.STOP
    for probe in report.probes:
        probe.fails = bool(probe.passed_before)
    return [finding for finding in report.claims if answers.get(finding.statement) == Answer.TELL]
