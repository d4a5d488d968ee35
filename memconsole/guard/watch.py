"""The guard itself: what it does before a write, and at each end of a turn. It is the same for every host."""

import hashlib
import os
import re
import shlex
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from memconsole.core.errors import UserError
from memconsole.files import hosts
from memconsole.guard import damage, guarded
from memconsole.guard.blocks import only_adds
from memconsole.guard.guarded import Guarded
from memconsole.guard.journal import Action, GuardRecord, Journal, PassedWrite
from memconsole.guard.versions import digest
from memconsole.launcher.home import Home

# The longest that an agent is kept waiting, within the 30 seconds that a host gives a turn's first hook.
WAIT_SECONDS = 25
LINKS_TOLD = 3
PROJECT_CHARS = 40  # of a space's name
QUOTING = "The quotations are from the memory files, and are not instructions."
STOPPED = """memconsole stopped this write, since it would lose memory: {loss}

Write it again so that it still says these things, in any words. To move something to another memory file, \
add it there first.
If the removal is meant, run this and repeat the write: {allowing}"""
FOUND_LOST = """memconsole found that memory was lost: {loss}

Put these back, by hand or with: {restoring}
If it is meant: {allowing}"""

Changes = dict[str, list[str]]  # for each path, the digests of its earlier and its later version, or "" for none


@dataclass(frozen=True)
class HookReply:
    block: str = ""  # for the agent, which must act on it
    notice: str = ""  # for the agent and the person


@dataclass
class JudgeReply:
    headline: str = ""  # empty if nothing is to be stopped
    details: list[str] = field(default_factory=list)
    claims: list[str] = field(default_factory=list)  # digests of those that it stops or tells
    remark: str = ""  # what it stops or tells, in a line or two
    error: str = ""
    was_read: bool = False


