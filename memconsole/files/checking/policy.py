"""What fails a check."""

import math
import re

from memconsole.core.errors import InvalidInput
from memconsole.files.checking.report import DAMAGE, CheckReport
from memconsole.files.checking.topics import Topic

NOTHING, ANY, PROBES = "none", "any", "probes"
FAILURES = (*DAMAGE, PROBES)


class CheckPolicy:
    def __init__(self, fail_on: str, *, topics: str = "", tolerate: str | None = None) -> None:
        """Takes the options as they were typed. Naming the topics that fail says that the others do not."""
        self.fail_on = {name.strip().casefold() for name in fail_on.split(",")}
        if self.fail_on != {NOTHING} and not self.fail_on <= set(FAILURES):
            raise InvalidInput(f"--fail-on takes some of {','.join(FAILURES)}, or {NOTHING}; not {fail_on[:60]!r}.")
        named = {name.strip().casefold() for name in topics.split(",") if name.strip()}
        self.topics = set(Topic) if named == {ANY} else named
        if not self.topics <= set(Topic):
            raise InvalidInput(f"--topics takes some of {','.join(Topic)}, or {ANY}; not {topics[:60]!r}.")
        self.tolerated, self.is_share = _amount(tolerate) if tolerate is not None else (math.inf if named else 0, False)

    def apply(self, report: CheckReport) -> None:
        """Marks what fails. Within the tolerance, only findings of the named topics do; past it, all."""
        counted = {one for one in (*report.damage, *report.unsupported) if one.verdict in self.fail_on}
        allowed = self.tolerated * len(report.claims) / 100 if self.is_share else self.tolerated
        for finding in report.findings:
            is_grave = len(counted) > allowed or not self.topics.isdisjoint(finding.topics)
            finding.fails = finding in counted and is_grave
        for probe in report.probes:
            probe.fails = not probe.passed and PROBES in self.fail_on


def _amount(text: str) -> tuple[float, bool]:
    if found := re.fullmatch(r"([0-9]{1,9})|((?:100|[0-9]{1,2})(?:\.[0-9]+)?) ?%", text.strip()):
        return float(found[1] or found[2]), bool(found[2])
    raise InvalidInput(f"--tolerate takes a number of claims or a share, such as 20 or 5%; not {text[:60]!r}.")
