"""Keeping the probes that people have approved in the folder's probes file, where `check` and the guard find them."""

from dataclasses import replace
from textwrap import dedent, indent

from memconsole.files.checking import inputs
from memconsole.files.formats import probes
from memconsole.files.formats.probes import ProbeFile
from memconsole.files.writeback import saving
from memconsole.linking.folder import Folder
from memconsole.transfer.probe_files import specs


def keep(folder: Folder) -> None:
    """A file that somebody has laid out by hand is only added to."""
    approved = folder.space.probes.exclude(approved_by="")
    path = inputs.beside([folder.path], "probes")
    if not folder.is_writable or not approved.exists() or path.is_symlink():
        return
    old = path.read_bytes() if path.exists() else None
    known = probes.read(str(path), old) if old else ProbeFile(())
    ours, active = {one.questions for one in specs(approved)}, specs(approved.filter(active=True))
    if not old or probes.write(known).encode() == old:
        wanted = (*(one for one in known.probes if one.questions not in ours), *active)
        new = probes.write(replace(known, probes=wanted)).encode() if wanted else None
    else:
        added = tuple(one for one in active if one.questions not in {other.questions for other in known.probes})
        new = _with_more(old, ProbeFile(added)) if added else old
        new = new if probes.read(str(path), new).probes == (*known.probes, *added) else old
    if new and new != old:
        saving.apply([saving.Edit(path, path.name, old, new)])
    elif old and not new:  # an empty suite would be an error
        path.unlink()


def _with_more(content: bytes, more: ProbeFile) -> bytes:
    item = next((line for line in content.decode().splitlines() if line.lstrip().startswith("- ")), "")
    lines = dedent(probes.write(more).partition("probes:\n")[2])
    return content.rstrip() + b"\n" + indent(lines, item.partition("-")[0]).encode()
