"""Putting what a rewrite lost back into the files, where it stood."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memconsole.core.errors import InvalidInput
from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking.report import CheckReport, EntryFinding, ReportedClaim
from memconsole.files.checking.versions import Side
from memconsole.files.formats import files, outline
from memconsole.files.formats.folders import File
from memconsole.files.formats.rows import Format
from memconsole.files.writeback import placing, sentences
from memconsole.files.writeback.layout import EDITABLE, Layout, Part, PartKind, Splice, spliced
from memconsole.text.split import Claim

# A note in these is one line, which can go back alone. The other formats have a syntax around their notes.
_BY_LINE = (Format.PASTED, Format.JSON_LINES)


@dataclass
class Restoration:
    contents: dict[str, bytes] = field(default_factory=dict)  # by each file's name in the later version
    restored: list[ReportedClaim] = field(default_factory=list)
    left: list[ReportedClaim] = field(default_factory=list)  # chosen, and in a file that cannot be edited in place


def choose(report: CheckReport, only: Sequence[str] = ()) -> list[ReportedClaim]:
    """What is lost or weakened, or else what the ids name. A changed claim is often an update, so it must be named."""
    if not only:
        gone = {found.entry for found in report.entries if found.verdict == Verdict.LOST}
        return [one for one in report.damage if one.verdict != Verdict.CHANGED or one.statement.entry in gone]
    ids = report.claim_ids(only)
    chosen = [finding for finding in report.claims if finding.id in ids and finding.verdict != Verdict.KEPT]
    if unknown := ids - {finding.id for finding in chosen}:
        raise InvalidInput(f"No loss has the id {min(unknown)[:40]!r}, so nothing was restored.")
    return chosen


def restore(before: Side, after: Side, report: CheckReport, chosen: list[ReportedClaim]) -> Restoration:
    result, wanted = Restoration(), {id(finding) for finding in chosen}
    present, entries = {file.name: file for file in after.files}, defaultdict(list)
    for found in report.entries:
        entries[found.entry.file].append(found)
    stood = {(one.statement.file, one.statement.claim) for one in report.claims}
    for file in before.files:
        loss = _Loss(file, entries[file.name], wanted)
        if loss.chosen:
            name = _successor(loss, before, after)
            now = File(name, result.contents.get(name, present[name].content if name in present else b""))
            is_as_checked = name not in result.contents
            is_deleted = is_as_checked and not now.content.strip() and loss.went_nowhere(stood)
            content = file.content if is_deleted else loss.undone_in(now, is_as_checked=is_as_checked)
            result.contents |= {} if content is None else {name: content}
            (result.left if content is None else result.restored).extend(loss.chosen)
    return result


def _successor(loss: "_Loss", before: Side, after: Side) -> str:
    """The file's name in the later version, which differs if it was renamed."""
    if after.files and after.files[0].alone:
        return after.files[0].name
    names, old_names = {file.name for file in after.files}, {file.name for file in before.files}
    homes = Counter(heir.file for one in loss.claims for heir in one.heirs[:1] if heir.file not in old_names)
    renamed = [name for name, count in homes.most_common(1) if 2 * count > len(loss.claims)]
    return renamed[0] if renamed and loss.file.name not in names else loss.file.name


class _Loss:
    """What one file of the earlier version lost."""

    def __init__(self, file: File, entries: list[EntryFinding], wanted: set[int]) -> None:
        self.file, self.entries, self.wanted = file, entries, wanted
        self.claims = [finding for found in entries for finding in found.claims]
        self.chosen = [finding for finding in self.claims if id(finding) in wanted]

    def went_nowhere(self, stood: set[tuple[str, Claim]]) -> bool:
        """Whether all its losses are chosen, and the rest is only in sentences that other files had already."""
        rest = [one for one in self.claims if id(one) not in self.wanted]
        is_chosen = all(one.verdict in (Verdict.KEPT, Verdict.CHANGED) for one in rest)
        return is_chosen and all((heir.file, heir.claim) in stood for one in rest for heir in one.heirs)

    def undone_in(self, now: File, *, is_as_checked: bool) -> bytes | None:
        """The file's content with the losses put back, or None if it cannot be edited in place."""
        if is_as_checked and self._was_only_cut(now):
            return self.file.content
        was, new = files.parse(self.file).format, files.parse(now).format if now.content.strip() else None
        is_markdown = was in EDITABLE and new in (*EDITABLE, Format.PASTED, None)
        if not is_markdown and not (was in _BY_LINE and new in (was, None)):
            return None
        old, present = (Layout(file.content.decode(), is_markdown=is_markdown) for file in (self.file, now))
        mending = _Mending(self, old, present, now.name, can_edit_lines=was != Format.JSON_LINES)
        return spliced(present.content, mending.splices()).encode()

    def _was_only_cut(self, now: File) -> bool:
        """Lines went and none came, all the losses are chosen, and nothing moved to another file."""
        remaining = (line.strip() for line in outline.lines_of(self.file.content.decode()))
        lines = (line.strip() for line in outline.lines_of(now.content.decode()))
        kept = [one for one in self.claims if id(one) not in self.wanted]
        stayed = all(one.verdict == Verdict.KEPT and all(h.file == now.name for h in one.heirs) for one in kept)
        return stayed and all(line in remaining for line in lines if line)


