"""The user's own agent, or any command, as a language model. It reads a prompt, and prints a reply."""

import os
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from memconsole.core.errors import InvalidInput

REPLY_BYTES = 200_000
# The guard's hooks do nothing where this is set, or they would tell their remarks to the writer.
IS_WRITER = "MEMCONSOLE_WRITER"
_OURS = ("MEMCONSOLE_", "DATABASE_URL", "REDIS_URL")  # it gets none of the console's own secrets

_CODEX_FEATURES = "shell_tool unified_exec view_image apps plugins hooks goals multi_agent image_generation sleep_tool"
# Each with no tools, no servers and no record of the conversation, as far as it has a way to say so.
HOSTS = {
    "claude": "claude --print --safe-mode --tools '' --strict-mcp-config --no-session-persistence"
    " --system-prompt 'You edit and check text. Reply with what is asked for and nothing else.'",
    "codex": "codex exec --skip-git-repo-check --ephemeral --ignore-user-config --sandbox read-only"
    " -c web_search=disabled -c agents.enabled=false "
    + " ".join(f"-c features.{name}=false" for name in _CODEX_FEATURES.split()),
    "gemini": "gemini --prompt '' --skip-trust --extensions none --allowed-mcp-server-names none"
    " --policy no-tools.toml",
}
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
# A host attaches the file that follows an @ in its prompt, so it is sent this look-alike.
_AT = "\N{SMALL COMMERCIAL AT}"


class Unreachable(Exception):
    """There was no reply. The message says why, and quotes nothing that was sent."""


def arguments(writer: str) -> list[str]:
    """It runs in an empty folder, so a path that is relative to this one is made whole."""
    try:
        program, *rest = shlex.split(HOSTS.get(writer, writer))
    except ValueError:
        raise InvalidInput("The writer's command is empty, or has a quotation mark that is not closed.") from None
    if writer in HOSTS:
        return [program, *rest]
    rest = [str(Path(one).absolute()) if os.path.isfile(one) else one for one in rest]  # noqa: PTH113 (any length)
    return [str(Path(program).absolute()) if os.sep in program else program, *rest]


def reply(writer: str, prompt: str, seconds: float) -> str:
    command, at = arguments(writer), _AT if writer in HOSTS else "@"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)} | {IS_WRITER: "1"}
    with TemporaryDirectory(prefix="memconsole-writer-") as folder, TemporaryFile() as out, TemporaryFile() as err:
        if writer == "gemini":
            Path(folder, "no-tools.toml").write_text(_NO_TOOLS)
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=out, stderr=err, cwd=folder, env=environment, process_group=0
            )
        except OSError as error:
            raise Unreachable(f"{command[0]} could not be started ({error.strerror})") from None
        try:
            process.communicate(prompt.replace("@", at).encode(), seconds)
        except subprocess.TimeoutExpired:
            raise Unreachable(f"it did not answer within {seconds:g} s") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        said, complaint = (os.pread(one.fileno(), REPLY_BYTES, 0).decode(errors="replace") for one in (out, err))
    if process.returncode:
        lines = [line.strip() for line in (said + complaint).splitlines() if line.strip() not in prompt]
        raise Unreachable(f"it ended with status {process.returncode}" + (f": {lines[-1][:200]}" if lines else ""))
    return said.replace(at, "@")
