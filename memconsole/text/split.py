"""Text to claims: one sentence each, with the context that it needs."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

import sentencex
from markdown_it import MarkdownIt

from memconsole.core import speakers
from memconsole.core.text import HEADING_SEPARATOR, NESTING, split_heading
from memconsole.text import lexicon, verbs
from memconsole.text.tokens import CODE_SPAN, CONTENT, Kind, parts_of_speech, stem, tokenize
from memconsole.text.words import content, overlap, wording

_BLOCKS = MarkdownIt("commonmark", {"html": False, "maxNesting": NESTING}).disable(
    ["inline", "code", "lheading", "reference"]
)
_BLOCKS.parse("x")  # its first use builds its tables, which two threads must not do at once
_CODE_SPAN = re.compile(f"({CODE_SPAN})")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^()\s]+)\)")
# How an agent introduces what it has just recalled. It is no part of the claim.
_ECHO = re.compile(
    r"^(?:as (?:previously |already )?(?:noted|mentioned|stated|recorded|discussed|remembered)"
    r"|(?:recalled|retrieved) from|according to (?:my |the )?(?:memory|notes)|from (?:my )?memory|reminder)"
    r"(?: (?:in|an?|the|my|our|earlier|before|above|previous|prior|past|memory|notes?|session|conversation))*"
    r"[,:] (?=\S)",
    re.I,
)
_BOLD_MARK = re.compile(r"(?<![\w/])\*\*(?!/)|(?<=[^\s/])\*\*(?![\w/])")
_TITLED, _BOLD_TITLE = re.compile(r"(.{1,80}?)(?::| [—–-]) "), re.compile(r"\W{0,4}\*\*([^*]{1,80})\*\*")
_ASIDE = re.compile(r"\([^()]*\)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[\dTZ:-]*")
_NUMBERING = re.compile(r"^\d{1,3}[.)] ")
_FILE_NAME = re.compile(r"^[a-z]\w*(?:[-_]\w+){2,}$")  # a note that is titled after its file
# Stored notes have these names of hosts' files as a heading, and they say nothing of a subject.
_HOSTS_FILES = ("GEMINI", "CLAUDE.local", "AGENTS.override")
_FILING = frozenset(map(stem, lexicon.FILING_WORDS))
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Mm]e|[Mm]ine|myself|[Ww]e|[Oo]urs?|us)\b")
_SUBJECT_WORDS = 3
_LOOK_AHEAD = 20  # a sentence has a letter or a digit among its first characters
# With this many content words a sentence names its own subject. "Port: 8080" is about whatever its heading says.
SELF_CONTAINED_WORDS = 6
# With fewer it is a fragment. Under a date, a sentence is a fact noted on that day, and "Done" is about the day.
SENTENCE_WORDS = 3
# A label this short, such as "Staging" or "On Windows", may narrow even a sentence that names its own subject.
NARROWING_WORDS = 2
TITLE_WORDS = 5


@dataclass(frozen=True)
class Claim:
    text: str
    context: str = ""  # the heading, the list item above, and the subject that a pronoun stands for
    is_code: bool = False
    borrows_a_subject: bool = field(default=False, compare=False)  # its last label is from the sentence before

    def __str__(self) -> str:
        return f"{self.context}: {self.text}" if self.context else self.text

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The parts of its context, from the outermost."""
        return tuple(one for one in self.context.split(HEADING_SEPARATOR) if one and one not in _HOSTS_FILES)

    @property
    def speaker(self) -> str:
        return speakers.in_heading(self.context)

    @property
    def is_first_person(self) -> bool:
        return _FIRST_PERSON.search(self.text) is not None

    @cached_property
    def stands_alone(self) -> bool:
        return len(content(self.text)) >= SELF_CONTAINED_WORDS and not leans(self.text)

    @cached_property
    def topic(self) -> str:
        """The nearest label that says what it is about. "Memory Index" only says where it is filed."""
        # "This means that" is about the whole sentence before it, and not about that sentence's subject.
        is_about_a_sentence = _first_word(self.text) in lexicon.DEMONSTRATIVES
        for label in reversed(self.labels[:-1] if is_about_a_sentence else self.labels):
            is_fragment = len(content(self.text)) < SENTENCE_WORDS
            telling = content(_FILE_NAME.sub("", label if is_fragment else _DATE.sub("", label)))
            if any(stem(token.text.lower()) not in _FILING and not wording(self.text).has(token) for token in telling):
                return label
        return ""

    @cached_property
    def subject(self) -> str:
        """Its topic, if the claim could mean something else without it."""
        narrows = len(content(self.topic)) <= NARROWING_WORDS or _is_qualified(self.topic)
        return self.topic if narrows or not self.stands_alone else ""

    @property
    def stated(self) -> str:
        """What has to stay true."""
        return f"{self.subject}: {self.text}" if self.subject else self.text

    @property
    def is_title(self) -> bool:
        """Whether it only heads what follows, as "Known issues:" does."""
        return self.text.endswith(":") and not (self.is_code or self.stands_alone or states(self.text))

    def is_repeated_by(self, other: "Claim") -> bool:
        return self.is_spelled_in(other) and self.is_filed_like(other)

    def is_spelled_in(self, other: "Claim") -> bool:
        """The other is the same sentence. Code may also stand inside a sentence or a block."""
        is_in_a_block = other.is_code and f"\n{self.text}\n" in f"\n{other.text}\n"
        return self._spelling == other._spelling or (self.is_code and (f"`{self.text}`" in other.text or is_in_a_block))

    def is_filed_like(self, other: "Claim") -> bool:
        """Whether the other has whatever heading this one depends on."""
        return self.context == other.context or self._shares(self.subject, other)

    def is_parted_from(self, other: "Claim") -> bool:
        """Whether the other stands under another topic. Even a whole sentence may then be about something else."""
        return self.context != other.context and not self._shares(self.topic, other) and bool(other.topic)

    def _shares(self, label: str, other: "Claim") -> bool:
        if self.is_code or not label:
            return True
        return label in other.labels or overlap(_NUMBERING.sub("", label), str(other)) == 1

    @cached_property
    def _spelling(self) -> str:
        text = self.text.replace("`", "").replace("’", "'").rstrip(".:。! ")
        return self.text if self.is_code else text[:1].lower() + text[1:]


