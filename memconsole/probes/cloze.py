"""The automatic check: a claim with its most telling phrase blanked out. It needs no model."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from memconsole.core import limits
from memconsole.core.text import HEADING_SEPARATOR
from memconsole.engine.ask.grading import BLANK
from memconsole.text import lexicon, verbs
from memconsole.text.keywords import keywords
from memconsole.text.split import Claim, split
from memconsole.text.tokens import UNSPACED, Kind, Token, parts_of_speech, tokenize

LONGEST_ANSWER_WORDS = 4
QUESTION_CHARS = 600
FEWEST_WORDS = 2  # beside the blank. "Keep ____." could be about anything
# What is worth asking for. A specific value is what a rewrite loses, and what a reader cannot guess.
WORTH = {Kind.NUMBER: 5.0, Kind.IDENTIFIER: 4.5, Kind.NAME: 4.0, Kind.UNIT: 2.5, Kind.WORD: 2.0}
WORTH_ANOTHER_PROBE = 3.5
LONG_CLAIM_CHARS = 200
LEANING = lexicon.BACK_REFERENCES | {"but", "and", "so", "then"}
# Nouns too general to be worth asking for.
VAGUE = lexicon.words(
    "thing things way ways time times lot lots kind type types part something others people life idea approach "
    "support system work importance experience experiences journey process conversation interest sense"
)
NO_ANSWERS = lexicon.LIGHT_WORDS | lexicon.RELATIVE_TIMES | {"due"}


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
    """Up to `count` probes, on the claims that have most to lose. There is always one."""
    drafts = ranked_drafts(text)[:count] or [whole(split(text)[0])]
    return tuple(draft if _has_cues(draft.question) else whole(draft.claim) for draft in drafts)


def _has_cues(question: str) -> bool:
    return len(question.split()) > FEWEST_WORDS or len(keywords(question)) >= FEWEST_WORDS


def whole(claim: Claim) -> Draft:
    """Returns a probe with no blank, for a claim where a blank would leave too little to find the memory by."""
    text = " ".join(claim.text.split())[:QUESTION_CHARS]
    return Draft(f"[{claim.context[-QUESTION_CHARS:]}] {text}" if claim.context else text, "", claim)


def ranked_drafts(text: str) -> list[Draft]:
    """One probe for each claim that can have one, best first."""
    scored = []
    for position, claim in enumerate(dict.fromkeys(split(text))):
        if not claim.is_code and not claim.text.endswith(":") and (best := _best_blank(claim)):
            worth, draft = best
            is_rule = any(token.kind == Kind.QUALIFIER for token in tokenize(claim.text))
            opening = {token.key for token in tokenize(claim.text)[:2]}
            leans = bool(opening & LEANING) + (len(claim.text) > LONG_CLAIM_CHARS)  # it reads badly on its own
            scored.append((worth + is_rule + 2 * (position == 0) - 1.5 * leans, draft))
    scored.sort(key=lambda pair: -pair[0])
    # A figure is worth a probe however short its sentence.
    return [
        draft
        for rank, (worth, draft) in enumerate(scored)
        if not rank or worth >= WORTH_ANOTHER_PROBE or any(map(str.isdigit, draft.answer))
    ]


def with_context(claim: Claim, question: str, answer: str) -> str:
    """Puts as much of the context in front as does not give the answer away."""
    parts = [part for part in claim.context.split(HEADING_SEPARATOR) if part]
    del parts[1:-2]  # the document and the nearest two headings place it
    while parts and gives_away(f"{' '.join(parts)} {question}", answer):
        parts.remove(max(parts, key=lambda part: len(keywords(part) & keywords(answer))))
    return f"[{HEADING_SEPARATOR.join(parts)[-QUESTION_CHARS:]}] {question}" if parts else question


def _best_blank(claim: Claim) -> tuple[float, Draft] | None:
    # The blank falls early in a very long sentence, since weighing its phrases takes quadratic time.
    tokens = tuple(token for token in tokenize(claim.text) if token.end <= QUESTION_CHARS)
    text = claim.text[: 2 * QUESTION_CHARS]
    options = sorted(
        ((_worth(phrase, tokens, claim), phrase) for phrase in _phrases(tokens, text)), key=lambda o: -o[0]
    )
    for worth, phrase in options:
        start, end = phrase[0].start, phrase[-1].end
        before, answer, after = text[:start], text[start:end], text[end:]
        question = f"{before}{BLANK}{after}"
        cues = len(keywords(f"{before} {after}"))
        if cues and not gives_away(question, answer):
            return worth - 2 * (cues < 3), Draft(with_context(claim, question, answer), answer, claim)
    return _by_position(claim) if re.search(f"[{UNSPACED}]{{4}}", text) else None


def _phrases(tokens: tuple[Token, ...], text: str) -> list[list[Token]]:
    """Runs of words that can be an answer together: "pottery class", "45 minutes", "12 March 2027"."""
    runs: list[list[Token]] = []
    for before, token in pairwise([None, *tokens]):
        assert token is not None
        is_state = (
            before is not None and before.key in lexicon.TENSED and not text[token.end :].strip(".!")
        )  # "is closed."
        if token.kind not in WORTH or token.possessive or (_is_verb_or_adverb(token, before) and not is_state):
            continue
        if before and runs and runs[-1][-1] is before and _belong_together(before, token, text):
            runs[-1].append(token)
        else:
            runs.append([token])
    # A fragment such as "IPFS URL resolution" is one run, so only a part of it can be asked for.
    parts = [part for run in runs if len(run) > 1 for part in (run[:1], run[:-1], run[1:-1] or run[-1:], run[-2:])]
    whole = [run for run in runs if _is_whole(run, text)]
    leaves_cues = any(len(keywords(text[: run[0].start] + " " + text[run[-1].end :])) > 1 for run in whole)
    return whole if leaves_cues or not parts else [part for part in parts if _is_whole(part, text)]


def _belong_together(left: Token, right: Token, text: str) -> bool:
    gap = text[left.end : right.start]
    if gap in ("", "-"):
        return True
    if gap != " " or Kind.IDENTIFIER in (left.kind, right.kind):
        return False
    if right.kind == Kind.WORD:
        return left.kind != Kind.NUMBER and not (left.kind == Kind.UNIT and left.text.endswith("s"))
    return left.kind != Kind.WORD or right.text.islower()


def _is_whole(run: list[Token], text: str) -> bool:
    start, end = run[0].start, run[-1].end
    cuts_a_word = re.search(r"\w-$", text[:start][-2:]) or re.match(r"-\w", text[end : end + 2])
    return not cuts_a_word and (len(run) == 1 or len(text[start:end].split()) <= LONGEST_ANSWER_WORDS)


def _is_verb_or_adverb(token: Token, before: Token | None) -> bool:
    if token.kind != Kind.WORD:
        return token.kind == Kind.NAME and token.text.islower() and token.text.endswith("ly")
    word = token.text.lower()
    return word in NO_ANSWERS or set(parts_of_speech(word)) == {"ADV"} or verbs.is_used_as_verb(token, before)


def _worth(phrase: list[Token], tokens: tuple[Token, ...], claim: Claim) -> float:
    first, last = tokens.index(phrase[0]), tokens.index(phrase[-1])
    following = tokens[last + 1] if last + 1 < len(tokens) else None
    # A capital on a dictionary word is often just Title Case, and an unknown word without one just jargon.
    worth = max(
        WORTH[Kind.WORD] + 1
        if token.kind == Kind.NAME and (token.text.islower() or parts_of_speech(token.text.lower()))
        else WORTH[token.kind]
        for token in phrase
    )
    is_subject = not any(token.kind in WORTH for token in tokens[:first])
    is_defined = (
        is_subject
        and not (first and tokens[first - 1].key in lexicon.DETERMINERS)
        and following is not None
        and following.text in (":", "—", "–", "-")
    )
    # In "Invoice 204 came to $90", the number says which invoice. Without it the question fits them all.
    opening = [token for token in tokens[:first] if token.kind in WORTH]
    names_subject = phrase[0].kind == Kind.NUMBER and opening == list(tokens[first - 1 : first]) and bool(opening)
    head = phrase[-1].text.lower()
    is_thing = phrase[-1].kind != Kind.WORD or "NOUN" in parts_of_speech(head)
    in_brackets = claim.text.count("(", 0, phrase[0].start) > claim.text.count(")", 0, phrase[0].start)
    own = keywords(claim.text[phrase[0].start : phrase[-1].end])
    repeated = own & {key for token in tokens if token not in phrase for key in keywords(token.text)}
    before = tokens[first - 1] if first else None
    # "Cancellation ____" can be guessed, and "____ support" cannot.
    is_bare_head = (
        before is not None
        and before.kind == Kind.WORD
        and phrase[0].kind == Kind.WORD
        and not _is_verb_or_adverb(before, None)
    )
    may_be_verb = before is not None and before.key == "and" and verbs.may_be_verb(phrase[0].text)
    in_context = gives_away(claim.context, claim.text[phrase[0].start : phrase[-1].end])
    return (
        worth
        + 0.4 * min(len(phrase) - 1, 2)
        + 0.5 * (following is None or following.kind == Kind.STOP)
        + 2.0 * (is_defined and len(phrase) == 1 and phrase[0].text.islower())
        - (1.5 if phrase[0].kind == Kind.IDENTIFIER else 3.0) * (is_subject and not is_defined)
        - 5.0 * names_subject
        - 3.0 * len(repeated) / max(len(own), 1)
        - 1.0 * is_bare_head
        - 1.0 * may_be_verb
        - 1.0 * (not is_thing)
        - 1.5 * (head in VAGUE)
        - 1.5 * in_brackets
        - 2.0 * in_context
        - 3.0 * (head in ("one", "single") or (phrase[0].kind == Kind.UNIT and head.islower()))
        - 0.04 * min(first, 25)  # the main statement comes before its elaborations
    )


def _by_position(claim: Claim) -> tuple[float, Draft] | None:
    """Blanks the end of the sentence, for a language with no spaces or no dictionary to find phrases by."""
    body = claim.text[:QUESTION_CHARS].rstrip("。！？.!? ")
    for cut in range(max(len(body) * 2 // 3, len(body) - 8), 0, -1):
        question, answer = body[:cut] + BLANK, body[cut:].strip()
        if answer and not gives_away(question, answer):
            return 0.0, Draft(with_context(claim, question, answer), answer, claim)
    return None