class _Mending:
    """The edits to one file. A part that is gone comes back whole, and one that is still there gets its sentences."""

    def __init__(self, loss: _Loss, old: Layout, new: Layout, name: str, *, can_edit_lines: bool) -> None:
        self.loss, self.old, self.new, self.name = loss, old, new, name
        self.by_part: dict[Part, list[ReportedClaim]] = defaultdict(list)
        for finding in loss.claims:
            self.by_part[old.at(finding.statement.line)].append(finding)
        self._heir_of = Counter(heir for finding in loss.claims for heir in finding.heirs)
        self.whole = set(self._parts_of_gone_entries())
        standing = {part: found for part, found in self.by_part.items() if part not in self.whole and can_edit_lines}
        reworded = {part: heir for part, found in standing.items() if (heir := self._continued_in(found))}
        self.same = placing.twins(old, new, reworded)

    def splices(self) -> Iterator[Splice]:
        wanted = {part: part.text for part in self.whole if part not in self.same}
        for part, findings in self.by_part.items():
            chosen = [finding for finding in findings if self._is_chosen(finding)]
            if not chosen or part in wanted:
                continue
            twin = self.same.get(part)
            if twin and twin.key != part.key:
                yield from (self._sentence_back(finding, part, twin) for finding in chosen)
            else:  # with a twin, its words now stand where they say something else
                unchosen = [one for one in findings if one.verdict != Verdict.KEPT and not self._is_chosen(one)]
                wanted[part] = sentences.without([one.statement.claim.text for one in unchosen], part)
        if self.old.parts[0].shape == PartKind.FRONT_MATTER and not self.new.parts:
            wanted[self.old.parts[0]] = self.old.parts[0].text
        yield from placing.insertions(wanted, self.old, self.new, self.same)

    def _is_chosen(self, finding: ReportedClaim) -> bool:
        return id(finding) in self.loss.wanted

    def _parts_of_gone_entries(self) -> Iterator[Part]:
        """Yields the parts of the entries that are gone, with their date lines and all else that makes no claim."""
        for found in self.loss.entries:
            if found.verdict == Verdict.LOST and all(map(self._is_chosen, found.damage)) and found.damage:
                own = {self.old.at(finding.statement.line) for finding in found.claims}
                top = self.old.at(found.entry.line)
                yield from own
                yield from _claimless_under(top, own, self.by_part) if found.entry.heading else ()

    def _continued_in(self, findings: list[ReportedClaim]) -> Part | None:
        """The part that still has one of these claims, or what can be turned back into one."""
        for finding in findings:
            is_there = finding.verdict == Verdict.KEPT or self._is_an_edit(finding)
            if is_there and finding.heirs and finding.heirs[0].file == self.name:
                heir = self.new.at(finding.heirs[0].line)
                return heir if heir.shape in (PartKind.PARAGRAPH, PartKind.ITEM, PartKind.HEADING) else None
        return None

    def _is_an_edit(self, finding: ReportedClaim) -> bool:
        """Whether one sentence took its place, and holds nothing that replacing it would lose."""
        if len(finding.heirs) != 1 or self._heir_of[finding.heirs[0]] > 1:
            return False
        is_trimmed = sentences.is_cut_from(finding.heirs[0].claim.text, finding.statement.claim.text)
        return is_trimmed or finding.verdict == Verdict.CHANGED

    def _sentence_back(self, finding: ReportedClaim, part: Part, twin: Part) -> Splice:
        text = sentences.source(finding.statement.claim.text, part)
        if self._is_an_edit(finding) and (span := self._heir_span(finding, twin)):
            return Splice(*span, text)
        if twin.shape in (PartKind.HEADING, PartKind.FRONT_MATTER):
            return Splice(twin.stop, twin.stop, f"\n{text}\n\n".replace("\n", self.new.newline))
        siblings = self.by_part[part]
        at = next(position for position, one in enumerate(siblings) if one is finding)
        for earlier in reversed(siblings[:at]):
            if span := self._heir_span(earlier, twin):
                return Splice(span[1], span[1], f" {text}")
        start = twin.start + sentences.body_start(twin.text)
        return Splice(start, start, f"{text} ")

    def _heir_span(self, finding: ReportedClaim, twin: Part) -> tuple[int, int] | None:
        span = sentences.find(finding.heirs[-1].claim.text, twin) if finding.heirs else None
        return (twin.start + span[0], twin.start + span[1]) if span else None


def _claimless_under(top: Part, own: set[Part], claimed: dict[Part, list[ReportedClaim]]) -> Iterator[Part]:
    """Yields the parts under a heading that make no claim. It stops at a section that is another entry."""
    inner = [part for part in (top, *top.descendants()) if part in claimed]
    if top in own or not inner or not own.isdisjoint(inner):
        yield top
        for child in top.children:
            yield from _claimless_under(child, own, claimed)
