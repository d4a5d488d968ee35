"""Text to claims: one sentence each, with the context that it needs."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import sentencex
from markdown_it import MarkdownIt

from memconsole.claims import lexicon
from memconsole.claims.tokens import CONTENT, Kind, parts_of_speech, tokenize
from memconsole.core.text import HEADING_SEPARATOR, split_heading

_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable(["inline", "code", "lheading", "reference"])
_CODE_SPAN = re.compile(r"(`[^`]+`)")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^()\s]+)\)")
# How an agent introduces what it has just recalled. It is no part of the claim.
_ECHO = re.compile(
    r"^(?:as (?:previously |already )?(?:noted|mentioned|stated|recorded|discussed|remembered)"
    r"|(?:recalled|retrieved) from|according to (?:my |the )?(?:memory|notes)|from (?:my )?memory|reminder)"
    r"(?: (?:in|an?|the|my|our|earlier|before|above|previous|prior|past|memory|notes?|session|conversation))*"
    r"[,:] (?=\S)",
    re.I,
)
_SUBJECT_WORDS = 3


@dataclass(frozen=True)
class Claim:
    text: str
    context: str = ""  # the heading, the list item above, and the subject that a pronoun stands for
    is_code: bool = False

    def __str__(self) -> str:
        return f"{self.context}: {self.text}" if self.context else self.text


@lru_cache(maxsize=20_000)
def split(text: str) -> tuple[Claim, ...]:
    return tuple(claim for claim, _ in located(text))


def located(text: str) -> list[tuple[Claim, int]]:
    """Each claim, with the line of the text's body on which its paragraph or list item starts, from 0."""
    heading, body = split_heading(text)
    claims: list[tuple[Claim, int]] = []
    # What each open level (the text itself, then each list item) lends to the blocks inside it.
    labels = [[plain(heading)]]
    lead_in, subject, previous = "", "", ""
    for token in _BLOCKS.parse(body):
        context, line = [label for level in labels for label in level[:1]], token.map[0] if token.map else 0
        if token.type in ("bullet_list_open", "ordered_list_open"):
            labels.append([lead_in if len(labels) == 1 else ""])
        elif token.type == "list_item_open":
            labels.append([])
        elif token.type in ("list_item_close", "bullet_list_close", "ordered_list_close"):
            labels.pop()
            lead_in = ""
        elif token.type == "fence" and token.content.strip():
            claims.append((Claim(token.content.strip(), _joined(context), is_code=True), line))
        elif token.type == "inline" and previous == "heading_open":
            labels[0] = [_joined([plain(heading), plain(token.content)])]
        elif token.type == "inline" and (sentences := _sentences(plain(token.content))):
            for sentence in sentences:
                leans = _first_word(sentence) in lexicon.BACK_REFERENCES
                claims.append((Claim(sentence, _joined([*context, subject if leans else ""])), line))
                subject = subject if leans else _subject(sentence)
            lead_in = sentences[-1].rstrip(":") if sentences[-1].endswith(":") else ""
            labels[-1].append(_label(sentences[0]))
        previous = token.type
    return claims or [(Claim(body, plain(heading)), 0)]


def plain(markdown: str) -> str:
    """Drops bold marks and link syntax. Code spans keep their backticks, which mark them as exact."""
    pieces = _CODE_SPAN.split(" ".join(markdown.split()))
    pieces[::2] = [_LINK.sub(_link_text, re.sub(r"(?<![\w/])\*\*(?!/)|(?<=[^\s/])\*\*(?![\w/])", "", piece))
                   for piece in pieces[::2]]  # fmt: skip
    return "".join(pieces).strip()


def _link_text(link: re.Match[str]) -> str:
    return f"{link[1]} ({link[2]})" if "://" in link[2] else link[1]


def _sentences(paragraph: str) -> list[str]:
    masked = _CODE_SPAN.sub(lambda span: "X" * len(span[0]), paragraph)  # a dot in code ends no sentence
    cuts, position = [0], 0
    for piece in sentencex.segment("en", masked):
        position += len(piece)
        ends = piece[-1:] in " 。！？" and not piece.endswith(" . ")  # a dot on its own is an argument, as in "ls ."
        if ends and position < len(paragraph):
            cuts.append(position)
    found = (paragraph[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return [_ECHO.sub("", sentence) for sentence in found if sentence]


def _first_word(sentence: str) -> str:
    return next((token.key for token in tokenize(sentence)), "")


def _subject(sentence: str) -> str:
    tokens = [token for token in tokenize(sentence) if token.key not in (*lexicon.DETERMINERS, ".")]
    opening = list(takewhile(lambda token: token.kind in CONTENT, tokens))[:_SUBJECT_WORDS]
    named = list(takewhile(lambda token: token.kind != Kind.WORD, opening))
    named = named or [*opening[:1], *takewhile(lambda token: not _is_finite_verb(token.text), opening[1:])]
    return sentence[named[0].start : named[-1].end] if named else ""


def _is_finite_verb(word: str) -> bool:
    return "VERB" in parts_of_speech(word) and word not in parts_of_speech(word)["VERB"]


def _label(sentence: str) -> str:
    """What a list item is about: the part before its colon, or else all of it."""
    return sentence.split(": ")[0].rstrip(":.")


def _joined(parts: list[str]) -> str:
    return HEADING_SEPARATOR.join(part for part in parts if part)
