"""From a record to an example: some of its edits made, and both sides written out as the judge will meet them."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from random import Random

from memconsole.ml.words import WORD
from memconsole.text.excerpts import excerpt
from memconsole.text.split import Claim, split
from training.records import CHANGED, OMITTED, OPEN, SAID, Edit, Label, Record

# How often each thing is done to a record.
DAMAGED, HARMLESS_EDIT = 0.6, 0.5
FURTHER_DAMAGE = 0.35
AGAINST_ITSELF = 0.1  # a small edit of one text, as the guard sees
WITHOUT_TWINS = 0.3  # a check leaves out the sentences that did not change
ONE_CLAIM = 0.1  # as a probe asks
WITH_STRANGERS = 0.2  # the sentences that are found for a claim include some about other things


@dataclass(frozen=True)
class Side:
    text: str
    labels: list[str]  # for each word
    units: list[int]  # and the claim or heading that it belongs to


@dataclass(frozen=True)
class _Labelled:
    claim: Claim
    words: list[str]  # a label for each word of the claim
    headings: dict[str, list[str]]


def example(record: Record, stranger: Record, random: Random) -> tuple[Side, Side]:
    """The longer side comes first. `stranger` is a record of the same source, and so on a like topic."""
    edits = _chosen(record.edits, random)
    before, old, new = record.before, _by_char(record.before, record.old), _by_char(record.after, record.new)
    if edits and random.random() < AGAINST_ITSELF:
        before, old, new = record.after, _by_char(record.after, []), _by_char(record.after, [])
        edits = [Edit(edit.kind, edit.at, edit.put, edit.at) for edit in edits]
    after = _edited(record.after, edits, old, new)
    sides = [_labelled(before, old), _labelled(after, new)]
    random.shuffle(sides)
    ours, theirs = sides
    if random.random() < WITHOUT_TWINS:
        twins = {one.claim for one in theirs}
        ours = [one for one in ours if one.claim not in twins] or ours
    elif len(ours) > 1 and random.random() < ONE_CLAIM:
        ours = [random.choice([one for one in ours if not one.claim.is_title] or ours)]
        theirs = [_Labelled(one.claim, [OPEN] * len(one.words), {}) for one in theirs]
    if random.random() < WITH_STRANGERS and stranger is not record:
        for one in split(stranger.after)[: random.randint(1, 3)]:
            place = random.choice([0, len(theirs)]) if one.context else random.randint(0, len(theirs))
            theirs.insert(place, _Labelled(one, [OMITTED] * len(WORD.findall(one.text)), {}))
    first, second = sorted([_written(ours), _written(theirs)], key=lambda side: -len(side.text))
    return first, second


def _chosen(edits: Sequence[Edit], random: Random) -> list[Edit]:
    """Edits that do not touch each other, the last in the text first."""
    harmful = [edit for edit in edits if edit.kind != SAID]
    random.shuffle(harmful)
    wanted = harmful[:1] + [edit for edit in harmful[1:] if random.random() < FURTHER_DAMAGE]
    wanted = wanted if random.random() < DAMAGED else []
    wanted += [edit for edit in edits if edit.kind == SAID and random.random() < HARMLESS_EDIT]
    chosen: list[Edit] = []
    for edit in wanted:
        if all(edit.at[1] < other.at[0] or other.at[1] < edit.at[0] for other in chosen):
            chosen.append(edit)
    return sorted(chosen, key=lambda edit: edit.at, reverse=True)


def _by_char(text: str, labels: Sequence[Label]) -> list[str]:
    found = [SAID] * len(text)
    for start, end, kind in labels:
        found[start:end] = [kind] * (end - start)
    return found


def _edited(text: str, edits: Sequence[Edit], old: list[str], new: list[str]) -> str:
    """Makes the edits, and brings both sides' labels up to date."""
    for edit in edits:
        start, end = edit.at
        was_said = set(new[start:end]) <= {SAID}
        put = {SAID: SAID if was_said else OPEN, OMITTED: OPEN, CHANGED: CHANGED}[edit.kind]
        text, new[start:end] = text[:start] + edit.put + text[end:], [put] * len(edit.put)
        if edit.old and edit.kind != SAID:
            old[slice(*edit.old)] = [edit.kind] * (edit.old[1] - edit.old[0])
    return text


def _labelled(text: str, by_char: list[str]) -> list[_Labelled]:
    """Splitting drops Markdown and moves headings, so the labels follow their words by alignment."""
    claims, words = split(text), list(WORD.finditer(text))
    written = excerpt(claims)
    moved = list(WORD.finditer(written.text))
    aligned = SequenceMatcher(None, [word[0] for word in words], [word[0] for word in moved], autojunk=False)
    labels = {
        moved[theirs + step].start(): by_char[words[ours + step].start()]
        for ours, theirs, size in aligned.get_matching_blocks()
        for step in range(size)
    }

    def within(span: tuple[int, int]) -> list[str]:
        return [labels.get(word.start(), OPEN) for word in WORD.finditer(written.text, *span)]

    return [
        _Labelled(claim, within(span), {label: within(place) for label, place in headings.items()})
        for claim, span, headings in zip(claims, written.spans, written.label_spans, strict=True)
    ]


def _written(claims: Sequence[_Labelled]) -> Side:
    written = excerpt([one.claim for one in claims])
    parts: dict[tuple[int, int], list[str]] = {}
    for one, span, headings in zip(claims, written.spans, written.label_spans, strict=True):
        parts[span] = one.words
        parts |= {place: one.headings.get(label, []) for label, place in headings.items() if place not in parts}
    found = {
        word.start(): (label, unit)
        for unit, (span, labels) in enumerate(parts.items())
        for word, label in zip(WORD.finditer(written.text, *span), labels, strict=False)
    }
    words = [found.get(word.start(), (OPEN, 0)) for word in WORD.finditer(written.text)]
    return Side(written.text, [label for label, _ in words], [unit for _, unit in words])
