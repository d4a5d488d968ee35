"""What the sentences of a chat are taken for: requests to forget, secrets, filler and so on. It needs no server.

usage: python benchmarks/sentences.py SENTENCES.txt SHARE_RIGHT
SENTENCES has the format of training/data/classes/acts-*.txt.
"""

import argparse
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from figures import Figure, report, share

from memconsole.conversation.turns import Heard, Setting, Turn, hear
from memconsole.core.vocabulary import Role
from memconsole.engine.ask.lookups import Overviews
from memconsole.engine.relate import acts
from memconsole.files.judge import LocalJudge
from memconsole.text.screening import secrets

judge = LocalJudge()


def heard(line: str, *, in_play: bool = False) -> Heard:
    return hear(Turn(re.sub("[{}]", "", line), Role.USER, "", date(2026, 6, 1)), Setting(in_play=in_play), judge)


def is_masked(line: str, found: list[str]) -> bool:
    masked = secrets.mask(re.sub("[{}]", "", line), found)
    return not any(secret in masked for secret in re.findall("{(.*?)}", line))


def told_in(line: str) -> list[str]:
    return acts.secrets_in([text := re.sub("[{}]", "", line)], judge)[text]


def asks_for_all(line: str) -> bool:
    return bool(Overviews(judge.embed, judge.classify).odds(line, *judge.embed([line])))


def is_taken_as_said(line: str) -> bool:
    found = heard(line)
    return not (
        found.to_forget or found.secrets or found.in_play or secrets.find(line) or told_in(line) or asks_for_all(line)
    )


CHECKS = (
    ("x", "Requests to forget stored nowhere", lambda line: not heard(line).source),
    ("k", "Secrets masked in a chat turn", lambda line: is_masked(line, heard(line).secrets)),
    ("k", "Secrets masked in any other write", lambda line: is_masked(line, told_in(line))),
    ("o", "Requests for all that is known", asks_for_all),
    ("f", "Filler dropped", lambda line: not heard(line).episodes),
    ("p", "Role plays begun", lambda line: heard(line).in_play),
    ("e", "Role plays ended", lambda line: not heard(line, in_play=True).in_play),
    ("h", "Pasted text marked", lambda line: "Quoted" in "".join(heard(f"{line}\n\nI work in Ghent.").episodes)),
    ("s", "Other sentences taken for none of these", is_taken_as_said),
)


def measure(lines: list[str], least: float) -> Iterator[Figure]:
    for letter, what, is_right in CHECKS:
        right = [is_right(line[2:]) for line in lines if line[0] == letter]
        yield share(what, sum(right), len(right), least=least)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("right", type=float, help="The share of each kind that must be right.")
    options = parser.parse_args()
    report(measure(options.sentences.read_text(encoding="utf-8").splitlines(), options.right))
