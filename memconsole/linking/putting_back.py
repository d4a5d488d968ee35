"""Putting what a change lost back into a watched folder."""

import shlex

from consolidation.models import Run
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import Actor
from memconsole.files.checking import run as checks
from memconsole.files.checking.versions import Side
from memconsole.files.writeback import restoring
from memconsole.guard.private import write
from memconsole.health import sources
from memconsole.linking.folder import Folder
from memconsole.text.editing import words_of
from reviews.queues import losses


def put_back(folder: Folder, run: Run, person: Actor) -> int:
    """Returns how many claims are back. What other changes have dropped since stays out."""
    before, after = _before(folder, run), folder.side
    missing = {tuple(words_of(one.claim)) for one in losses.missing(folder.space, [run])[run.id]}
    report = checks.check(before, after, with_new=False)
    lost = {one.statement for one in report.damage if tuple(words_of(one.statement.claim.text)) in missing}
    deleted = {statement.file for statement in lost} - {file.name for file in after.files}
    chosen = [one for one in report.damage if one.statement in lost or one.statement.file in deleted]
    done = restoring.restore(before, after, report, chosen)
    if not done.contents:
        raise Conflict("Its files cannot be edited in place." if done.left else "The files lack none of it now.")
    folder.write(done.contents, person, before)
    return len(done.restored)


def command(folder: Folder, run: Run) -> str:
    """The same from a terminal, or "" if the earlier version is not kept. That is laid out as files for it."""
    earlier = folder.history.before(run)
    replayed = folder.space.replayed_commits.filter(run__lt=run.id).order_by("run").last()
    if replayed and (not earlier or earlier.run == str(replayed.run_id)):
        return shlex.join(["memconsole", "restore", str(folder.path), "--git", replayed.commit])
    if not earlier:
        return ""
    copy, files = sources.copies(folder.space) / f"before-{run.id}", _before(folder, run).files
    for file in files:
        (copy / file.name).parent.mkdir(parents=True, exist_ok=True)
        write(copy / file.name, file.content)
    earlier_path = copy / files[0].name if files[0].alone else copy
    return shlex.join(["memconsole", "restore", str(earlier_path), str(folder.path)])


def _before(folder: Folder, run: Run) -> Side:
    if not (version := folder.history.before(run)):
        raise Conflict("The console has no copy of the files from before that change.")
    is_alone = not folder.path.is_dir() and list(version.files) == [folder.path.name]
    return Side("the earlier version", folder.history.files_of(version, alone=is_alone))
