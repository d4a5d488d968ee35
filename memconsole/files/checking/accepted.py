"""The file of known losses, which are reported as accepted and fail no check."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from memconsole.core.errors import InvalidInput, naming_file
from memconsole.core.text import HEADING_SEPARATOR
from memconsole.engine.follow.placed import spelling
from memconsole.files.checking.report import CheckReport, ReportedClaim
from memconsole.files.formats import handwritten
from memconsole.text.split import plain

EVERYTHING = "all"
_FIELDS = ("id", "claim", "heading", "verdict", "now", "reason")
_OPENING = "# Losses that `memconsole check` accepts. Delete an entry to have it reported again.\n"


@dataclass
class Accepted:
    ids: set[str] = field(default_factory=set)
    claims: set[str] = field(default_factory=set)  # by spelling, whatever happens to them
    headings: list[str] = field(default_factory=list)  # patterns, for sections that are meant to come and go

    def apply(self, report: CheckReport) -> None:
        self.mark([*report.damage, *report.unsupported])

    def mark(self, findings: Sequence[ReportedClaim]) -> None:
        for finding in findings:
            labels = finding.claim.heading.casefold().split(HEADING_SEPARATOR)
            finding.accepted |= (
                not self.ids.isdisjoint({finding.id, *finding.other_ids})
                or spelling(finding.claim.text) in self.claims
                or any(fnmatchcase(label, pattern) for pattern in self.headings for label in labels)
            )


def read(path: Path) -> Accepted:
    accepted = Accepted()
    for node in handwritten.load(str(path), handwritten.read_bytes(path)).items():
        entry = {name: value.text(name).strip() for name, value in node.fields("An entry", _FIELDS).items()}
        if entry["id"]:
            accepted.ids.add(entry["id"].lower())
        elif bool(entry["claim"]) == bool(entry["heading"]) or entry["verdict"] or entry["now"]:
            raise node.error("An entry without an id has either a claim or a heading, and perhaps a reason.")
        elif entry["claim"]:
            accepted.claims.add(spelling(plain(entry["claim"])))
        else:  # only * and ? are wild, since headings have brackets of their own
            accepted.headings.append(entry["heading"].casefold().replace("[", "[[]"))
    return accepted


def add(path: Path, report: CheckReport, wanted: Sequence[str]) -> int:
    """Accepts findings by id, or all that fail, and counts the new entries. What the file has is left as written."""
    ids = report.claim_ids(wanted)
    findings = [finding for finding in report.findings if finding.verdict != "kept"]
    if unknown := ids - {EVERYTHING} - {finding.id for finding in findings}:
        raise InvalidInput(f"No finding has the id {min(unknown)[:40]!r}, so nothing was accepted.")
    chosen = [one for one in findings if not one.accepted and (one.id in ids or (EVERYTHING in ids and one.fails))]
    entries = [  # the id decides, and the rest is for the person who reviews the file
        {"id": key, "verdict": str(one.verdict), "claim": one.claim.text} | ({"now": one.now.text} if one.now else {})
        for key, one in {one.id: one for one in chosen}.items()
    ]
    if not entries:
        return 0
    written = handwritten.read_bytes(path) if path.exists() else _OPENING.encode()
    content = re.sub(rb"(?m)^\[\]\s*\Z", b"", written).rstrip(b"\r\n") + b"\n" + handwritten.dump(entries).encode()
    try:
        handwritten.load(str(path), content)
    except InvalidInput:
        raise InvalidInput(f"Cannot add to {path}: each of its entries must start a line with a dash.") from None
    with naming_file("write", path):
        path.write_bytes(content)
    return len(entries)
