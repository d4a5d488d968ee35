"""The patches of the apply_patch tool: what each file that one names will hold."""

import re
from collections.abc import Callable
from pathlib import Path

from memconsole.guard.edits import encoded

_OPERATION = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n", re.M)
_MOVE = re.compile(r"\*\*\* Move to: (.+)\n")


def applied(patch: str, locate: Callable[[str], Path], is_guarded: Callable[[Path], bool]) -> dict[Path, bytes | None]:
    """The guarded files' contents after the patch, with None for a deleted one. Empty if the patch does not fit."""
    _, *pieces = _OPERATION.split(patch.replace("\r\n", "\n"))
    written: dict[Path, bytes | None] = {}
    for action, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        move = _MOVE.match(body)
        path, target = locate(name.strip()), locate((move[1] if move else name).strip())
        if not (is_guarded(path) or is_guarded(target)):
            continue
        old = written[path] if path in written else path.read_bytes() if path.is_file() else None
        written[path] = None
        if action != "Delete":
            lines = _patched((old or b"").decode(errors="replace").splitlines() if action == "Update" else [], body)
            if lines is None:
                return {}
            written[target] = encoded("".join(f"{line}\n" for line in lines))
    return {path: content for path, content in written.items() if is_guarded(path)}


def _patched(lines: list[str], body: str) -> list[str] | None:
    position = 0
    for hunk in re.split(r"(?m)^(?=@@)", body):
        marked = [line or " " for line in hunk.splitlines() if not line.startswith(("@@", "***"))]
        anchor = hunk.partition("\n")[0][2:].strip() if hunk.startswith("@@") else ""
        old, new = ([line[1:] for line in marked if line[0] in signs] for signs in (" -", " +"))
        start = _find([anchor], lines, position) if anchor else position
        at = None if start is None else _find(old, lines, start) if old else len(lines)
        if at is None:
            return None
        lines[at : at + len(old)] = new
        position = at + len(new) if old else position
    return lines


def _find(wanted: list[str], lines: list[str], start: int) -> int | None:
    wanted, lines = [line.strip() for line in wanted], [line.strip() for line in lines]
    return next((at for at in range(start, len(lines)) if lines[at : at + len(wanted)] == wanted), None)
