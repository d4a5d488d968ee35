"""Whether one text says all that another does, surely enough to drop the other with nobody asked."""

from collections.abc import Sequence

from memconsole.engine.follow.compare import Judge, compare
from memconsole.text import exact, lexicon, words
from memconsole.text.exact import pair
from memconsole.text.split import Claim, facts
from memconsole.text.statements import statement
from memconsole.text.tokens import Kind, is_english, tokenize

FOLLOWS, MAY_FOLLOW = 0.7, 0.25  # by the entailment model
# The least alike of the repeats in the tuning stories had a cosine of 0.44.
NOMINATED_COSINE = 0.4
# How well the claim that is dropped must follow, if the other follows from it too and if not.
FOLLOWS_BOTH_WAYS, FOLLOWS_ONE_WAY = 0.95, 0.99
# The share of its words that a sentence which says more must have. With fewer, the judge is inferring the rest.
SPELLED_OUT = 0.75
# The share of the newer claim's words that the older must have for the judge to be asked whether it says all of it.
MAY_BE_PART = 0.6


def directions(pairs: Sequence[tuple[Claim, Claim]], judge: Judge) -> list[tuple[bool, bool]]:
    """For each older and newer claim, whether the older may repeat the newer, and the newer the older.

    It asks what `relations` asks first, so most pairs cost no further model call.
    """
    asked = [(old, new) for old, new in pairs if _is_for_the_judge(old, new)]
    readings = dict(zip(asked, judge.read([pair(new.stated, old.stated) for old, new in asked]), strict=True))
    found = []
    for old, new in pairs:
        if reading := readings.get((old, new)):
            may_be_part = not reading.denies and words.overlap(new.text, old.text) >= MAY_BE_PART
            found.append((reading.follows >= FOLLOWS, reading.follows >= MAY_FOLLOW or may_be_part))
        else:
            found.append((old.is_repeated_by(new), new.is_repeated_by(old)))
    return found


def in_full(pairs: Sequence[tuple[str, str]], judge: Judge) -> list[bool]:
    """For each (text, other), whether the other says all of the text. A text is dropped at its first missing claim."""
    left = {index: _least_alike_first(*texts) for index, texts in enumerate(pairs)}
    left = {index: claims for index, claims in left.items() if not exact.gaps(*pairs[index], pairs[index][1])}
    while asked := [(index, claims.pop(0)) for index, claims in left.items() if claims]:
        supports = compare([(claim, [pairs[index][1]]) for index, claim in asked], judge)
        for (index, claim), support in zip(asked, supports, strict=True):
            if not support.kept or not _is_sure(claim, support.sentences, judge):
                del left[index]
    return [index in left for index in range(len(pairs))]


def is_about_its_day(text: str) -> bool:
    """Whether the text depends on the day it was said. "Went running yesterday", said on two days, is two runs."""
    return any(token.text.lower() in lexicon.RELATIVE_TIMES for token in tokenize(text))


def _is_for_the_judge(old: Claim, new: Claim) -> bool:
    if old.is_repeated_by(new) or old.is_code or new.is_code or not is_english(f"{old.text} {new.text}"):
        return False
    was, now = statement(old), statement(new)
    if was and now and was.names_another_subject_than(now):
        return False
    return not (exact.gaps(old.text, new.text, new.text) and exact.gaps(new.text, old.text, old.text))


def _least_alike_first(text: str, other: str) -> list[Claim]:
    return sorted(facts(text), key=lambda claim: words.overlap(claim.text, other))


def _is_sure(claim: Claim, sentences: Sequence[Claim], judge: Judge) -> bool:
    """Whether they follow from each other, or else the claim surely follows, is spelled out and names nobody new.

    The judge alone took "Morning pings annoy Wendell" to say that Akosua hates them.
    """
    if not sentences or claim.is_repeated_by(sentences[0]):
        return True
    premise = " ".join(sentence.stated for sentence in sentences)
    there, back = judge.read([pair(premise, claim.stated), pair(claim.stated, premise)])
    if back.follows >= FOLLOWS:
        return there.follows >= FOLLOWS_BOTH_WAYS
    context = " ".join(map(str, sentences))
    names_another = any(token.kind == Kind.NAME for token in words.absent(claim.text, context))
    is_spelled_out = back.follows >= MAY_FOLLOW or words.overlap(claim.text, context) >= SPELLED_OUT
    return there.follows >= FOLLOWS_ONE_WAY and is_spelled_out and not names_another