@lru_cache(maxsize=20_000)
def split(text: str) -> tuple[Claim, ...]:
    return tuple(claim for claim, _ in located(text))


def facts(text: str) -> list[Claim]:
    """The claims that a rewrite has to keep: all but the titles, unless it has nothing else."""
    return [claim for claim in split(text) if not claim.is_title] or list(split(text))


def located(text: str) -> list[tuple[Claim, int]]:
    """Each claim, with the line of the text's body on which its paragraph or list item starts, from 0.

    If the text's own heading states something, that comes last: the body says what the text is for.
    """
    heading, body = split_heading(text)
    claims: list[tuple[Claim, int]] = []
    above: dict[int, str] = {}  # what the last paragraph lends to a list, by the line on which that starts
    # What each open level (the text itself, then each list item) lends to the blocks inside it.
    labels = [[plain(heading)]]
    lead_in, subject, previous = "", "", ""
    top, depth = len(text) - len(text.lstrip("#")), 0  # a heading of the first one's depth is beside it, not under it
    for token in _BLOCKS.parse(body):
        context = [level[0] for level in labels if level]
        line = token.map[0] if token.map else 0
        if token.type in ("bullet_list_open", "ordered_list_open"):
            # A note that was a list item has lost its bullet. Its sublist follows at once, or under its title.
            labels.append([lead_in or above.get(line, "") if len(labels) == 1 else ""])
        elif token.type == "list_item_open":
            labels.append([])
        elif token.type in ("list_item_close", "bullet_list_close", "ordered_list_close"):
            labels.pop()
            lead_in = ""
        elif token.type == "fence" and token.content.strip():
            claims.append((Claim(token.content.strip(), _joined(context), is_code=True), line))
        elif token.type == "inline" and previous == "heading_open":
            labels[0] = [_joined([plain(heading) if depth > top else "", plain(token.content)])]
            if states(plain(token.content)):
                claims.append((Claim(plain(token.content), plain(heading)), line))
        elif token.type == "inline" and (sentences := _sentences(plain(token.content))):
            title = _title(token.content, sentences[0])
            for position, sentence in enumerate(sentences):
                is_under_it = position and not Claim(sentence).stands_alone and not _title("", sentence)
                lent = subject if refers_back(sentence) else title if is_under_it else ""
                claims.append((Claim(sentence, _joined([*context, lent]), borrows_a_subject=bool(lent)), line))
                subject = subject if refers_back(sentence) else _subject(sentence)
            labels[-1].append(as_label(sentences[0]))  # what a list item is about
            lead_in = sentences[-1].rstrip(":") if sentences[-1].endswith(":") else ""
            end = token.map[1] if token.map else 0
            above = {end: as_label(sentences[0]), end + 1: "" if line else title}
        previous, depth = token.type, len(token.markup)
    claims = claims or [(Claim(body, plain(heading)), 0)]
    return claims + [(Claim(label), 0) for label in plain(heading).split(HEADING_SEPARATOR) if states(label)]


