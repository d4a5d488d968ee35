"""The export of a whole space: JSON Lines with a header, one line for each row, and a checksum."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain
from typing import IO, Any

from memconsole.core.errors import InvalidInput

FORMAT = "memconsole space"
# New tables and fields leave it as it is. It rises when an old one changes its meaning.
VERSION = 1
# The longest lines are the reports of large snapshots.
LINE_BYTES = 256 * 2**20
HEAD_BYTES = 1_000

_OPENING = re.compile(rb'\s*\{[^{}]*"format"\s*:\s*"%b"' % FORMAT.encode())
_AGAIN = "Nothing was imported. Export the space again, and leave the file as it is."

Row = dict[str, Any]


def is_archive(content: bytes) -> bool:
    return bool(_OPENING.match(content[:HEAD_BYTES].removeprefix(codecs.BOM_UTF8)))


def write(about: Row, rows: Iterable[tuple[str, Row]]) -> Iterator[str]:
    checksum, header = hashlib.sha256(), {"format": FORMAT, "version": VERSION, **about}
    for value in chain([header], ({"table": table, "row": row} for table, row in rows)):
        line = json.dumps(value, ensure_ascii=False, default=_plain)
        checksum.update(line.encode())
        yield f"{line}\n"
    yield json.dumps({"sha256": checksum.hexdigest()}) + "\n"


def _plain(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def read(name: str, stream: IO[bytes]) -> Iterator[tuple[int, str, Row]]:
    """Each row with its line and table. The file is known to be whole only once the last has been read."""
    checksum, lines = hashlib.sha256(), _lines(name, stream)
    for position, (number, line, value) in enumerate(lines):
        if position == 0:
            # A version that is no number was edited, which the checksum will show.
            if isinstance(version := value.get("version"), int) and version > VERSION:
                found = f"{name} is an export of version {version}"
                raise InvalidInput(f"{found}, and this memconsole reads {VERSION}. Upgrade it.")
        elif value.keys() == {"sha256"}:
            if value["sha256"] != checksum.hexdigest():
                raise InvalidInput(f"{name} was edited or damaged: its checksum does not match. {_AGAIN}")
            if more := next(lines, None):
                raise InvalidInput(f"{name}:{more[0]}: There is more after the export's last line. {_AGAIN}")
            return
        elif isinstance(value.get("table"), str) and isinstance(value.get("row"), dict):
            yield number, value["table"], value["row"]
        else:
            raise InvalidInput(f"{name}:{number}: This line is not a row of an export. {_AGAIN}")
        checksum.update(line)
    raise InvalidInput(f"{name} is cut short: its last line, the checksum, is missing. {_AGAIN}")


def _lines(name: str, stream: IO[bytes]) -> Iterator[tuple[int, bytes, Row]]:
    """Line ends, blank lines and a byte-order mark do not count, since copying a file can change them."""
    stream.seek(0)
    for number, raw in enumerate(iter(lambda: stream.readline(LINE_BYTES), b""), start=1):
        if len(raw) == LINE_BYTES:
            raise InvalidInput(f"{name}:{number}: The line is longer than the limit of {LINE_BYTES // 2**20} MB.")
        if line := raw.removeprefix(codecs.BOM_UTF8).strip():
            try:
                value = json.loads(line.decode())
            except (ValueError, RecursionError):
                value = None
            if not isinstance(value, dict):
                raise InvalidInput(f"{name}:{number}: The line is cut short, or is not one JSON object. {_AGAIN}")
            yield number, line, value
