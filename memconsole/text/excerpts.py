"""Claims as the judge reads them: in one stretch of text, under their headings."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memconsole.core.text import Span
from memconsole.text.split import Claim, leans

# Of a claim's headings, only the nearest are read. Those further out name the file.
LABELS_READ = 3


@dataclass
class Excerpt:
    text: str = ""
    spans: list[Span] = field(default_factory=list)  # where each claim stands
    label_spans: list[dict[str, Span]] = field(default_factory=list)  # and the headings that it stands under

    def _add(self, opening: str, words: str, ending: str) -> Span:
        start = len(self.text) + len(opening)
        self.text += f"{opening}{words}{ending} "
        return start, start + len(words)


def excerpt(claims: Sequence[Claim], labels: int = LABELS_READ) -> Excerpt:
    """A heading, a lead-in or a pronoun's subject is written out unless what comes before has just given it."""
    written = Excerpt()
    headings: dict[str, Span] = {}
    said: list[str] = []  # since the last heading
    for claim in claims:
        headings = {label: span for label, span in headings.items() if label in claim.labels}
        for label in claim.labels[-labels:]:
            is_subject = bool(said) and leans(claim.text) and label in said[-1]
            if label not in headings and not is_subject and not any(text.startswith(label) for text in said):
                headings[label], said = written._add("# ", label, ":"), []
        written.spans.append(written._add("", claim.text, "" if claim.text[-1:] in ".!?:" else "."))
        written.label_spans.append(dict(headings))
        said.append(claim.text)
    return written
