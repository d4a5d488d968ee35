"""A proposal worked out: the change that it would make, and what the gate finds on the way."""

from dataclasses import dataclass, field
from uuid import UUID

from consolidation.models import GateVerdict, Proposal
from memconsole.engine.ask.grading import Finding
from memconsole.engine.follow.patches import Patch
from memconsole.probes.moves import Move
from memconsole.store.change import Change


@dataclass(frozen=True)
class Shown:
    id: str
    text: str


@dataclass
class Step:
    """One operation's diff and checks."""

    reason: str
    before: list[Shown]
    after: list[Shown] = field(default_factory=list)
    drawn_from: list[Shown] = field(default_factory=list)  # episodes that stay beside their rule
    coverage: list[Finding] = field(default_factory=list)
    grounding: list[Finding] = field(default_factory=list)
    # Claims that the operation openly updates or forgets. They are logged, and do not fail it.
    let_go: list[str] = field(default_factory=list)
    note: str = ""


@dataclass(frozen=True)
class Regression:
    probe_id: str
    question: str
    why: str
    retrieved: list[Shown]
    unkept: list[Finding] = field(default_factory=list)
    unanswered: bool = False  # the LLM could not be asked, so nobody knows


@dataclass
class ProposalReport:
    steps: list[Step] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # other than those of the three checks
    regressions: list[Regression] = field(default_factory=list)
    accepted: list[Regression] = field(default_factory=list)  # by a person, for a revert or in overruling the gate
    unverified: list[Shown] = field(default_factory=list)
    waits: list[str] = field(default_factory=list)  # why a person must agree
    probes_checked: bool = False
    overruled: bool = False  # a person lets it land, whatever coverage and grounding found
    unsure: bool = False  # it fails only where the judge is unsure, so a person is to decide

    @property
    def unkept(self) -> list[Finding]:
        return [finding for step in self.steps for finding in (*step.coverage, *step.grounding) if not finding.kept]

    @property
    def texts_hold(self) -> bool:
        return not self.faults and (self.overruled or not self.unkept)

    def fails_only_if_unsure(self) -> bool:
        """A probe may fail on a claim that the judge was unsure of. It is tried again once a person has ruled."""
        probed = [finding for failure in self.regressions for finding in failure.unkept]
        doubted = {finding.claim for finding in (*self.unkept, *probed) if finding.unsure}
        if self.faults or self.unverified or not all(failure.unkept for failure in self.regressions):
            return False
        return bool(doubted) and all(f.unsure for f in self.unkept) and all(f.claim in doubted for f in probed)

    @property
    def verdict(self) -> GateVerdict:
        if not self.texts_hold or self.regressions:
            return GateVerdict.FAILED
        return GateVerdict.UNVERIFIED if self.unverified else GateVerdict.PASSED


@dataclass
class Plan:
    proposal: Proposal
    change: Change = field(default_factory=Change)
    moves: list[Move] = field(default_factory=list)
    report: ProposalReport = field(default_factory=ProposalReport)
    # Memories that are protected or have a person's probe, and whose meaning it may change without forgetting them.
    recast: list[UUID] = field(default_factory=list)
    expiring: list[UUID] = field(default_factory=list)  # lasting memories that give way to one that expires
    patches: list[Patch] = field(default_factory=list)

    @property
    def can_land(self) -> bool:
        return self.report.verdict == GateVerdict.PASSED and not self.report.waits
