"""What fails a check."""

import re
from dataclasses import dataclass

from memconsole.checking.report import Failure, Report
from memconsole.core.errors import InvalidInput

NOTHING = "none"


@dataclass(frozen=True)
class Policy:
    fail_on: frozenset[str]
    important_only: bool = False
    tolerated: float = 0
    tolerated_is_share: bool = False

    @classmethod
    def parse(cls, fail_on: str, *, important_only: bool = False, tolerate: str = "0") -> "Policy":
        names = frozenset(name.strip().casefold() for name in fail_on.split(","))
        if names != {NOTHING} and not names <= set(Failure):
            raise InvalidInput(f"--fail-on takes some of {','.join(Failure)}, or {NOTHING}; not {fail_on[:60]!r}.")
        amount = re.fullmatch(r"([0-9]{1,9})|((?:100|[0-9]{1,2})(?:\.[0-9]+)?) ?%", tolerate.strip())
        if not amount:
            raise InvalidInput(
                f"--tolerate takes a number of claims or a share, such as 20 or 5%; not {tolerate[:60]!r}."
            )
        return cls(names, important_only, float(amount[1] or amount[2]), bool(amount[2]))

    def apply(self, report: Report) -> None:
        """Marks what fails. A tolerance covers only what is not important: no number of trifles buys a lost rule."""
        counted = [one for one in (*report.damage, *report.unsupported) if one.verdict in self.fail_on]
        trifles = sum(not finding.topics for finding in counted)
        allowed = self.tolerated * len(report.claims) / 100 if self.tolerated_is_share else self.tolerated
        for finding in (*report.claims, *report.new):
            finding.fails = False
        for finding in counted:
            finding.fails = bool(finding.topics) or (trifles > allowed and not self.important_only)
        for probe in report.probes:
            probe.fails = not probe.passed and Failure.PROBES in self.fail_on
