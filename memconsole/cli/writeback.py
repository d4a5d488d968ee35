"""`memconsole restore` and `memconsole tidy`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memconsole.cli.common import DryRun, Exclude, say, stages
from memconsole.core.errors import InvalidInput, UserError
from memconsole.core.text import one_line, plural

if TYPE_CHECKING:
    from memconsole.files.checking.statements import PlacedClaim
    from memconsole.files.checking.versions import Side
    from memconsole.files.writeback.saving import Edit
    from memconsole.files.writeback.shortening import Shortened
    from memconsole.files.writeback.writer import Writer

QUOTED_CHARS = 160

Only = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="Only this entry or sentence, by the id that check gave it.")
]
WriterName = Annotated[
    str | None, typer.Option(help="claude, codex, gemini or a command, which is sent the text to shorten it.")
]


def restore(
    paths: Annotated[list[Path], typer.Argument(metavar="BEFORE AFTER", help="Two files or folders; with --git, one.")],
    git: Annotated[str | None, typer.Option(metavar="REV", help="Take the earlier version from this revision.")] = None,
    only: Only = None,
    exclude: Exclude = None,
    dry_run: DryRun = False,
) -> None:
    """Put what a rewrite lost back into AFTER, and keep what was added. Needs no server."""
    from memconsole.files.checking import inputs

    _undo_interrupted()
    if git and ".." in git:
        raise InvalidInput("--git takes one revision here, since the files are restored as they are now.")
    before, after = inputs.sources(paths, git, exclude or (), may_be_gone=True)
    put_back(before, after, paths, only or [], dry_run=dry_run)


def put_back(
    before: "Side",
    after: "Side",
    paths: list[Path],
    only: list[str],
    *,
    dry_run: bool,
    was_told: Callable[["PlacedClaim"], bool] | None = None,
) -> None:
    """`paths` ends with the path of `after`. The claims that `was_told` picks go back, even if only changed."""
    from memconsole.files.checking import accepted, inputs, run
    from memconsole.files.checking.report import headline
    from memconsole.files.writeback import restoring, saving

    with stages() as progress:
        report = run.check(before, after, with_new=False, progress=progress)
    if (known := inputs.beside(paths, "accepted")).exists():
        accepted.read(known).apply(report)
    chosen = [one for one in report.damage if was_told(one.statement)] if was_told and not only else None
    done = restoring.restore(before, after, report, restoring.choose(report, only) if chosen is None else chosen)
    restored = {id(finding) for finding in done.restored}
    entries = [found for found in report.entries if any(id(finding) in restored for finding in found.claims)]
    if write_out(saving.edits(paths[-1], after, done.contents, before), is_dry=dry_run):
        verb = "Would put back" if dry_run else "Put back"
        say(f"{verb} {plural(len(restored), 'claim')} ({headline(entries) or 'accepted before'}).", error=dry_run)
    elif not done.left:
        say("Nothing to put back.")
    changed = [finding for finding in report.damage if id(finding) not in restored and finding.verdict == "changed"]
    if changed and not only:
        count = plural(len(changed), "changed claim")
        say(f"Left as they are: {count}, which may be updates. To take one back, add --only ID.", error=True)
        for finding in changed:
            say(f"  {finding.id}  {_quoted(finding.statement)}", error=True)
    for name in dict.fromkeys(finding.claim.file for finding in done.left):
        say(f"Not restored: {name}. Its format cannot be edited in place, so copy back what check lists.", error=True)
    if done.left:
        raise typer.Exit(1)


def tidy(
    path: Annotated[Path, typer.Argument(help="A Markdown file, or a folder of them.")],
    write: Annotated[bool, typer.Option("--write", help="Apply the change, after a backup.")] = False,
    exclude: Exclude = None,
    writer: WriterName = None,
    budget: Annotated[int | None, typer.Option(metavar="TOKENS", min=1, help="Fit each file to this size.")] = None,
    archive: Annotated[bool, typer.Option("--archive", help="Move what is finished or expired out.")] = False,
    spend: Annotated[int, typer.Option(metavar="TOKENS", min=1, help="The most that the writer may use.")] = 200_000,
    minutes: Annotated[float, typer.Option(min=0, help="Ask the writer nothing more after this long.")] = 60,
) -> None:
    """Drop repeats and outdated facts, roll up routine logs, and have a writer shorten the rest. Needs no server."""
    from memconsole.files.checking import faults, inputs
    from memconsole.files.writeback import saving, tidying
    from memconsole.files.writeback.proposing import Why
    from memconsole.files.writeback.writer import Writer
    from memconsole.launcher.home import Home
    from memconsole.ml.llm import CommandEndpoint
    from memconsole.text.screening import secrets

    _undo_interrupted()
    source = inputs.source(path, exclude=exclude or ())
    held = tidying.Files(source, path, budget)
    asked = None if writer is None else Writer(CommandEndpoint(writer), Home.find().folder("writer"), spend, minutes)
    if asked:
        say(f"The text goes to {asked.endpoint.model} and its provider, and uses your quota there.", error=True)
    wanted = {Why.FINISHED: archive, Why.OVERSIZE: bool(budget or asked)}
    suite = inputs.suite([path], None)
    with stages() as progress:
        tidied = tidying.tidy(held, suite, progress, lambda cut: wanted.get(cut.why, True), asked)
        misanswered = tidying.misanswered(held, tidied.contents, suite, asked) if suite and asked else []
    broken = [f"“{probe.question}”" for probe in tidied.broken_probes]
    broken += [secrets.mask(f"“{one.probe.question}” {one}") for one in misanswered if one.before and one.after]
    if asked and asked.has_failed:
        why = one_line(asked.why_stopped)
        raise UserError(f"The writer failed: {why}. Nothing was written, and a new try resumes.")
    edits = saving.edits(path, source, tidied.contents)
    write_out(edits, is_dry=not write or bool(broken))
    notes = [tidied.summary, *(_of_writer(asked, tidied.shortened) if asked else ())]
    notes += [f"{one_line(name)} is too large, and no move would fit it." for name in tidied.too_large]
    if tidied.finished and not archive:
        notes += [f"{tidied.finished:,} entries are finished or expired. To move them out, add --archive."]
    for cut in tidied.cuts:
        if cut.relies_on:
            notes += [f"{cut.why}: {_quoted(cut.statements[0])}", f"  stays: {_quoted(cut.relies_on)}"]
    notes += [f"Kept, since the check would miss it: {_quoted(cut.statements[0])}" for cut in tidied.stopped]
    for old, new in tidied.disputes:
        notes += [f"These may conflict, and both stay: {_quoted(old)}", f"  and {_quoted(new)}"]
    notes += [f"Nothing was written: it breaks the probe {one_line(words)}" for words in broken]
    if unanswered := sum(not (one.before and one.after) for one in misanswered):
        notes += [f"The writer gave no answer to {plural(unanswered, 'probe')}, which only the judge has run."]
    notes += [f"Note: {one_line(one)}" for one in faults.remarks(faults.find(faults.placed(path, source)))]
    notes += ["To apply it, add --write."] if edits and not write and not broken else []
    say("\n".join(notes), error=True)
    raise typer.Exit(1 if broken else 0)


def _of_writer(writer: "Writer", done: "Shortened") -> Iterator[str]:
    yield (
        f"The writer shortened {len(done.cuts):,} of {plural(done.asked, 'passage')}, {done.at_once:,} at the first "
        f"try, in {plural(writer.calls, 'new call')} and about {writer.tokens:,} tokens."
    )
    for one in done.refused:
        yield one_line(f"Left as it was: {one.file}:{one.statements[0].line}. {one.objections[0]}", QUOTED_CHARS)
    if writer.why_stopped:
        yield f"It did not finish, since {writer.why_stopped}. Run this again to go on."


def write_out(edits: list["Edit"], *, is_dry: bool) -> bool:
    from memconsole.files.writeback import saving

    if is_dry:
        for edit in edits:
            say("\n".join(edit.diff()))
    elif edits:
        backup = saving.apply(edits)
        say(f"Wrote {plural(len(edits), 'file')}. The earlier version is in {backup}.", error=True)
    return bool(edits)


def _undo_interrupted() -> None:
    from memconsole.files.writeback import saving

    if count := saving.undo_interrupted():
        say(f"An earlier command was cut off as it wrote. Took back its change to {plural(count, 'file')}.", error=True)


def _quoted(statement: "PlacedClaim") -> str:
    from memconsole.text.screening import secrets

    return f"{one_line(statement.file)}:{statement.line} {one_line(secrets.mask(statement.claim.text), QUOTED_CHARS)}"
