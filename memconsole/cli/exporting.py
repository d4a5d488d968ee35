"""`memconsole export`."""

import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from memconsole.cli.common import SpaceOption, open_space, printable
from memconsole.core.errors import InvalidInput, naming_file
from memconsole.files.formats.writers import Export
from memconsole.guard import private


def export(
    space: SpaceOption,
    kind: Annotated[
        Export | None, typer.Option("--format", help="By default the one of the output's suffix, or else space.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PATH", help="In place of standard output.")
    ] = None,
    with_secrets: Annotated[
        bool, typer.Option("--with-secrets", help="Include the originals of quarantined memories, unmasked.")
    ] = False,
) -> None:
    """Write out the whole space in a form that import reads, or its memories, or its probes."""
    found = open_space(space)
    from memconsole.transfer.export import export, folder

    suffix = output.suffix.lower().replace(".yml", ".yaml") if output else ""
    kind = kind or next((known for known in Export if known.suffix == suffix != Export.FOLDER.suffix), Export.SPACE)
    if kind == Export.FOLDER:
        _save_folder(folder(found), output)
        return
    with closing(export(found, kind, with_secrets=with_secrets)) as chunks:
        if not output:
            shown = map(printable, chunks) if sys.stdout.isatty() else chunks
            sys.stdout.buffer.writelines(chunk.encode() for chunk in shown)
            return
        with naming_file("write", output):
            if output.exists() and not output.is_file():
                raise InvalidInput(f"{output} is not a regular file. Leave --output out, and redirect standard output.")
            private.write(output.resolve(), (chunk.encode() for chunk in chunks))


def _save_folder(files: dict[str, str], path: Path | None) -> None:
    """Into a new folder, so that no file that an agent has written since is replaced."""
    if not path:
        raise InvalidInput("A folder cannot go to standard output. Name one with --output.")
    with naming_file("write", path):
        if path.exists() and not (path.is_dir() and not any(path.iterdir())):
            raise InvalidInput(f"{path} is in use. Name a folder that is new or empty.")
        with TemporaryDirectory(dir=path.resolve().parent, prefix=".memconsole-") as around:
            draft = Path(around, "folder")
            draft.mkdir(mode=0o700)
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with (draft / name).open("xb") as file:  # some disks take Notes.md for notes.md
                    file.write(content.encode())
            draft.replace(path.resolve())
