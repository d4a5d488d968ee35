"""The guard for git: what a commit, a push or a pull request does to the memory files."""

import os
from pathlib import Path

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.engine.follow.following import Progress
from memconsole.files.checking import accepted, git, inputs, run
from memconsole.files.checking.report import CheckReport
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import File
from memconsole.files.judge import LocalJudge
from memconsole.guard.policy import GuardPolicy

MEMORY = ("MEMORY.md", "memory", "CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules", ".claude/agent-memory")


def examine(named: list[Path], base: str | None, accept: list[str], progress: Progress) -> CheckReport | None:
    """Judges the memory files that changed, or returns None if none did. Paths start at the repository's top."""
    top = git.top_of(Path.cwd())
    roots = [top / path for path in named or map(Path, MEMORY)]
    before, after = (_source(top, roots, label, revision) for label, revision in _revisions(top, base))
    if named and (missing := [root for root in roots if not root.exists() and not _has(before, top, root)]):
        raise InvalidInput(f"The repository has no {missing[0].relative_to(top)} to guard.")
    if not before.files or set(before.files) <= set(after.files):
        return None
    suite = next(filter(None, (inputs.suite([root], None) for root in roots if root.exists())), None)
    judge = LocalJudge(progress)
    report = run.check(before, after, suite=suite, with_new=False, judge=judge, progress=progress)
    _mark(report, roots, judge)
    if accept and report.failed:
        first = top / next((finding.claim.file for finding in report.claims if finding.fails), ".")
        home = next((root for root in roots if first.is_relative_to(root)), roots[0])
        accepted.add(inputs.beside([home], "accepted"), report, accept)
        _mark(report, roots, judge)
    return report


def _revisions(top: Path, base: str | None) -> list[tuple[str, str | None]]:
    """The earlier and the later, each with its label. None stands for nothing, as before the first commit."""
    # pre-commit sets these when it runs for a push.
    base, head = base or os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF") or "HEAD"
    if not base:
        return [("HEAD", git.head(top)), ("the commit", git.staged_tree(top))]
    is_new_branch = not base.strip("0")
    return [(base, None if is_new_branch else git.merge_base(top, base, head)), (head, head)]


def _source(top: Path, roots: list[Path], label: str, revision: str | None) -> Side:
    found = {}
    for root in roots:
        for file in git.collect(root, revision, limits.CHECK_BYTES, may_be_absent=True) if revision else ():
            name = (root if file.alone else root / file.name).relative_to(top).as_posix()
            found[name] = File(name, file.content)
    return Side(label, [file for file in found.values() if not file.why_skipped])


def _has(source: Side, top: Path, root: Path) -> bool:
    return any((top / file.name).is_relative_to(root) for file in source.files)


def _mark(report: CheckReport, roots: list[Path], judge: LocalJudge) -> None:
    for known in inputs.known_losses(roots):
        known.apply(report)
    policy = GuardPolicy(report.going, report.fresh, judge)
    for finding in report.claims:
        finding.fails = policy.is_a_loss(finding)
    for probe in report.probes:
        probe.fails = bool(probe.passed_before)
