"""Repeats: a note that another says in full, and a sentence that two longer notes share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from memconsole.core.thresholds import FOLLOWS_BACK, MAY_FOLLOW_BACK, OWN_WORDS, SPELLED_OUT, SURELY_FOLLOWS
from memconsole.core.vocabulary import MemoryType, Protection, Tier
from memconsole.engine.comparing.compare import Selection, compare
from memconsole.engine.judge import Judge
from memconsole.engine.propose.cuts import Cleanup, Cut
from memconsole.engine.propose.neighbours import Likeness, NoteView
from memconsole.engine.relate.relations import Related, Relation
from memconsole.text import exact, lexicon, words
from memconsole.text.quantities import with_dates_in_words
from memconsole.text.split import Claim
from memconsole.text.tokens import tokenize

NAME_WORDS = 5  # at most, before the colon of an entry that opens with its name

_SAYS_THE_OLDER, _SAYS_THE_NEWER = (Relation.SAME, Relation.MORE), (Relation.SAME, Relation.LESS)


def fold(read: Mapping[Likeness, Related], cleanup: Cleanup, judge: Judge) -> None:
    """Each note is compared with its keeper itself, since saying the same is not quite transitive."""
    asked = [(one.older, one.newer) for one, found in read.items() if found.relation in _SAYS_THE_OLDER]
    asked += [(one.newer, one.older) for one, found in read.items() if found.relation in _SAYS_THE_NEWER]
    said_by = defaultdict(set)
    for short, full in _in_full(list(dict.fromkeys(asked)), cleanup, judge):
        said_by[full].add(short)
    reach = {keeper: _reachable(keeper, said_by) for keeper in list(said_by)}

    def preference(note: NoteView) -> tuple[object, ...]:
        traits = not note.protection, note.inferred, -note.tier, note.observed_at, note.id
        return note.id not in cleanup.staying, -len(reach[note]), *traits

    for keeper in sorted(reach, key=preference):
        others = sorted((note for note in reach[keeper] if note.id not in cleanup.staying), key=lambda note: note.id)
        folded = [keeper]
        for note, _ in _in_full([(note, keeper) for note in others], cleanup, judge):
            is_apart = any(cleanup.keeps_apart(note.id, one.id) for one in folded)
            if not is_apart and cleanup.add(Cut(note, dict.fromkeys(note.claims, ""), keeper)):
                folded.append(note)


def trim(read: Mapping[Likeness, Related], cleanup: Cleanup, judge: Judge) -> None:
    """The newer note gives up what an older one says, if the sentence and the rest each make sense alone."""
    shared = [one for one, found in read.items() if found.relation in _SAYS_THE_NEWER and _may_trim(one, cleanup)]
    repeated: dict[NoteView, list[Likeness]] = defaultdict(list)
    for one, is_said in zip(shared, are_said([(one.new, [one.old]) for one in shared], judge), strict=True):
        repeated[one.newer] += [one] if is_said else []
    for note in sorted(repeated, key=lambda note: (note.last_observed_at, note.id)):
        found = [one for one in repeated[note] if cleanup.has([one.older.id])]
        cut = Cut(note, {one.new: "" for one in found}, found[0].older) if found else None
        if cut and note.id not in cleanup.staying and cleanup.add(cut):
            cleanup.staying.update(one.older.id for one in found)


def offer(read: Mapping[Likeness, Related], cleanup: Cleanup, judge: Judge) -> None:
    """Two sentences that are the same by the other models go to a person, if the judge does not rule it out."""
    same = [one for one, found in read.items() if found.relation == Relation.SAME]
    same = [
        one for one in same if all(len(n.claims) == 1 and n.type != MemoryType.EPISODE for n in (one.older, one.newer))
    ]
    busy = {note.id for clash in cleanup.disputes for note in (clash.older, clash.newer)}
    for note, keeper in (way for one in same for way in ((one.newer, one.older), (one.older, one.newer))):
        (claim,), (other,) = note.claims, keeper.claims
        is_free = cleanup.has([note.id, keeper.id]) and note.id not in busy | cleanup.staying
        is_free &= _may_fold(note, into=keeper)
        if is_free and not _is_another_entry(claim, other, other.text) and _may_be_said(claim, other, judge):
            cleanup.add(Cut(note, {claim: ""}, keeper, is_offer=True))


def _may_be_said(claim: Claim, other: Claim, judge: Judge) -> bool:
    if exact.gaps(claim.text, other.text, other.text) or words.marks(other.text) - words.marks(claim.text):
        return False
    if judge.read([(exact.respelled(other.stated, claim.stated), claim.stated)])[0].follows < SURELY_FOLLOWS:
        return False
    (support,) = compare([(claim, [Selection((other,))])], judge)
    return support.kept or support.unsure


def _in_full(
    pairs: Sequence[tuple[NoteView, NoteView]], cleanup: Cleanup, judge: Judge
) -> list[tuple[NoteView, NoteView]]:
    """The pairs whose second note says all of the first. One is dropped at its first missing claim."""
    left = {
        (short, full): sorted(short.claims, key=lambda claim: -words.overlap(claim.text, full.text))
        for short, full in pairs
        if cleanup.has([short.id, full.id]) and _may_fold(short, into=full)
        if not any(exact.gaps(claim.text, full.text, full.text) for claim in short.claims)
    }
    while asked := [(pair, claims.pop()) for pair, claims in left.items() if claims]:
        found = are_said([(claim, full.claims) for (_, full), claim in asked], judge)
        for (pair, _), is_said in zip(asked, found, strict=True):
            if not is_said:
                del left[pair]
    return list(left)


def are_said(cases: Sequence[tuple[Claim, Sequence[Claim]]], judge: Judge) -> list[bool]:
    """Whether the others say all of each claim, surely enough to drop it with nobody asked.

    What took a second reading is worded too differently for that: a question in its words might no longer find it.
    """
    supports = compare([(claim, [Selection(tuple(others))]) for claim, others in cases], judge, twice=False)
    reworded = [one for one in supports if one.kept and not one.claim.is_repeated_by(one.sentences[0])]
    said = [(" ".join(sentence.stated for sentence in one.sentences), one.claim.stated) for one in reworded]
    pairs = [(exact.respelled(premise, claim), claim) for premise, claim in said]
    back = [(claim, premise) for premise, claim in pairs if _least_back(claim, premise)]
    follows = {pair: one.follows for pair, one in zip(pairs + back, judge.read(pairs + back), strict=True)}
    doubted = {
        id(one)
        for one, (premise, claim) in zip(reworded, pairs, strict=True)
        if follows[premise, claim] < SURELY_FOLLOWS or follows.get((claim, premise), 0) < _least_back(claim, premise)
    }
    doubted |= {id(one) for one in reworded if _is_another_entry(one.claim, one.sentences[0], one.sentence)}
    # What is struck out or ticked off cannot stand for what is not.
    doubted |= {id(one) for one in supports if words.marks(one.sentence) - words.marks(one.claim.text)}
    return [one.kept and id(one) not in doubted for one in supports]


def _least_back(claim: str, keeper: str) -> float:
    """How surely the keeper must follow from the claim in turn. The fewer words they share, the surer."""
    shared = words.overlap(with_dates_in_words(claim), with_dates_in_words(keeper))
    return 0 if shared >= SPELLED_OUT else MAY_FOLLOW_BACK if shared >= OWN_WORDS else FOLLOWS_BACK


def _is_another_entry(claim: Claim, keeper: Claim, said: str) -> bool:
    """A use case and a kind of user can be described alike, and the models read only the descriptions.

    So two entries with names of their own stay apart, and so does one that is in another list and in other words.
    """
    ours, theirs = _name(claim), _name(keeper)
    is_named_otherwise = bool(ours and theirs) and not ours <= _spelled(str(keeper))
    return is_named_otherwise or (not claim.is_filed_like(keeper) and words.overlap(claim.text, said) < 1)


def _name(claim: Claim) -> set[str]:
    name, colon, _ = claim.text.partition(": ")
    return _spelled(name) if colon and len(name.split()) <= NAME_WORDS else set()


def _spelled(text: str) -> set[str]:
    return {token.text.lower() for token in words.content(text)}


def _reachable(start: NoteView, said_by: Mapping[NoteView, set[NoteView]]) -> set[NoteView]:
    seen, frontier = {start}, {start}
    while frontier:
        frontier = {short for full in frontier for short in said_by.get(full, ())} - seen
        seen |= frontier
    return seen - {start}


def _may_fold(note: NoteView, *, into: NoteView) -> bool:
    if note.key and into.key and note.key != into.key:
        return False
    if into.inferred > note.inferred or (into.type == MemoryType.EPISODE != note.type and into.tier < Tier.DURABLE):
        return False  # what was stated would become a guess, or would fade with an episode
    if note.key and len(into.claims) > len(note.claims):
        return False  # the key's next value would replace all of the longer note
    return not is_about_its_day(note.text) or note.observed_at.date() == into.observed_at.date()


def _may_trim(one: Likeness, cleanup: Cleanup) -> bool:
    note = one.newer
    is_free = not note.key and note.protection != Protection.PINNED and _may_fold(note, into=one.older)
    is_undisputed = cleanup.has(one.ids) and all(note is not clash.newer for clash in cleanup.disputes)
    return is_free and len(note.claims) > 1 and one.new.stands_alone and not one.new.is_code and is_undisputed


def is_about_its_day(text: str) -> bool:
    """Whether the text depends on the day it was said. "Went running yesterday", said on two days, is two runs."""
    return any(token.text.lower() in lexicon.RELATIVE_TIMES for token in tokenize(text))
