"""A clean-up of Markdown memory files, under the same check as anyone else's rewrite."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from memconsole.core.errors import InvalidInput
from memconsole.core.text import plural, tokens_in
from memconsole.engine.comparing.compare import Verdict
from memconsole.engine.follow.following import Progress
from memconsole.files.checking import probing, versions
from memconsole.files.checking.findings import Comparison
from memconsole.files.checking.report import ProbeOutcome
from memconsole.files.checking.run import Suite
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.versions import Side, Version
from memconsole.files.formats import files
from memconsole.files.judge import LocalJudge
from memconsole.files.writeback.cutting import Cutter
from memconsole.files.writeback.layout import EDITABLE, Splice
from memconsole.files.writeback.proposing import Cut, Why, propose
from memconsole.files.writeback.shortening import Shortened, shorten
from memconsole.files.writeback.writer import Writer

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
    broken_probes: list[ProbeOutcome] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = Counter(cut.why for cut in self.cuts)
        routine = {id(one.note) for cut in self.cuts if cut.why == Why.ROUTINE for one in cut.statements}
        done = {
            f"{plural(counts[Why.REPEAT], 'repeat')} dropped": counts[Why.REPEAT],
            f"{plural(counts[Why.OUTDATED], 'outdated fact')} dropped": counts[Why.OUTDATED],
            f"{len(routine) + counts[Why.ROUTINE]:,} routine entries rolled up into {counts[Why.ROUTINE]:,}": routine,
            f"{plural(counts[Why.SHORTER], 'passage')} shortened": counts[Why.SHORTER],
        }
        said = ", ".join(words for words, count in done.items() if count)
        return f"{said}. {self.tokens[0]:,} → {self.tokens[1]:,} tokens." if said else "Nothing to tidy."


class Files:
    """The Markdown files of a memory, from which claims can be cut. Those in other formats are left as they are."""

    def __init__(self, source: Side) -> None:
        markdown = [file for file in source.files if not file.why_skipped and files.parse(file).format in EDITABLE]
        if not markdown:
            raise InvalidInput(f"{source.label} has no Markdown file to tidy.")
        self.source = Side(source.label, markdown)
        self.version = _read(self.source)
        self.statements, by_file = self.version.statements, defaultdict(list)
        for one in self.statements:
            by_file[one.file].append(one)
        self.cutters = {file.name: Cutter(file.content.decode(), by_file[file.name]) for file in markdown}

    def without(self, cuts: list[Cut]) -> dict[str, bytes]:
        """The contents of the files that the cuts touch."""
        going = {one for cut in cuts if cut.why != Why.SHORTER for one in cut.statements}
        splices = defaultdict[str, list[Splice]](list, {one.file: [] for one in going})
        for cut in cuts:
            if cut.splice:
                splices[(cut.relies_on or cut.statements[0]).file].append(cut.splice)
        return {name: self.cutters[name].without(going, splices[name]).encode() for name in sorted(splices)}

    def read(self, contents: dict[str, bytes]) -> Version:
        now = [replace(one, content=contents.get(one.name, one.content)) for one in self.source.files]
        return _read(Side(self.source.label, now))

    def tokens(self, contents: dict[str, bytes]) -> int:
        return sum(tokens_in(contents.get(file.name, file.content).decode()) for file in self.source.files)


def tidy(
    held: Files,
    suite: Suite | None,
    progress: Progress,
    is_wanted: Callable[[Cut], bool] = bool,
    writer: Writer | None = None,
) -> Tidied:
    source, old, judge = held.source, held.version, LocalJudge(progress)
    if len(old.statements) > MOST_CLAIMS:
        raise InvalidInput(
            f"{source.label} has more than {MOST_CLAIMS:,} claims, which is the limit. Tidy it in parts."
        )
    proposal = propose(old.statements, held.cutters, judge, progress)

    cuts = wanted = list(filter(is_wanted, proposal.cuts))
    while True:
        contents = held.without(cuts)
        harmful = _harmful(cuts, old, held.read(contents), judge, progress)
        if not harmful:
            break
        cuts = [cut for cut in cuts if cut not in harmful]

    stopped = [cut for cut in wanted if cut not in cuts]
    taken = [one for cut in cuts for one in (*cut.statements, cut.splice and cut.relies_on) if one]
    shortened = shorten(held.cutters, taken, writer, judge, progress, is_wanted) if writer else Shortened()
    cuts = sorted([*cuts, *shortened.cuts], key=lambda cut: (cut.statements[0].file, cut.statements[0].line))
    contents = held.without(cuts)
    tidied = Tidied(contents, cuts, stopped, proposal.disputes, (held.tokens({}), held.tokens(contents)), shortened)
    if suite and cuts:
        outcomes = probing.run(suite.file, old.notes, held.read(contents).notes, judge, progress)
        tidied.broken_probes = [probe for probe in outcomes if probe.passed_before]
    return tidied


def _read(source: Side) -> Version:
    return versions.read(source, source, with_times=True)[0]


def _harmful(cuts: list[Cut], old: Version, new: Version, judge: LocalJudge, progress: Progress) -> set[Cut]:
    """The cuts that cost a claim which they were not meant to: its own, or failing that those of its file."""
    cut_of = {one: cut for cut in cuts for one in cut.statements}
    meant = {one for one, cut in cut_of.items() if cut.why != Why.REPEAT}
    comparison = Comparison(old.statements, new.statements, judge)
    findings = comparison.findings([one for one in comparison.following.open if one not in meant], progress)
    harmful = set()
    for lost in (finding.statement for finding in findings if finding.verdict != Verdict.KEPT):
        beside = [cut for one, cut in cut_of.items() if one.file == lost.file]
        nearest = min(beside or cuts, key=lambda cut: min(abs(one.line - lost.line) for one in cut.statements))
        harmful.add(cut_of.get(lost, nearest))
    return harmful
