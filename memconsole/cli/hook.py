"""`memconsole hook`. The hosts' own events are answered by way of entry.py, which skips all this."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.console import Console

from memconsole.cli import writeback
from memconsole.cli.common import DryRun, fetch_models, say, stages
from memconsole.core.errors import InvalidInput, NotFound
from memconsole.core.text import one_line
from memconsole.guard import hook, hosts
from memconsole.guard.journal import Action, GuardRecord, Journal
from memconsole.launcher.home import Home

app = typer.Typer(help="Guard an agent's memory files from inside its host. Needs no server.", no_args_is_help=True)

TOP = "/"  # the names of a record's files start here
PRIVATE = 0o600  # what a deleted file comes back as, since its own mode is not recorded

Host = Literal["claude-code", "codex", "gemini", "openclaw", "git"]
_NEXT = {
    "claude-code": "It applies from the next session. ",
    "codex": "Codex runs a hook only once you have trusted it: type /hooks in its next session. ",
    "gemini": "It applies from the next session. ",
    "openclaw": "Restart the gateway. ",
}

Guarded = Annotated[
    list[Path] | None, typer.Option("--guard", metavar="PATH", help="A file or folder to guard, in place of the usual.")
]
Mirror = Annotated[str, typer.Option("--space", help="The mirror space, if a console runs.", show_default=False)]
ForProject = Annotated[bool, typer.Option("--project", help="For Claude Code: this project's settings, not yours.")]


def _options(guard: list[Path] | None, space: str) -> list[str]:
    return [word for path in guard or [] for word in ("--guard", str(path))] + (["--space", space] if space else [])


def answer(context: typer.Context, guard: Guarded = None, space: Mirror = "") -> None:
    raise typer.Exit(hook.run(str(context.info_name), _options(guard, space)))


for _host in (*hosts.HOSTS, hosts.OPENCLAW):
    app.command(_host, help=f"Answer one hook event of {_host}, from standard input.")(answer)


@app.command()
def git(
    guard: Guarded = None,
    base: Annotated[
        str | None, typer.Option(metavar="REV", help="Judge the commits since REV, not what is staged.")
    ] = None,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID|all", help="Record a loss as meant, in a file to commit.")
    ] = None,
) -> None:
    """Judge what is staged, or a push. Exits with 1 if memory would be lost."""
    from memconsole.files.checking import terminal
    from memconsole.guard import commits

    with stages() as progress:
        report, remarks = commits.examine(guard or [], base, accept or [], progress)
    for remark in remarks:
        say(f"memconsole: {remark}", error=True)
    if report and report.failed:
        advice = ["If a loss is meant, run memconsole hook git --accept all, and commit the file that it writes."]
        Console(soft_wrap=True).print(*terminal.lines(report, advice=advice, can_show_all=False), sep="\n")
        raise typer.Exit(1)


@app.command()
def install(host: Host, guard: Guarded = None, space: Mirror = "", project: ForProject = False) -> None:
    """Add the guard to a host's settings, and fetch the models that it needs."""
    from memconsole.guard import installing, status

    if space and host == "git":
        raise InvalidInput("The git hook records to no space. Use `memconsole sync --history` for that.")
    fetch_models()
    say(f"The guard is in {installing.set_up(host, _options(guard, space), for_project=project)}.")
    say("\n".join(status.coverage(host, guard or [])))
    say(f"{_NEXT.get(host, '')}To take it out: memconsole hook uninstall {host}{' --project' if project else ''}")


@app.command()
def uninstall(host: Host, project: ForProject = False) -> None:
    """Take the guard out of a host's settings."""
    from memconsole.guard import installing

    say(f"The guard is not in {installing.set_up(host, None, for_project=project)} any more.")


@app.command("status")
def show_status() -> None:
    """Show where the guard is installed, what it guards here, and what it has stopped and told."""
    from memconsole.guard import status

    say("\n".join(status.lines(Journal(Home.find()))))


@app.command()
def allow(
    record: Annotated[str, typer.Argument(metavar="ID", help="From the guard's message.")],
    reason: Annotated[str, typer.Option(help="Why the removal is meant. It is recorded.", show_default=False)],
) -> None:
    """Let a removal that the guard stopped go through."""
    journal = Journal(Home.find())
    stopped = journal.find(record)
    if stopped.outcome not in (Action.STOPPED, Action.LOST, Action.TOLD):
        raise InvalidInput(f"The guard did not object to {stopped.id}, so there is nothing to allow.")
    if reason.strip() in ("", "WHY"):
        raise InvalidInput("Say in --reason why the removal is meant.")
    say(f"Allowed, and recorded as {journal.allow(stopped, reason.strip()).id}: {stopped.summary}.")


@app.command()
def log(count: Annotated[int, typer.Option("-n", min=1, help="How many records.")] = 20) -> None:
    """List what the guard stopped, told, let through and found lost, the latest first."""
    records = Journal(Home.find()).records()[-count:]
    for record in reversed(records):
        at = datetime.fromtimestamp(record.at).astimezone()
        reason = f" Reason: {record.reason}" if record.reason else ""
        about = one_line(f"{record.summary.rstrip('.')}.{reason}")
        say(f"{record.id}  {at:%Y-%m-%d %H:%M}  {record.outcome:<9}  {about}")
        say("\n".join(f"    {one_line(path)}" for path in record.files))
        if record.claims and record.outcome in (Action.TOLD, Action.LOST):
            say(f"    To put it back: memconsole hook restore {record.id}")
    if not records:
        say("The guard has judged nothing yet. Writes that only add are not recorded.")


@app.command()
def restore(
    record: Annotated[str, typer.Argument(metavar="[ID]", help="By default the last loss or unchecked change.")] = "",
    only: writeback.Only = None,
    dry_run: DryRun = False,
) -> None:
    """Put back what the files have lost since the version that a record saved."""
    from memconsole.files.checking.versions import Side
    from memconsole.files.writeback.saving import Edit
    from memconsole.guard import damage, reading
    from memconsole.guard.policy import claim_digest

    journal = Journal(Home.find())
    found = journal.find(record) if record else _last_loss(journal)
    texts, told = {}, set(found.claims)
    for path, (saved, _) in found.files.items():
        old = journal.versions.read(saved) if saved else None
        now = Path(path).read_bytes() if Path(path).is_file() else None
        if old and now and damage.garbling(old, now):  # it goes back whole
            writeback.write_out([Edit(Path(path), path.removeprefix(TOP), now, old)], is_dry=dry_run)
        else:
            texts[path.removeprefix(TOP)] = old, now
    before, after, unread = reading.readable(texts)
    for name in unread:
        say(f"Left as it is, since it cannot be read as memory: {TOP}{name}", error=True)
    if before:
        was = Side(f"record {found.id}", [replace(file, mode=PRIVATE) for file in before])
        was_told = (lambda one: claim_digest(one, TOP) in told) if told else None
        writeback.put_back(was, Side("the memory", after), [Path(TOP)], only or [], dry_run=dry_run, was_told=was_told)


def _last_loss(journal: Journal) -> GuardRecord:
    for record in reversed(journal.records()):
        if record.outcome in (Action.LOST, Action.UNCHECKED) or (record.outcome == Action.TOLD and record.claims):
            return record
    raise NotFound("The guard has recorded no loss. `memconsole hook log` lists what it has.")
