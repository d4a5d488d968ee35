"""What fails a check."""

import math
import re
from dataclasses import dataclass

from memconsole.core.errors import InvalidInput
from memconsole.files.checking.report import CheckReport, Failure
from memconsole.files.checking.topics import Topic

NOTHING, ANY = "none", "any"


@dataclass(frozen=True)
class CheckPolicy:
    fail_on: frozenset[str]
    topics: frozenset[str] = frozenset()  # findings of these fail whatever the tolerance
    tolerated: float = 0
    tolerated_is_share: bool = False

    @classmethod
    def parse(cls, fail_on: str, *, topics: str = "", tolerate: str | None = None) -> "CheckPolicy":
        names = frozenset(name.strip().casefold() for name in fail_on.split(","))
        if names != {NOTHING} and not names <= set(Failure):
            raise InvalidInput(f"--fail-on takes some of {','.join(Failure)}, or {NOTHING}; not {fail_on[:60]!r}.")
        wanted = frozenset(name.strip().casefold() for name in topics.split(",") if name.strip())
        wanted = frozenset(Topic) if wanted == {ANY} else wanted
        if not wanted <= set(Topic):
            raise InvalidInput(f"--topics takes some of {','.join(Topic)}, or {ANY}; not {topics[:60]!r}.")
        if tolerate is None:  # naming the topics that fail says that the others do not
            return cls(names, wanted, math.inf if wanted else 0)
        amount = re.fullmatch(r"([0-9]{1,9})|((?:100|[0-9]{1,2})(?:\.[0-9]+)?) ?%", tolerate.strip())
        if not amount:
            raise InvalidInput(
                f"--tolerate takes a number of claims or a share, such as 20 or 5%; not {tolerate[:60]!r}."
            )
        return cls(names, wanted, float(amount[1] or amount[2]), bool(amount[2]))

    def apply(self, report: CheckReport) -> None:
        """Marks what fails. Within the tolerance, only findings of the named topics do; past it, all."""
        counted = {id(one) for one in (*report.damage, *report.unsupported) if one.verdict in self.fail_on}
        allowed = self.tolerated * len(report.claims) / 100 if self.tolerated_is_share else self.tolerated
        for finding in (*report.claims, *report.new):
            is_grave = len(counted) > allowed or not self.topics.isdisjoint(finding.topics)
            finding.fails = id(finding) in counted and is_grave
        for probe in report.probes:
            probe.fails = not probe.passed and Failure.PROBES in self.fail_on
