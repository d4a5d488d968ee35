"""Whether a newer claim outdates an older one, in whatever words. The entailment model is asked four things.

Do they contradict each other, each way round? It finds that of any two people who do the same thing, too, so: does the
older still contradict the newer with "too" at its end? A second value or another person does not. Last, does the newer
say that the older is no longer true? The thresholds were chosen on the tuning half of the stories in
docs/benchmarks.md, and on tests/data/conflicts.txt.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from memconsole.engine.follow import languages
from memconsole.engine.follow.compare import Judge
from memconsole.engine.relate.corrections import corrected
from memconsole.engine.relate.exceptions import is_exception
from memconsole.text import exact, lexicon, words
from memconsole.text.exact import pair
from memconsole.text.split import Claim
from memconsole.text.statements import Statement, statement
from memconsole.text.tokens import CONTENT, EXACT, parts_of_speech

# The weaker direction and the stronger. "Switched from npm to pnpm" against "uses npm" scored 0.67 and 1.00.
WEAKER, STRONGER = 0.6, 0.95
EXCLUDES, SURELY_EXCLUDES = 0.5, 0.95  # with "too"
# The judge thinks that one can live in two towns, as one can speak two languages. If it finds as flat a contradiction
# as this about one thing, a person is asked all the same.
FLATLY, FLATLY_IN_FIGURES = 0.994, 0.9
SURELY = 0.98  # in both directions, for settling it with nobody asked
MAY_END, ENDS = 0.35, 0.9
FOREIGN = 0.8  # the multilingual model is less sure of itself
OPENING = 3  # characters, which in Chinese are a whole name


@dataclass(frozen=True)
class Outdating:
    how: str
    is_certain: bool  # one subject, and a new value for something that has one
    is_announced: bool  # the newer tells of the change, so it is the newer whatever its date
    contradicted: float


@dataclass
class _Case:
    old: Claim
    new: Claim
    was: Statement
    now: Statement
    is_a_correction: bool
    there: float = 0.0  # how far the newer contradicts the older
    back: float = 0.0
    excluded: float = 0.0
    ended: float = 0.0

    @property
    def both_ways(self) -> float:
        return min(self.there, self.back)

    @property
    def has_one_subject(self) -> bool:
        was, now = self.was, self.now
        is_named = any(token.kind in CONTENT for token in was.subject)  # "she" may be somebody else
        return (
            is_named and was.has_the_subject_of(now) and (was.first_person, was.topic) == (now.first_person, now.topic)
        )

    @property
    def is_about_one_thing(self) -> bool:
        """Whether one claim has all the words of the other's subject."""
        sides = ((self.was, self.now), (self.now, self.was))
        return any(one.subject and {token.key for token in one.subject} <= set(other.keys) for one, other in sides)


def outdatings(pairs: Sequence[tuple[Claim, Claim]], judge: Judge) -> list[Outdating | None]:
    """Whether each newer claim outdates its older one. Questioning stops once a conflict is ruled out."""
    cases = [_case(old, new) for old, new in pairs]
    open_ = [case for case in cases if case]
    for case, reading in zip(open_, judge.read([pair(c.new.stated, c.old.stated) for c in open_]), strict=True):
        case.there = reading.contradicted

    open_ = [case for case in open_ if case.there >= WEAKER]
    for case, reading in zip(open_, judge.read([pair(c.old.stated, c.new.stated) for c in open_]), strict=True):
        case.back = reading.contradicted

    open_ = [case for case in open_ if case.both_ways >= WEAKER and max(case.there, case.back) >= STRONGER]
    as_well = [pair(case.old.stated, f"{case.new.stated.rstrip('.! ')} too.") for case in open_]
    for case, reading in zip(open_, judge.read(as_well), strict=True):
        case.excluded = reading.contradicted

    open_ = [case for case in open_ if case.has_one_subject or (case.was.is_an_event and case.excluded >= EXCLUDES)]
    no_longer = [pair(case.new.stated, f"It is no longer true that {_as_a_clause(case.old.stated)}") for case in open_]
    for case, reading in zip(open_, judge.read(no_longer), strict=True):
        case.ended = reading.follows
    return [
        _decide(case) if case else _in_another_language(*one, judge) for case, one in zip(cases, pairs, strict=True)
    ]


def _in_another_language(old: Claim, new: Claim, judge: Judge) -> Outdating | None:
    """With no grammar to go by, they must open alike and flatly contradict. A person is always asked."""
    if old.is_code or new.is_code or old.context != new.context or old.text[:OPENING] != new.text[:OPENING]:
        return None
    if languages.language_of(old.text, new.text) != languages.Language.FOREIGN:
        return None
    readings = languages.read([(new.text, old.text), (old.text, new.text)], judge)
    contradicted = min(reading.contradicted for reading in readings)
    return Outdating("they cannot both be true now", False, False, contradicted) if contradicted >= FOREIGN else None