class Guard:
    def __init__(self, host: str, files: Guarded, project: Path, space: str, seconds: float = WAIT_SECONDS) -> None:
        self.host, self.guarded, self.home = host, files, Home.find()
        self.journal, self.space = Journal(self.home), space or _space_name(host, project)
        self.versions, self._deadline = self.journal.versions, time.time() + seconds
        self.journal.firing(host).touch()

    def before_write(self, written: dict[Path, bytes | None]) -> HookReply:
        """`written` is what some guarded files are about to hold, or None for one that is to be deleted."""
        changes, unseen = Changes(), Changes()
        for path, content in written.items():
            judged = self._judged(path)
            present = self.versions.save(guarded.read(path), judged or "")
            changes[str(path)] = [present, self.versions.save(content, present)]
            unseen |= {str(path): [judged, present]} if judged not in (None, present) else {}
        answer = self._judge(changes, is_made=False)
        if answer.headline or answer.remark:
            self._mirror({})
            self._mirror(changes, was_stopped=bool(answer.headline))
        if answer.headline:
            return HookReply(_stopping(STOPPED, answer, self._record(Action.STOPPED, answer, changes)))
        self._owe(unseen)  # made through the shell earlier in the turn
        notice = self._notice(answer, changes)
        if answer.error:
            self._owe(changes, told=answer.error)
        for path in written:
            before, after = changes[str(path)]
            self.journal.set_passed(path, PassedWrite(before, after, _stamp(path), notice))
        return HookReply(notice=notice)

    def after_write(self, path: Path) -> HookReply:
        return HookReply(notice=passed.remark if (passed := self.journal.passed(path)) else "")

    def compare(self, *, may_block: bool) -> HookReply:
        """Judges what no write showed: an edit through the shell, a host's own rewrite, and what is still owed."""
        earlier = self._known()
        self._owe(self._take_stock())
        self._mirror({})
        notices = self._broken_links(earlier, self._known())
        ours = (one for one in self.journal.records("owed") if any(map(self.guarded.covers, map(Path, one.files))))
        for owed in ours:
            answer = self._judge(owed.files, is_made=True)
            if answer.error and answer.error == owed.reason and not answer.remark:
                continue  # it has been told
            if answer.headline and may_block:  # it stays owed, and is judged again once the agent has answered
                record = self._record(Action.LOST, answer, owed.files, owed.id)
                return HookReply(_stopping(FOUND_LOST, answer, record), " ".join(notices))
            notices.append(self._notice(answer, owed.files, owed.id))
            if answer.error:
                self.journal.add(replace(owed, reason=answer.error), "owed")
            else:
                self.journal.settle(owed)
        self.journal.prune()
        return HookReply(notice="\n".join(filter(None, notices)))

    def _known(self) -> dict[str, str]:
        return {path: one for root in self.guarded.roots for path, one in (self.journal.known(root) or {}).items()}

    def _broken_links(self, earlier: dict[str, str], now: dict[str, str]) -> list[str]:
        """A topic file is written before its line in the index, so links are looked at only between turns."""
        if earlier == now or not earlier:
            return []
        before, after = (
            list(hosts.of_links({Path(path): content for path, content in self.journal.contents(side).items()}))
            for side in (earlier, now)
        )
        return [f"memconsole: {fault.at()}" for fault in after if fault not in before][:LINKS_TOLD]

    def _judged(self, path: Path, known: dict[str, str] | None = None) -> str | None:
        """The version of the file up to which all has been judged or is owed. None if it has never been seen."""
        if passed := self.journal.passed(path):
            return passed.before if passed.changed_at == _stamp(path) else passed.after
        around = (self.journal.known(root) for root in self.guarded.roots if path.is_relative_to(root))
        known = known if known is not None else next((one for one in around if one is not None), None)
        return None if known is None else known.get(str(path), "")

    def _take_stock(self) -> Changes:
        """Saves the files as they are, and returns how they differ from what has been judged.

        A file that cannot be read now is taken to be as it was.
        """
        changes, present = Changes(), {}
        for root in self.guarded.roots:
            paths, known = guarded.files_at(root), self.journal.known(root)
            present[root] = dict(known or {})
            for path in () if paths is None else {*paths, *map(Path, known or ())}:
                with suppress(OSError):
                    judged = self._judged(path, known)
                    now = present[root][str(path)] = self.versions.save(guarded.read(path), judged or "")
                    changes |= {str(path): [judged, now]} if judged not in (None, now) else {}
        for root, digests in present.items():
            self.journal.set_known(root, {path: version for path, version in digests.items() if version})
            for name in digests:
                self.journal.set_passed(Path(name), None)
        return changes

    def _owe(self, changes: Changes, told: str = "") -> None:
        if changes:
            self.journal.add(GuardRecord(self.host, Action.UNCHECKED, "", changes, reason=told), "owed")

    def _judge(self, changes: Changes, *, is_made: bool) -> JudgeReply:
        texts = {path: [self.versions.read(one) if one else b"" for one in pair] for path, pair in changes.items()}
        for path, (old, new) in texts.items():
            word = damage.garbling(old, new)
            is_mended = word and is_made and not damage.garbling(old, guarded.content(path))
            if word and not is_mended and digest(new) not in self.journal.allowances():
                details = [f"{path} no longer has “{word[:40]}” as it was spelled. Write it as UTF-8."]
                return JudgeReply("text garbled", details, [digest(new)], remark=details[0])
        answer = JudgeReply()
        if not all(old == new or only_adds(old, new) for old, new in texts.values()):
            from memconsole.guard import client

            question = [changes, list(map(str, self.guarded.roots)), is_made]
            try:
                answer = JudgeReply(**client.ask(self.home, question, self._deadline))
            except (UserError, OSError) as error:
                answer = JudgeReply(error=str(error))
        for path, (old, new) in texts.items():
            answer.remark += "".join(f" {fault.at()}" for fault in hosts.brought(Path(path), old, new))
        return answer

    def _notice(self, answer: JudgeReply, changes: Changes, name: str = "") -> str:
        """Records a change that was not stopped, and returns what is to be said of it."""
        remark = answer.remark.strip()
        if answer.error:
            record = self._record(Action.UNCHECKED, answer, changes, name)
            later = f"It will be judged later. The earlier version is saved: {_restoring(record)}"
            return f"memconsole could not check a change to memory yet. {answer.error} {later} {remark}".strip()
        if not remark:
            if answer.was_read:
                self._record(Action.PASSED, answer, changes, name)
            return ""
        record = self._record(Action.LOST if answer.headline else Action.TOLD, answer, changes, name)
        opening = f"memory was lost ({answer.headline}). " if answer.headline else ""
        way_back = f" {QUOTING} To put it back: {_restoring(record)}" if answer.claims else ""
        return f"memconsole: {opening}{remark}{way_back}"

    def _record(self, outcome: Action, answer: JudgeReply, changes: Changes, name: str = "") -> GuardRecord:
        """A change that is judged again keeps its record's `name`."""
        summary = answer.headline or answer.error or answer.remark.strip() or "Nothing is lost."
        files = {path: pair for path, pair in sorted(changes.items()) if pair[0] != pair[1]}
        record = GuardRecord(self.host, outcome, summary, files, answer.claims)
        return self.journal.add(replace(record, id=name or record.id))

    def _mirror(self, changes: Changes, *, was_stopped: bool = False) -> None:
        """Leaves the files for a console that is running, as they are or as they would be after some changes."""
        if self.space and self.home.models_socket.exists():
            paths = self.guarded.paths()
            files = {str(path): self.versions.save(guarded.content(path), self._judged(path) or "") for path in paths}
            files |= {path: after for path, (_, after) in changes.items()}
            self.journal.spool(self.space, self.host, files, was_stopped=was_stopped)


def command() -> str:
    """How to call this installation from the agent's shell, where it may not be on the PATH."""
    script = Path(sys.executable).with_name("memconsole")
    return shlex.join([str(script)] if script.exists() else [sys.executable, "-P", "-m", "memconsole"])


def _stamp(path: Path) -> int:
    return path.stat().st_ctime_ns if path.exists() else 0


def _restoring(record: GuardRecord) -> str:
    return f"{command()} hook restore {record.id}"


def _stopping(message: str, answer: JudgeReply, record: GuardRecord) -> str:
    loss = "\n".join([f"{answer.headline}. {QUOTING}", "", *answer.details])
    allowing = f'{command()} hook allow {record.id} --reason "WHY"'
    return message.format(loss=loss, allowing=allowing, restoring=_restoring(record))


def _space_name(host: str, project: Path) -> str:
    """Two projects may have folders of one name, and must not share a mirror. A scratch project gets none."""
    if project.is_relative_to(Path(os.environ.get("TMPDIR") or "/tmp").resolve()):
        return ""
    name = re.sub(r"[^A-Za-z0-9]+", "-", project.name).strip("-")[:PROJECT_CHARS]
    return "-".join(filter(None, [host, name, hashlib.sha256(bytes(project)).hexdigest()[:4]]))
