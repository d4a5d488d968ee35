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
    result, wanted = Restoration(), set(chosen)
    present, entries = {file.name: file.content for file in after.files}, defaultdict(list)
    for found in report.entries:
        entries[found.entry.file].append(found)
    stood = {(one.statement.file, one.statement.claim) for one in report.claims}
    for file in before.files:
        claims = [finding for found in entries[file.name] for finding in found.claims]
        if own := [finding for finding in claims if finding in wanted]:
            name = _successor(file, claims, before, after)
            now = File(name, result.contents.get(name, present.get(name, b"")))
            rest = [finding for finding in claims if finding not in wanted]
            is_whole = name not in result.contents and _comes_back_whole(file, now, rest, stood)
            content = file.content if is_whole else _mended(file, now, entries[file.name], wanted)
            result.contents |= {} if content is None else {name: content}
            (result.left if content is None else result.restored).extend(own)
    return result


def _successor(file: File, claims: list[ReportedClaim], before: Side, after: Side) -> str:
    """The file's name in the later version, which differs if it was renamed."""
    if after.files and after.files[0].alone:
        return after.files[0].name
    names, old_names = {one.name for one in after.files}, {one.name for one in before.files}
    homes = Counter(heir.file for one in claims for heir in one.heirs[:1] if heir.file not in old_names)
    renamed = [name for name, count in homes.most_common(1) if 2 * count > len(claims)]
    return renamed[0] if renamed and file.name not in names else file.name


def _comes_back_whole(file: File, now: File, unchosen: list[ReportedClaim], stood: set[tuple[str, Claim]]) -> bool:
    """All its losses are chosen, and it was only cut, or deleted with the rest in sentences that `stood` already."""
    verdicts, heirs = {one.verdict for one in unchosen}, [heir for one in unchosen for heir in one.heirs]
    went_nowhere = verdicts <= {Verdict.KEPT, Verdict.CHANGED} and all((one.file, one.claim) in stood for one in heirs)
    if went_nowhere and not now.content.strip():
        return True
    remaining, lines = (map(str.strip, outline.lines_of(one.content.decode())) for one in (file, now))
    stayed = verdicts <= {Verdict.KEPT} and all(heir.file == now.name for heir in heirs)
    return stayed and all(line in remaining for line in lines if line)


def _mended(file: File, now: File, entries: list[EntryFinding], wanted: set[ReportedClaim]) -> bytes | None:
    """The file's content with the losses put back, or None if it cannot be edited in place."""
    was, new = files.parse(file).format, files.parse(now).format if now.content.strip() else None
    is_markdown = was in EDITABLE and new in (*EDITABLE, Format.PASTED, None)
    if not is_markdown and not (was in _BY_LINE and new in (was, None)):
        return None
    old, present = (Layout(one.content.decode(), is_markdown=is_markdown) for one in (file, now))
    splices = _Mending(entries, wanted, old, present).splices(now.name, can_edit_lines=was != Format.JSON_LINES)
    return spliced(present.content, splices).encode()


class _Mending:
    """The edits to one file. A part that is gone comes back whole, and one that is still there gets its sentences."""

    def __init__(self, entries: list[EntryFinding], chosen: set[ReportedClaim], old: Layout, new: Layout) -> None:
        self.entries, self.chosen, self.old, self.new = entries, chosen, old, new
        claims = [finding for found in entries for finding in found.claims]
        self.by_part: dict[Part, list[ReportedClaim]] = defaultdict(list)
        for finding in claims:
            self.by_part[self.old.at(finding.statement.line)].append(finding)
        self._heir_of = Counter(heir for finding in claims for heir in finding.heirs)

    def splices(self, name: str, *, can_edit_lines: bool) -> Iterator[Splice]:
        whole = set(self._parts_of_gone_entries())
        standing = {part: found for part, found in self.by_part.items() if part not in whole and can_edit_lines}
        continued = {part: heir for part, found in standing.items() if (heir := self._continued_in(found, name))}
        reworded = {part: heir for part, heir in continued.items() if self._has_mostly_stayed(part)}
        same = placing.twins(self.old, self.new, reworded, continued)
        wanted = {part: part.text for part in whole if part not in same}
        for part, findings in self.by_part.items():
            chosen = [finding for finding in findings if finding in self.chosen]
            if not chosen or part in wanted:
                continue
            twin = same.get(part)
            if twin and twin.key != part.key:
                yield from (self._sentence_back(finding, part, twin) for finding in chosen)
            else:  # with a twin, its words now stand where they say something else
                unchosen = [one for one in findings if one.verdict != Verdict.KEPT and one not in self.chosen]
                wanted[part] = sentences.without([one.statement.claim.text for one in unchosen], part)
        if self.old.parts[0].shape == PartKind.FRONT_MATTER and not self.new.parts:
            wanted[self.old.parts[0]] = self.old.parts[0].text
        yield from placing.insertions(wanted, self.old, self.new, same)

    def _parts_of_gone_entries(self) -> Iterator[Part]:
        """Yields the parts of the entries that are gone, with their date lines and all else that makes no claim."""
        for found in self.entries:
            if found.verdict == Verdict.LOST and self.chosen.issuperset(found.damage) and found.damage:
                own = {self.old.at(finding.statement.line) for finding in found.claims}
                top = self.old.at(found.entry.line)
                yield from own
                yield from _claimless_under(top, own, self.by_part) if found.entry.heading else ()

    def _continued_in(self, findings: list[ReportedClaim], name: str) -> Part | None:
        """The part that still has one of these claims, or what can be turned back into one."""
        for finding in findings:
            if self._is_there(finding) and finding.heirs and finding.heirs[0].file == name:
                heir = self.new.at(finding.heirs[0].line)
                return heir if heir.shape in (PartKind.PARAGRAPH, PartKind.ITEM, PartKind.HEADING) else None
        return None

    def _has_mostly_stayed(self, part: Part) -> bool:
        findings = [finding for one in (part, *part.descendants()) for finding in self.by_part.get(one, ())]
        return 2 * sum(map(self._is_there, findings)) >= len(findings)

    def _is_there(self, finding: ReportedClaim) -> bool:
        return finding.verdict == Verdict.KEPT or self._is_an_edit(finding)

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
        for earlier in reversed(siblings[: siblings.index(finding)]):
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
