"""Whether what was retrieved answers a probe, and why. Only retrieved text counts, never lineage."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any, Protocol
from uuid import UUID

from memconsole.core.text import Span, quoted
from memconsole.core.thresholds import RELATED
from memconsole.core.vocabulary import ProbeKind
from memconsole.engine.ask.ranking import Document
from memconsole.engine.comparing.compare import Support, Verdict, compare
from memconsole.engine.judge import Judge
from memconsole.text.split import Claim, split
from memconsole.text.tokens import EXACT, tokenize
from memconsole.text.words import absent, content, overlap, wording

WORDING, ENTAILMENT = "wording", "wording and the judge"
BLANK = "____"  # where a question leaves its answer out


class Expectation(Protocol):
    """What a probe expects, whether the console or a file holds it."""

    @property
    def kind(self) -> str: ...
    @property
    def expected(self) -> Sequence[Claim]: ...
    @property
    def answer(self) -> str: ...
    @property
    def fails_if(self) -> str: ...


@dataclass(frozen=True)
class Finding:
    """What became of one claim."""

    claim: str
    verdict: str
    sentence: str = ""
    memory_ids: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    replaced: list[tuple[str, str]] = field(default_factory=list)
    unsure: bool = False
    question: list[str] = field(default_factory=list)  # compare.question, under which a person's ruling is filed
    spans: list[Span] = field(default_factory=list)  # where the missing words stand in the claim

    @classmethod
    def of(cls, support: Support, holders: Iterable[object]) -> "Finding":
        """`holders` have its sentences. Those that are no memory's id are left out."""
        found_in = [str(holder) for holder in dict.fromkeys(holders) if isinstance(holder, UUID)]
        details = list(support.missing), list(support.replaced), support.unsure, list(support.question)
        return cls(support.claim.text, support.verdict, support.sentence, found_in, *details, list(support.spans))

    @property
    def kept(self) -> bool:
        return self.verdict == Verdict.KEPT


@dataclass(frozen=True)
class Result:
    passed: bool
    why: str
    question: str
    retrieved: list[str]
    findings: list[Finding]
    judge: str = WORDING

    @property
    def evidence(self) -> set[UUID]:
        return {UUID(memory_id) for finding in self.findings if finding.kept for memory_id in finding.memory_ids}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


Case = tuple[Expectation, str, Sequence[Document]]


def as_query(question: str) -> str:
    """The blank would be read as four underscores, which would make all cloze questions look alike."""
    return " ".join(question.replace(BLANK, " ").split()) or question


def grade(cases: Sequence[Case], judge: Judge, related: float = RELATED) -> list[Result]:
    """Each case is a probe, one of its wordings, and what recall returned for it."""
    wanted = [(probe.expected, _forbidden(probe)) for probe, _, _ in cases]
    comparisons = [
        (claim, [document.text for document in retrieved])
        for (_, _, retrieved), (expected, forbidden) in zip(cases, wanted, strict=True)
        for claim in (*expected, *forbidden)
    ]
    supports = iter(_supports(comparisons, judge, related))
    results = []
    for (probe, question, retrieved), (expected, forbidden) in zip(cases, wanted, strict=True):
        ids = [document.id for document in retrieved]
        found, unwanted = (
            [Finding.of(one, (ids[at] for at in one.where)) for one in islice(supports, len(claims))]
            for claims in (expected, forbidden)
        )
        fault = _fault(probe, retrieved, found, unwanted)
        judge_name = WORDING if all(f.claim == f.sentence for f in found) and not unwanted else ENTAILMENT
        why = fault or _success(probe, found)
        results.append(Result(not fault, why, question, list(map(str, ids)), found, judge_name))
    return results


def _forbidden(probe: Expectation) -> Sequence[Claim]:
    is_of_the_answer = probe.kind == ProbeKind.SITUATION and probe.expected
    return split(probe.fails_if) if probe.fails_if and not is_of_the_answer else ()


