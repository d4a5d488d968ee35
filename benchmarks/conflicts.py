"""The conflicts that one run raises in real memory, printed for reading. Real notes seldom contradict each other.

usage: python benchmarks/conflicts.py FOLDER... [--text-field FIELDS]
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator

from figures import Figure, report, share
from server import Space


def measure(folders: list[str], fields: list[str]) -> Iterator[Figure]:
    conflicts, memories = [], 0
    for folder in folders:
        space = Space("conflicts")
        command = [sys.executable, "-m", "memconsole", "import", folder, "--space", space.name, "--no-report", *fields]
        subprocess.run(command, check=True, capture_output=True)
        texts = {memory["id"]: memory["text"] for memory in space.rows("/memories")}
        space.finish("/runs", {})
        conflicts += [[texts.get(key, key) for key in item] for item in space.asked("conflict")]
        memories += len(texts)
        space.delete()
    for texts in conflicts:
        print(*texts, sep="\n  against\n", end="\n\n", file=sys.stderr)
    yield share("Conflicts put to a person, among the memories", len(conflicts), memories, most=0.02)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--text-field", help="As for `memconsole import`.")
    options = parser.parse_args()
    report(measure(options.folders, ["--text-field", options.text_field] if options.text_field else []))
