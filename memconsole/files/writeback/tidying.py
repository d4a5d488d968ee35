"""A clean-up of Markdown memory files, under the same check as anyone else's rewrite."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from memconsole.core.errors import InvalidInput
from memconsole.core.text import plural, tokens_in
from memconsole.engine.ask import answers
from memconsole.engine.ask.answers import Broken
from memconsole.engine.comparing.compare import Verdict
from memconsole.engine.follow.following import Progress, quietly
from memconsole.engine.propose import finished
from memconsole.files import hosts
from memconsole.files.checking import context, probing, versions
from memconsole.files.checking.findings import Comparison
from memconsole.files.checking.report import ProbeOutcome
from memconsole.files.checking.run import Suite
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.versions import Side, Version
from memconsole.files.formats import files
from memconsole.files.formats.folders import File
from memconsole.files.formats.probes import ProbeSpec
from memconsole.files.judge import LocalJudge
from memconsole.files.writeback import moving
from memconsole.files.writeback.cutting import Cutter
from memconsole.files.writeback.layout import EDITABLE, Splice
from memconsole.files.writeback.proposing import Cut, Why, is_guarded, propose
from memconsole.files.writeback.shortening import Shortened, shorten
from memconsole.files.writeback.writer import Writer
from memconsole.text.logs import is_dated

# Each claim is compared with every other by embedding, and with a few by the judge.
MOST_CLAIMS = 20_000


@dataclass
class Tidied:
    contents: dict[str, bytes]
    cuts: list[Cut]
    stopped: list[Cut]  # the check found a loss in them
    disputes: list[tuple[PlacedClaim, PlacedClaim]]
    tokens: tuple[int, int]
    shortened: Shortened
    broken_probes: list[ProbeOutcome]
    finished: int  # entries, whether or not they are archived
    too_large: list[str]  # files that no move would fit

    @property
    def summary(self) -> str:
        counts = Counter(cut.why for cut in self.cuts)
        routine = {id(one.note) for cut in self.cuts if cut.why == Why.ROUTINE for one in cut.statements}
        done = {
            f"{plural(counts[Why.REPEAT], 'repeat')} dropped": counts[Why.REPEAT],
            f"{plural(counts[Why.OUTDATED], 'outdated fact')} dropped": counts[Why.OUTDATED],
            f"{len(routine) + counts[Why.ROUTINE]:,} routine entries rolled up into {counts[Why.ROUTINE]:,}": routine,
            f"{plural(counts[Why.SHORTER], 'passage')} shortened": counts[Why.SHORTER],
            f"{plural(self.finished, 'finished entry', 'finished entries')} archived": counts[Why.FINISHED],
            f"{plural(counts[Why.OVERSIZE], 'file')} fitted by moving sections out": counts[Why.OVERSIZE],
        }
        said = ", ".join(words for words, count in done.items() if count)
        return f"{said}. {self.tokens[0]:,} → {self.tokens[1]:,} tokens." if said else "Nothing to tidy."


class Files:
    """The Markdown files of a memory, from which claims can be cut. Those in other formats are left as they are.

    Each is to fit the `budget` of tokens, or else what its host loads.
    """

    def __init__(self, source: Side, path: Path = Path(), budget: int | None = None) -> None:
        markdown = [file for file in source.files if not file.why_skipped and files.parse(file).format in EDITABLE]
        if not markdown:
            raise InvalidInput(f"{source.label} has no Markdown file to tidy.")
        names = {moving.archive_of(file.name) for file in markdown}
        self.archives = {file.name: file for file in markdown if file.name in names}
        self.source = Side(source.label, [file for file in markdown if file.name not in self.archives])
        self.path, self.budget, self._is_alone = path.absolute(), budget, markdown[0].alone
        self.version = self.read({})
        self.statements, by_file = self.version.statements, defaultdict(list)
        for one in self.statements:
            by_file[one.file].append(one)
        self.cutters = {one.name: Cutter(one.content.decode(), by_file[one.name]) for one in self.source.files}

    def without(self, cuts: list[Cut]) -> dict[str, bytes]:
        """The contents of the files that the cuts touch or make."""
        going = {one for cut in cuts if cut.why not in (Why.SHORTER, Why.OVERSIZE) for one in cut.statements}
        splices = defaultdict[str, list[Splice]](list, {one.file: [] for cut in cuts for one in cut.statements})
        for cut in cuts:
            if cut.splice:
                splices[(cut.relies_on or cut.statements[0]).file].append(cut.splice)
        texts = {name: self.cutters[name].without(going, splices[name]) for name in sorted(splices)}
        over = {one for cut in cuts if cut.why == Why.FINISHED for one in cut.statements}
        for name in sorted({one.file for one in over}):
            archive = self.archives.get(moving.archive_of(name), File("", b"")).content.decode()
            texts |= moving.archived(name, self.cutters[name], over, texts[name], archive)
        for name in (cut.statements[0].file for cut in cuts if cut.why == Why.OVERSIZE):
            texts |= moving.fitted(name, texts[name], partial(self.fits, name), partial(self.has, made=texts))
        return {name: text.encode() for name, text in texts.items()}

    def fits(self, name: str, text: str) -> bool:
        limit = hosts.load_limit(self.path if self._is_alone else self.path / name)
        return tokens_in(text) <= self.budget if self.budget else not limit or limit.share(text) <= 1

    def has(self, name: str, made: Container[str] = ()) -> bool:
        return name in made or os.path.lexists((self.path.parent if self._is_alone else self.path) / name)

    def read(self, contents: dict[str, bytes]) -> Version:
        side = self._with(contents)
        return versions.read(side, side, with_times=True)[0]

    def tokens(self, contents: dict[str, bytes]) -> int:
        return sum(tokens_in(file.content.decode()) for file in self._with(contents).files)

    def _with(self, contents: dict[str, bytes]) -> Side:
        """An archive is no part of the memory."""
        names = (name for name in contents if name in self.cutters or not name.endswith(moving.ARCHIVE_ENDING))
        return self.source.with_contents({name: contents[name] for name in names})


def tidy(
    held: Files, suite: Suite | None, progress: Progress, is_wanted: Callable[[Cut], bool], writer: Writer | None
) -> Tidied:
    judge = LocalJudge(progress)
    if len(held.statements) > MOST_CLAIMS:
        raise InvalidInput(f"{held.source.label} has more than {MOST_CLAIMS:,} claims. Tidy it in parts.")
    over = _finished(held, judge)
    archived = [one for cut in over if is_wanted(cut) for one in cut.statements]
    taken = set(archived)
    proposed, disputes = propose([one for one in held.statements if one not in taken], held.cutters, judge, progress)

    cuts = wanted = list(filter(is_wanted, proposed))
    while harmful := _harmful(cuts, held, judge, progress):
        cuts = [cut for cut in cuts if cut not in harmful]
    stopped = [cut for cut in wanted if cut not in cuts]

    taken |= {one for cut in cuts for one in cut.touched}
    shortened = shorten(held.cutters, taken, writer, judge, progress, is_wanted) if writer else Shortened()
    cuts = sorted([*cuts, *shortened.cuts], key=lambda cut: (cut.statements[0].file, cut.statements[0].line))
    cuts += [Cut(Why.FINISHED, archived)] if archived else []
    too_large = list(filter(is_wanted, _oversize(held, cuts)))
    unfit = _oversize(held, [*cuts, *too_large]) if too_large else []
    cuts += [cut for cut in too_large if all(cut.statements != other.statements for other in unfit)]
    contents = held.without(cuts)
    tokens, broken = (held.tokens({}), held.tokens(contents)), broken_probes(held, cuts, suite, judge, progress)
    left = [cut.statements[0].file for cut in too_large if cut not in cuts]
    return Tidied(contents, cuts, stopped, disputes, tokens, shortened, broken, len(over), left)


def broken_probes(
    held: Files, cuts: list[Cut], suite: Suite | None, judge: LocalJudge, progress: Progress = quietly
) -> list[ProbeOutcome]:
    if not suite or not cuts:
        return []
    outcomes = probing.run(suite.file, held.version.notes, held.read(held.without(cuts)).notes, judge, progress)
    return [probe for probe in outcomes if probe.passed_before]


def misanswered(held: Files, contents: dict[str, bytes], suite: Suite, writer: Writer) -> list[Broken[ProbeSpec]]:
    """The probes that the writer answers from what a host loads now, and would not afterwards."""
    probes = [probe for probe in suite.file.probes if probe.claims and not probe.as_of]
    return answers.broken(writer, *context.before_and_after(held.path, held.source, contents, probes))


def _finished(held: Files, judge: LocalJudge) -> list[Cut]:
    """A cut for each entry. A day's notes are history already, and a file that is not ours cannot be an archive."""
    found, today = [], datetime.now().astimezone().date()
    for name, cutter in held.cutters.items():
        if not is_dated(name) and ((archive := moving.archive_of(name)) in held.archives or not held.has(archive)):
            found += [Cut(Why.FINISHED, own) for own in moving.finished(cutter, today) if not is_guarded(own, judge)]
    return found if len(found) >= finished.FEWEST else []


