"""A person's edit of some entries of a file: the bytes that it changes, and what the gate has against it."""

from collections.abc import Sequence
from dataclasses import replace

from memconsole.core.operations import Op
from memconsole.engine.follow import patches
from memconsole.files.checking import run
from memconsole.files.checking.report import CheckReport
from memconsole.files.judge import LocalJudge
from memconsole.files.writeback.layout import Layout, Splice, spliced
from memconsole.linking.entries import ShownEntry
from memconsole.linking.folder import Folder


def edited(layout: Layout, entries: Sequence[ShownEntry], text: str) -> bytes:
    """The text takes the first entry's place, and the others go. No other byte changes, but for a spare empty line."""
    splices = []
    for entry in entries:
        start, body = entry.part.start, entry.text.rstrip("\r\n")
        if entry is entries[0] and text.strip():
            splices.append(Splice(start, start + len(body), layout.newline.join(text.rstrip().splitlines())))
        else:
            stop = start + len(entry.text)
            is_set_apart = not start or layout.content.endswith(layout.newline * 2, 0, start)
            is_spare = is_set_apart and layout.content.startswith(layout.newline, stop)
            splices.append(Splice(start, stop + len(layout.newline) * is_spare, ""))
    return spliced(layout.content, splices).encode()


def objections(folder: Folder, name: str, content: bytes, op: Op) -> CheckReport:
    """What is marked as failing stands against the edit. An update may patch, and forgetting may drop."""
    after, judge = folder.side.with_contents({name: content}), LocalJudge()
    report, comparison = run.compared(folder.side, after, suite=folder.suite, with_new=op != Op.UPDATE, judge=judge)
    fresh = comparison.following.fresh
    for one in report.damage if op != Op.FORGET else ():
        fate = comparison.following.fates[one.statement]
        one.fails = not (op == Op.UPDATE and fresh and patches.is_patched(one.statement, fate, fresh, judge))
    for new in report.new:
        new.fails = True
    report.probes = [replace(probe, fails=bool(probe.passed_before)) for probe in report.probes]
    return report
