"""The automatic check: a claim with its most specific phrase blanked out. It needs no model.

It only guards its memory against deletion and against being crowded out of recall, so any telling blank will do.
"""

from dataclasses import dataclass
from functools import lru_cache

from memconsole.core import limits
from memconsole.core.text import HEADING_SEPARATOR
from memconsole.engine.ask.grading import BLANK
from memconsole.text.keywords import keywords
from memconsole.text.split import Claim, split
from memconsole.text.tokens import Kind, Token, tokenize

QUESTION_CHARS = 600
FEWEST_WORDS = 2  # beside the blank. "Keep ____." could be about anything
# What is worth asking for. A specific value is what a rewrite loses, and what a reader cannot guess.
WORTH = {Kind.NUMBER: 4, Kind.IDENTIFIER: 3, Kind.NAME: 2, Kind.WORD: 1}


@dataclass(frozen=True)
class Draft:
    question: str
    answer: str
    claim: Claim


def gives_away(question: str, answer: str) -> bool:
    """Whether the question already holds every word of the answer, or the answer as it is spelled."""
    if not answer:
        return False
    wanted = keywords(answer)
    is_code = answer.startswith("`")  # its parts may be known and its exact spelling still not
    return answer.strip("`").casefold() in question.casefold() or (
        bool(wanted) and not is_code and wanted <= keywords(question)
    )


@lru_cache(maxsize=2 * limits.MEMORIES_PER_WRITE)
def write(text: str, count: int) -> tuple[Draft, ...]:
    """Up to `count` checks: on the first claim that can have a blank, and on the most specific of the others."""
    prose = (claim for claim in dict.fromkeys(split(text)) if not claim.is_code and not claim.text.endswith(":"))
    first, *others = list(filter(None, map(_blanked, prose))) or [(0, whole(split(text)[0]))]
    return tuple(draft for _, draft in [first, *sorted(others, key=lambda pair: -pair[0])][:count])


def on(claim: Claim) -> Draft:
    found = None if claim.is_code else _blanked(claim)
    return found[1] if found else whole(claim)


def whole(claim: Claim) -> Draft:
    """Returns a check with no blank, for a claim where a blank would leave too little to find the memory by."""
    text = " ".join(claim.text.split())[:QUESTION_CHARS]
    return Draft(f"[{claim.context[-QUESTION_CHARS:]}] {text}" if claim.context else text, "", claim)


def _blanked(claim: Claim) -> tuple[int, Draft] | None:
    text = claim.text[:QUESTION_CHARS]
    for worth, start, end in sorted(_phrases(text), reverse=True):
        question, answer = text[:start] + BLANK + text[end:], text[start:end]
        cues = len(keywords(question))
        if cues and max(cues, len(question.split()) - 1) >= FEWEST_WORDS and not gives_away(question, answer):
            return worth, Draft(_with_context(claim, question, answer), answer, claim)
    return None


def _phrases(text: str) -> list[tuple[int, int, int]]:
    """The worth, start and end of each word, and of each run of exact ones: "45 minutes", "12 March 2027"."""
    runs: list[list[Token]] = []
    for token in (token for token in tokenize(text) if token.kind in (*WORTH, Kind.UNIT) and not token.possessive):
        last = runs[-1][-1] if runs else None
        if last and text[last.end : token.start] in ("", " ", "-") and Kind.WORD not in (last.kind, token.kind):
            runs[-1].append(token)
        else:
            runs.append([token])
    # The opening says what the claim is about: without "204", "Invoice 204 came to $90" fits every invoice.
    subject = [run for run in runs[:2] if not run[0].start or (run[0].kind == Kind.NUMBER and _is_second(run[0], text))]
    return [
        (0 if run in subject else max(WORTH.get(t.kind, 1) for t in run), run[0].start, run[-1].end) for run in runs
    ]


def _is_second(token: Token, text: str) -> bool:
    return text[: token.start].strip().isalpha()


def _with_context(claim: Claim, question: str, answer: str) -> str:
    """Puts as much of the context in front as does not give the answer away."""
    parts = list(claim.labels)
    del parts[1:-2]  # the document and the nearest two headings place it
    while parts and gives_away(f"{' '.join(parts)} {question}", answer):
        parts.remove(max(parts, key=lambda part: len(keywords(part) & keywords(answer))))
    return f"[{HEADING_SEPARATOR.join(parts)[-QUESTION_CHARS:]}] {question}" if parts else question