def _oversize(held: Files, cuts: list[Cut]) -> list[Cut]:
    contents, firsts = held.without(cuts), {one.file: one for one in reversed(held.statements)}
    texts = {one.name: contents.get(one.name, one.content).decode() for one in held.source.files if one.name in firsts}
    return [Cut(Why.OVERSIZE, [firsts[name]]) for name, text in texts.items() if not held.fits(name, text)]


def _harmful(cuts: list[Cut], held: Files, judge: LocalJudge, progress: Progress) -> set[Cut]:
    """The cuts that cost a claim which they were not meant to: its own, or failing that those of its file."""
    cut_of = {one: cut for cut in cuts for one in cut.statements}
    meant = {one for one, cut in cut_of.items() if cut.why != Why.REPEAT}
    comparison = Comparison(held.statements, held.read(held.without(cuts)).statements, judge)
    findings = comparison.findings([one for one in comparison.following.open if one not in meant], progress)
    harmful = set()
    for lost in (finding.statement for finding in findings if finding.verdict != Verdict.KEPT):
        beside = [cut for one, cut in cut_of.items() if one.file == lost.file]
        nearest = min(beside or cuts, key=lambda cut: min(abs(one.line - lost.line) for one in cut.statements))
        harmful.add(cut_of.get(lost, nearest))
    return harmful
