"""An update is a patch: it puts some words in the place of others, and must keep all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from heapq import nlargest

from memconsole.core.text import Span
from memconsole.core.thresholds import ANSWERS, PERHAPS_ANSWERS, SHARED_FRAME
from memconsole.engine.comparing.compare import Support, Verdict, compare, question
from memconsole.engine.follow.following import Fate, Following
from memconsole.engine.follow.placed import P, Placed, placed
from memconsole.engine.judge import Judge
from memconsole.engine.languages import Language, language_of
from memconsole.engine.relate import relations
from memconsole.text import editing, words
from memconsole.text.split import Claim, split
from memconsole.text.tokens import CONTENT, Kind, Token, tokenize

SUCCESSORS_READ = 3
UPDATED = "updated"  # what a person is asked about an unsure update

Stretch = tuple[Sequence[Token], Sequence[Token]]


@dataclass(frozen=True)
class Patch:
    old: Claim
    new: Claim

    @cached_property
    def applied(self) -> str:
        """The old sentence with the new words. If the two have no frame in common, that is the new sentence."""
        return _spliced(self.old.text, self.new.text, self._replacing) if self._replacing else self.new.text

    @cached_property
    def reversed(self) -> str:
        """The new sentence with the old words, so that a clause which it adds stays. Otherwise the old sentence."""
        added = [come for gone, come in self._stretches if not gone]
        if not self._replacing or not all(_is_a_clause(come) for come in added if _content(come)):
            return self.old.text
        return _spliced(self.new.text, self.old.text, [(come, gone) for gone, come in self._replacing])

    @property
    def adds(self) -> bool:
        """Whether the new sentence has a clause of its own beside the patch."""
        return self.reversed != self.old.text and any(_content(come) for gone, come in self._stretches if not gone)

    @property
    def is_one_value(self) -> bool:
        """Whether the frame stands, and one value in it gave way to another."""
        sides = self._replacing[0] if len(self._replacing) == 1 else ()
        return bool(sides) and all(len(_telling(side)) == len(side) <= words.VALUE_WORDS for side in sides)

    @property
    def only_removes(self) -> bool:
        """Taking a negation out is more than that."""
        gone = words.absent(self.old.text, self.new.text)
        return not words.absent(self.new.text, self.old.text) and bool(gone) and not self._denial_differs

    def undone_in(self, text: str) -> str | None:
        if self.old.text == self.new.text:  # its heading, its lead-in or its pronoun's subject was corrected
            labels = zip(self.old.labels[::-1], self.new.labels[::-1], strict=False)
            return next((text.replace(now, was, 1) for was, now in labels if was != now), None)
        back = {self.applied: self.old.text, self.new.text: self.reversed}
        return editing.edited(text, {claim: back[claim.text] for claim in split(text) if claim.text in back})

    @property
    def _denial_differs(self) -> bool:
        return "negation" in words.wording(self.old.text).qualifiers ^ words.wording(self.new.text).qualifiers

    @cached_property
    def _replacing(self) -> list[Stretch]:
        return [] if self._denial_differs else [(gone, come) for gone, come in self._stretches if gone and come]

    @cached_property
    def _stretches(self) -> list[Stretch]:
        """The tokens that go and that come, in each place where the sentences differ."""
        ours, theirs = (tokenize(one.text)[: words.ALIGNED_WORDS] for one in (self.old, self.new))
        aligned = SequenceMatcher(None, [one.key for one in ours], [one.key for one in theirs], autojunk=False)
        if sum(block.size for block in aligned.get_matching_blocks()) < SHARED_FRAME * min(len(ours), len(theirs)):
            return []
        found: list[Stretch] = []
        for _, start, end, new_start, new_end in (one for one in aligned.get_opcodes() if one[0] != "equal"):
            gone, come = ours[start:end], theirs[new_start:new_end]
            value, other = _value(gone, come), _value(come, gone)
            found += [(value, other), (gone[len(value) :], ()), ((), come[len(other) :])]
        return [stretch for stretch in found if any(stretch)]


@dataclass
class Update:
    patches: list[Patch]
    # Of every other claim. For one whose patch leaves something out, it is that of the claim with the patch applied.
    fates: dict[Claim, Fate[Placed]]
    partial: list[Patch]  # those


def sort_out(before: Sequence[Placed], after: Sequence[Placed], judge: Judge) -> Update:
    """Which old claims the new ones update, and how well they keep the others."""
    following, found = Following(before, after, judge), Update([], {}, [])
    fates, texts = following.judge(), list(dict.fromkeys(one.whole for one in after))
    edits = {fate.heirs[0] for fate in fates.values() if fate.support.kept and fate.support.likeness == 1}
    fresh = [new for new in following.fresh if new not in edits]
    for old in before:
        fate = fates[old]
        patch, answers = _likeliest(old, fate, fresh, judge) if fresh and not fate.support.kept else (None, 0)
        asked = question(old.claim, texts, UPDATED)
        ruling = judge.ruling(asked)
        if not patch or ruling is False or not (ruling or answers >= PERHAPS_ANSWERS):
            found.fates[old.claim] = fate
            continue
        heirs = tuple(new for new in fresh if new.claim == patch.new)
        if not ruling and (dropped := _dropped(patch, fate.support, texts, judge)):
            found.fates[old.claim] = Fate(dropped, heirs)
            found.partial += [patch] if answers >= ANSWERS else []
        elif ruling or answers >= ANSWERS:
            found.patches.append(patch)
        else:
            doubt = Support(old.claim, Verdict.CHANGED, (patch.new,), unsure=True, question=asked)
            found.fates[old.claim] = Fate(doubt, heirs)
    return found


def is_patched(old: Placed, fate: Fate[P], fresh: Sequence[Placed], judge: Judge) -> bool:
    """Whether one of the new sentences updates the claim, and drops nothing of it."""
    patch, answers = _likeliest(old, fate, fresh, judge)
    texts = list(dict.fromkeys(new.whole for new in fresh))
    return bool(patch and answers >= ANSWERS and not _dropped(patch, fate.support, texts, judge))


def remainder(old: str, new: str, judge: Judge) -> str | None:
    """What the old note still has to say beside the new one, if that updates it. None if it cannot be parted."""
    found = sort_out(placed([(0, old)]), placed([(1, new)]), judge)
    doubted = [Patch(claim, fate.heirs[0].claim) for claim, fate in found.fates.items() if _may_be_updated(fate)]
    patches = [*found.patches, *(patch for patch in doubted if patch not in found.partial)]
    left = {claim for claim, fate in found.fates.items() if not fate.support.kept} - {one.old for one in patches}
    if not left or not (patches or found.partial):
        return ""
    rest = editing.edited(old, {patch.old: patch.applied for patch in found.partial})
    return rest and editing.giving_way(rest, {patch.old: patch.new.text for patch in patches})


def _may_be_updated(fate: Fate[Placed]) -> bool:
    return fate.support.unsure and fate.support.verdict == Verdict.CHANGED


def _likeliest(old: Placed, fate: Fate[P], fresh: Sequence[Placed], judge: Judge) -> tuple[Patch | None, float]:
    """The patch that the claim most likely got, and how likely its new sentence is to answer the same question."""
    if fate.displaced_to and fate.heirs:
        return Patch(old.claim, fate.displaced_to.claim), 1.0
    near = nlargest(SUCCESSORS_READ, fresh, key=lambda new: words.overlap(old.claim.text, new.claim.text))
    likely: list[Placed] = [*fate.heirs[:1], *near]
    patches = [Patch(old.claim, new.claim) for new in dict.fromkeys(likely) if new in fresh]
    patches = [patch for patch in patches if not patch.only_removes]
    odds = relations.odds([(patch.old, patch.new) for patch in patches], judge)
    scored = {patch: one.conflict + one.beside for patch, one in zip(patches, odds, strict=True)}
    for patch in patches:
        is_english = language_of(patch.old.text, patch.new.text) == Language.ENGLISH
        is_the_edit = bool(fate.heirs) and patch.new == fate.heirs[0].claim
        if patch.is_one_value and (is_english or old.claim.is_code) and (is_the_edit or len(fresh) == 1):
            scored[patch] += 1
        elif is_the_edit and (old.claim.is_code or not is_english) and fate.support.verdict == Verdict.CHANGED:
            scored[patch] += PERHAPS_ANSWERS
    best = max(scored, key=scored.__getitem__, default=None)
    return best, scored[best] if best else 0.0


def _dropped(patch: Patch, support: Support, texts: Sequence[str], judge: Judge) -> Support | None:
    """How the old sentence with the patch applied fails to be kept, if it does."""
    if patch.applied != patch.new.text:
        (patched,) = compare([(replace(patch.old, text=patch.applied), texts)], judge)
        if not patched.kept and words.absent(" ".join(patched.missing) or patch.applied, " ".join(texts)):
            return replace(patched, verdict=Verdict.WEAKENED, sentences=(patch.new,), replaced=())
        if any(not come for _, come in patch._stretches):
            return None
    if patch.is_one_value and len(patch._stretches) == 1 and not support.left_out[1:]:
        return None
    spans: tuple[Span, ...] = tuple(span for span in support.left_out if _is_said_nowhere(patch, span, texts))
    missing = tuple(patch.old.text[start:end] for start, end in spans)
    return Support(patch.old, Verdict.WEAKENED, (patch.new,), missing=missing, spans=spans) if spans else None


def _is_said_nowhere(patch: Patch, span: Span, texts: Sequence[str]) -> bool:
    return bool(words.absent(patch.old.text[slice(*span)], " ".join(texts)))


def _content(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.kind in CONTENT]


def _telling(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.kind in CONTENT or token.kind == Kind.QUALIFIER]


def _value(tokens: Sequence[Token], other: Sequence[Token]) -> Sequence[Token]:
    """The tokens that stand against the other side's. If they are many more, that is only their first phrase."""
    if not other or len(_content(tokens)) <= len(_content(other)) + 1:
        return tokens
    ends = (at for at, token in enumerate(tokens) if token.kind not in CONTENT and _content(tokens[:at]))
    return tokens[: next(ends, len(tokens))]


def _is_a_clause(tokens: Sequence[Token]) -> bool:
    return any(token.kind == Kind.STOP or token.key == "and" for token in (tokens[0], tokens[-1]))


def _spliced(text: str, other: str, stretches: Sequence[Stretch]) -> str:
    for ours, theirs in reversed(stretches):
        text = text[: ours[0].start] + other[theirs[0].start : theirs[-1].end] + text[ours[-1].end :]
    return text