def _case(old: Claim, new: Claim) -> _Case | None:
    """None if grammar alone shows that both can hold, or the judge cannot read them."""
    correction = corrected(old, new)
    new = correction or new
    was, now = statement(old), statement(new)
    if not was or not now or old.text == new.text or {token.key for token in now.tokens} & lexicon.ADDITIVE:
        return None
    is_under_another_heading = was.topic != now.topic and was.topic and now.topic
    if is_under_another_heading and words.replacements(old.text, new.text):  # as under "Staging" and "Live"
        return None
    if is_under_another_heading and not old.stands_alone and not new.stands_alone:  # each is about its own heading
        return None
    is_narrower = is_exception(new, old) or (is_exception(old, new) and not was.has_the_subject_of(now))
    if is_narrower or _are_parallel(was, now):
        return None
    return _Case(old, new, was, now, is_a_correction=bool(correction))


def _are_parallel(was: Statement, now: Statement) -> bool:
    """ "Ana lives in Oslo" and "Bo lives in Rome": one verb, and both the subject and the value differ."""
    if not (was.verb and now.verb and was.verb.key == now.verb.key and was.names_another_subject_than(now)):
        return False
    ours, theirs = (
        {token.key for token in one.tokens[len(one.subject) :] if token.kind in CONTENT} for one in (was, now)
    )
    return bool(ours - set(now.keys) and theirs - set(was.keys))


def _decide(case: _Case) -> Outdating | None:
    if case.is_a_correction and case.there >= WEAKER:
        return Outdating("the newer says that its value is wrong", case.excluded >= SURELY_EXCLUDES, True, case.there)
    if case.was.is_an_event:  # "The build failed on Monday" stays true, and "We raised the limit to 75" may not
        is_outdated = case.ended >= ENDS and case.excluded >= SURELY_EXCLUDES
        return Outdating("the newer tells of a later change", False, True, case.both_ways) if is_outdated else None

    has_other_figure = any(gap.instead for gap in exact.gaps(case.old.text, case.new.text, case.new.text))
    is_flat = case.is_about_one_thing and _is_flat(case, has_other_figure=has_other_figure)
    is_ended = case.has_one_subject and _is_ended(case)
    has_one_value = case.has_one_subject and _has_one_value(case, has_other_figure=has_other_figure)
    if not (is_ended or has_one_value or is_flat or case.excluded >= EXCLUDES):
        return None
    is_announced = case.now.announces or (is_ended and not case.now.is_about_the_present)
    how = "the newer tells of a change that ends the older" if is_announced else "they cannot both be true now"
    return Outdating(how, is_ended or has_one_value, is_announced, max(case.there, case.back))


def _is_flat(case: _Case, *, has_other_figure: bool) -> bool:
    """Whether they flatly contradict each other in a figure or a proper name.

    Other values do not count, since the judge finds "likes dal" and "likes tacos" as flatly opposed.
    """
    if has_other_figure:
        return case.both_ways >= FLATLY_IN_FIGURES
    dropped = words.absent(case.old.text, case.new.text)
    return case.both_ways >= FLATLY and any(token.kind in EXACT and not token.text.islower() for token in dropped)


def _is_ended(case: _Case) -> bool:
    """The judge does not take "has moved to Ghent" to end "lives in Leeds", but the tense says that a change holds."""
    if case.ended >= ENDS or (case.now.is_perfect and case.both_ways >= FLATLY):
        return True
    return case.both_ways >= SURELY and (case.ended >= MAY_END or case.now.announces)


def _has_one_value(case: _Case, *, has_other_figure: bool) -> bool:
    if case.both_ways < SURELY:
        return False
    if has_other_figure:
        return case.excluded >= EXCLUDES
    # People who say where they live now rarely add that they have moved.
    replaced = words.replacements(case.old.text, case.new.text)
    is_one_edit = len(replaced) == 1 and case.old.text.replace(*replaced[0]) == case.new.text
    if case.was.first_person and is_one_edit and _is_flat(case, has_other_figure=False):
        return True
    # "The deadline" alone may be another deadline.
    is_specific = len(case.was.subject) > 1 or case.was.is_negative != case.now.is_negative
    return is_specific and case.excluded >= SURELY_EXCLUDES


def _as_a_clause(sentence: str) -> str:
    first = sentence.partition(" ")[0].lower()
    is_a_common_word = first in lexicon.FUNCTION_WORDS or bool(parts_of_speech(first))
    return sentence[0].lower() + sentence[1:] if is_a_common_word and first != "i" else sentence
