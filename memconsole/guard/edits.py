"""What the files will hold after a host's tool has written to them. The hosts differ only in what they call things."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

Written = dict[Path, bytes | None]  # None for a file that is deleted

_OPERATION = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n", re.M)
_MOVE = re.compile(r"\*\*\* Move to: (.+)\n")


def written(given: dict[str, Any], cwd: Path, is_guarded: Callable[[Path], bool]) -> Written:
    """`given` is a tool's input. Empty if its edit does not fit the file, and then the turn's end judges it."""
    if patch := given.get("input") or given.get("command"):
        return _applied(patch, cwd, is_guarded)
    if not is_guarded(path := locate(cwd, given.get("file_path") or given["path"])):
        return {}
    if "content" in given:
        return {path: given["content"].encode(errors="replace")}
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    for edit in given.get("edits") or [given]:
        names = ("oldText", "newText") if "oldText" in edit else ("old_string", "new_string")
        old, new = (edit[name].replace("\r\n", "\n") for name in names)
        if old not in text or (text and not old):
            return {}
        text = text.replace(old, new, -1 if edit.get("replace_all") or edit.get("allow_multiple") else 1)
    return {path: text.encode(errors="replace")}


def locate(cwd: Path, name: str) -> Path:
    return (cwd / Path(name).expanduser()).resolve()


def _applied(patch: str, cwd: Path, is_guarded: Callable[[Path], bool]) -> Written:
    """A patch of the apply_patch tool."""
    _, *pieces = _OPERATION.split(patch.replace("\r\n", "\n"))
    written: Written = {}
    for action, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        move = _MOVE.match(body)
        path, target = locate(cwd, name.strip()), locate(cwd, (move[1] if move else name).strip())
        if not (is_guarded(path) or is_guarded(target)):
            continue
        old = written[path] if path in written else path.read_bytes() if path.is_file() else None
        written[path] = None
        if action != "Delete":
            lines = _patched((old or b"").decode(errors="replace").splitlines() if action == "Update" else [], body)
            if lines is None:
                return {}
            written[target] = "".join(f"{line}\n" for line in lines).encode(errors="replace")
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
