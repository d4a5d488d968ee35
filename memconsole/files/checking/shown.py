"""What the outputs share: text made harmless, and the words for a finding."""

import re

from memconsole.core.text import quoted
from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking.report import NEW, ReportedClaim

# Controls steer a terminal and are illegal in XML. The marks of direction make a line read as something else.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
PHRASE_CHARS = 120
UNSURE = "The judge is unsure whether it still says the same."


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def one_line(text: str, most_chars: int | None = None) -> str:
    """Memory text never starts a line of its own, where it could pass for the report's, or for a command to CI."""
    line = " ".join(harmless(text).split())
    return line if most_chars is None or len(line) <= most_chars else f"{line[: most_chars - 1].rstrip()}…"


def detail(finding: ReportedClaim) -> str:
    swaps = [f"{old} → {new}" for old, new in finding.replaced]
    others = [one for one in finding.dropped if not any(old in one or one in old for old, _ in finding.replaced)]
    words = quoted(one_line(one, PHRASE_CHARS) for one in others)
    if finding.unsure:
        return "; ".join([*swaps, f"The judge is unsure whether it still says {words or 'the same'}."])
    opening = {NEW: "No support for", Verdict.CHANGED: "No longer says"}.get(finding.verdict, "Dropped")
    return "; ".join([*swaps, *([f"{opening}: {words}"] if words else [])]) or finding.why
