import io
import sys

import typer

from memconsole.cli import access, check, evaluation, exporting, hook, loading, mcp, memory, serve, spaces, writeback
from memconsole.cli.common import say
from memconsole.core.errors import UserError

app = typer.Typer(
    help="Long-term memory for AI agents, with tests that every clean-up must pass.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("up")(serve.up)
app.command("migrate")(serve.migrate)
app.command("serve")(serve.serve)
app.command("ping")(serve.ping)
app.command("login-link")(access.login_link)
app.add_typer(access.key_app, name="key")
app.command("status")(spaces.status)
app.add_typer(spaces.app, name="space")
app.command("demo")(memory.demo)
app.command("import")(loading.import_)
app.command("undo-import")(loading.undo_import)
app.command("export")(exporting.export)
app.command("sync")(loading.sync)
app.command("consolidate")(memory.consolidate)
app.command("test")(memory.test)
app.add_typer(evaluation.app, name="evaluate")
app.command("check")(check.check)
app.command("restore")(writeback.restore)
app.command("tidy")(writeback.tidy)
app.add_typer(hook.app, name="hook")
app.command("mcp")(mcp.serve)
app.command("reembed")(memory.reembed)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a memory may have any character, and a cron job's locale few
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="memconsole")
    except UserError as error:
        say(str(error), error=True)
    except Exception as error:
        from memconsole.store import outages

        if not outages.is_from_a_full_disk(error):
            raise
        say(outages.FULL_DISK, error=True)
    sys.exit(2)  # typer exits by itself