def as_label(sentence: str) -> str:
    """The opening sentence of a list item, as it heads the items under it."""
    return sentence.split(": ")[0].rstrip(":.")


def plain(markdown: str) -> str:
    """Drops bold marks, and puts a link's target in brackets. Backticks stay, since they mark what is exact."""
    pieces = _CODE_SPAN.split(" ".join(markdown.split()))
    pieces[::2] = [_LINK.sub(r"\1 (\2)", _BOLD_MARK.sub("", piece)) for piece in pieces[::2]]
    return "".join(pieces).strip()


def states(label: str) -> bool:
    """Whether a heading or a lead-in says something, as "Never deploy on Fridays" does and "Daily Log" does not.

    It goes by grammar. The judge cannot tell: it finds any heading that a text lacks equally unsupported.
    """
    label = _ASIDE.sub("", unicodedata.normalize("NFC", label)).strip()
    tokens = [token for token in tokenize(label) if token.kind != Kind.STOP]
    is_no_statement = len(tokens) < SENTENCE_WORDS or label.endswith("?") or speakers.in_heading(label)
    if is_no_statement or tokens[0].key in lexicon.CONNECTIVES:
        return False
    if _is_qualified(label) or any(token.text.lower() in lexicon.FINITE_AUXILIARIES for token in tokens):
        return True
    if all(token.text[0].isupper() for token in tokens if token.kind in CONTENT):  # Title Case is for titles
        return False
    for before, token, after in zip([None, *tokens], tokens, tokens[1:], strict=False):
        word, uses = token.text.lower(), parts_of_speech(token.text.lower())
        is_order = before is None and verbs.is_plain(word)
        is_told = before is not None and before.kind in CONTENT and verbs.is_third_person(word)
        has_object = after.kind != Kind.WORD and after.key not in ("and", "of", "for") and len(tokens) > SENTENCE_WORDS
        if (is_order or is_told) and (has_object or "NOUN" not in uses):
            return True
    return False


def _is_qualified(label: str) -> bool:
    return bool(wording(label.lower()).qualifiers & lexicon.BINDING_QUALIFIERS)


def refers_back(text: str) -> bool:
    """Whether it opens with a word, such as "It" or "This", that stands for something in the sentence before."""
    return _first_word(text) in lexicon.BACK_REFERENCES


def leans(text: str) -> bool:
    """Whether the text opens like "It runs" or "Runs", so that its subject is somewhere above it."""
    word = next((token.text.lower() for token in tokenize(text) if token.kind != Kind.MARK), "")
    return _first_word(word) in lexicon.BACK_REFERENCES - lexicon.DEMONSTRATIVES or verbs.is_third_person(word)


def _sentences(paragraph: str) -> list[str]:
    masked = _CODE_SPAN.sub(lambda span: "X" * len(span[0]), paragraph)  # a dot in code ends no sentence
    cuts, position = [0], 0
    for piece in sentencex.segment("en", masked):
        position += len(piece)
        ends = piece[-1:] in " 。！？" and not piece.endswith(" . ")  # a dot on its own is an argument, as in "ls ."
        is_numbering = _NUMBERING.fullmatch(paragraph[cuts[-1] : position])
        if ends and not is_numbering and any(map(str.isalnum, paragraph[position:][:_LOOK_AHEAD])):
            cuts.append(position)
    found = (paragraph[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return [_ECHO.sub("", sentence) for sentence in found if sentence]


def _title(markdown: str, sentence: str) -> str:
    """The few words that open a paragraph before a colon or a dash, or in bold, and say what all of it is about."""
    found = _TITLED.match(sentence) or _BOLD_TITLE.match(markdown)
    return plain(found[1]).rstrip(":.") if found and len(found[1].split()) <= TITLE_WORDS else ""


def _first_word(sentence: str) -> str:
    return next((token.key for token in tokenize(sentence)), "")


def _subject(sentence: str) -> str:
    tokens = [token for token in tokenize(sentence) if token.key not in (*lexicon.DETERMINERS, ".")]
    opening = list(takewhile(lambda token: token.kind in CONTENT, tokens))[:_SUBJECT_WORDS]
    named = list(takewhile(lambda token: token.kind != Kind.WORD, opening))
    is_verb = [verbs.is_inflected(token.text) or verbs.is_finite(token, before) for before, token in pairwise(opening)]
    named = named or opening[: 1 + [*is_verb, True].index(True)]
    return sentence[named[0].start : named[-1].end] if named else ""


def _joined(parts: list[str]) -> str:
    return HEADING_SEPARATOR.join(part for part in parts if part)