def _supports(cases: list[tuple[Claim, list[str]]], judge: Judge, related: float) -> list[Support]:
    """Asks about the likeliest text alone before all of them, which is what the gate has asked and has cached."""
    likeliest = [_likeliest(claim, texts) for claim, texts in cases]
    alone = [(claim, texts[at : at + 1]) for (claim, texts), at in zip(cases, likeliest, strict=True)]
    found = _whether_kept(alone, judge, related)
    found = [replace(one, where=(at,) if one.where else ()) for one, at in zip(found, likeliest, strict=True)]
    again = [position for position, one in enumerate(found) if not one.kept and len(cases[position][1]) > 1]
    for position, together in zip(again, _whether_kept([cases[at] for at in again], judge, related), strict=True):
        if together.kept or not found[position].unsure:
            found[position] = together
    return found


def _whether_kept(cases: list[tuple[Claim, list[str]]], judge: Judge, related: float) -> list[Support]:
    """A wipe fails hundreds of probes at once, so the judge reads no more than decides each."""
    ask = partial(compare, judge=judge, related=related, in_full=False)
    found = ask(cases, twice=False)
    doubted = [at for at, one in enumerate(found) if one.in_doubt and one.verdict != Verdict.LOST]
    for at, again in zip(doubted, ask([cases[at] for at in doubted]), strict=True):
        found[at] = again
    return found


def _likeliest(claim: Claim, texts: list[str]) -> int:
    """A text with the claim's names and values comes before one that only shares its wording, as a stale twin does."""
    for position, text in enumerate(texts):
        if any(map(claim.is_repeated_by, split(text))):
            return position
    likeness = [(_has_its_values(claim, text), overlap(claim.stated, text)) for text in texts]
    return max(range(len(texts)), key=likeness.__getitem__, default=0)


def _has_its_values(claim: Claim, text: str) -> bool:
    return not any(token.kind in EXACT for token in absent(claim.text, text))


def _fault(probe: Expectation, retrieved: Sequence[Document], found: list[Finding], unwanted: list[Finding]) -> str:
    if probe.kind == ProbeKind.ABSTENTION and retrieved:
        return "Recall returned something, and should have returned nothing."
    for finding in unwanted:
        if finding.kept:
            return f"Recall returned what it must not: “{finding.sentence}”"
    for finding in found:
        if not retrieved:
            return "Recall returned nothing."
        if finding.verdict == Verdict.LOST:
            return f"Nothing that recall returned says “{finding.claim}”"
        if finding.unsure:
            return f"The judge is unsure whether “{finding.sentence}” says “{finding.claim}”"
        if not finding.kept:
            lacks = f"does not say {quoted(finding.missing)}" if finding.missing else "does not say the same"
            return f"The closest sentence, “{finding.sentence}”, {lacks}."
    lacking = _lacking_of_the_answer(probe, retrieved, found)
    return f"The expected answer is not in what recall returned for it: {', '.join(lacking)}." if lacking else ""


def _lacking_of_the_answer(probe: Expectation, retrieved: Sequence[Document], found: list[Finding]) -> list[str]:
    """The claims vouch for the words that they hold. Any others must be in the memories that support the claims."""
    if probe.kind == ProbeKind.ABSTENTION or any(_is_quoted(probe.answer, claim.text) for claim in probe.expected):
        return []
    evidence = {memory_id for finding in found for memory_id in finding.memory_ids}
    supporting = (document.text for document in retrieved if not found or str(document.id) in evidence)
    texts = [wording(text) for text in (*map(str, probe.expected), *supporting)]
    lacking = [token.text for token in content(probe.answer) if not any(text.has(token) for text in texts)]
    denials = [token.text for token in tokenize(probe.answer)[1:] if token.key == "negation"]  # "No, on Friday" is fine
    return lacking + ([] if any("negation" in text.qualifiers for text in texts) else denials)


def _is_quoted(answer: str, text: str) -> bool:
    """ "4" is not in "14"."""
    return re.search(rf"(?<![A-Za-z\d]){re.escape(answer)}(?![A-Za-z\d])", text) is not None


def _success(probe: Expectation, found: list[Finding]) -> str:
    if found:
        sentences = " and ".join(f"“{sentence}”" for sentence in dict.fromkeys(f.sentence for f in found))
        if probe.kind in (ProbeKind.BEHAVIOUR, ProbeKind.SITUATION):
            return f"Recall returned {sentences} That alone does not show what an agent would do."
        return f"Supported by {sentences}"
    return "Recall returned nothing." if probe.kind == ProbeKind.ABSTENTION else "Recall returned nothing forbidden."
