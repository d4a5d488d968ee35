"""The command's entry point. A hook runs on every write of an agent, so it does not load the other commands."""

import sys


def main() -> None:
    if sys.platform == "win32":
        sys.exit("memconsole does not run on Windows. Install it inside WSL 2, or use `docker compose up`.")
    arguments, hosts = sys.argv[1:], ("claude-code", "codex", "gemini", "openclaw")
    if arguments[:2] in (["hook", host] for host in hosts) and "--help" not in arguments:
        from memconsole.guard import hook

        sys.exit(hook.run(arguments[1], arguments[2:]))
    from memconsole.cli import main as commands

    commands.main()
