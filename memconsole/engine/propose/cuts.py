"""What a clean-up comes to, and what its caller has to say about it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from memconsole.core.vocabulary import Authority, ConflictPolicy
from memconsole.engine.propose.neighbours import NoteView, Pair
from memconsole.engine.relate.relations import ClaimPair, Related
from memconsole.text.aliases import Aliases
from memconsole.text.filing import is_index_line
from memconsole.text.split import Claim


@dataclass
class Clash:
    older: NoteView
    newer: NoteView
    found: dict[ClaimPair, Related] = field(default_factory=dict)
    confirmed_by: str = ""

    @property
    def is_announced(self) -> bool:
        return any(one.is_announced for one in self.found.values())

    @property
    def is_certain(self) -> bool:
        """A user who gives a new value outright need not say that it is new."""
        is_stated = self.newer.authority >= Authority.USER
        found = self.found.values()
        return bool(self.confirmed_by) or all(one.is_certain or (one.is_sure and is_stated) for one in found)


@dataclass(frozen=True, eq=False)
class Cut:
    note: NoteView
    claims: dict[Claim, str]  # those that go, each with the sentence that stands for it
    keeper: NoteView  # says the same, or gives the newer value
    clash: Clash | None = None  # none for a repeat
    is_offer: bool = False  # only a person can say that it is a repeat

    @property
    def is_whole(self) -> bool:
        return self.claims.keys() >= set(self.note.claims)


@dataclass
class Cleanup:
    """It starts with what the caller has settled, and gathers what is found."""

    can_cut: Callable[[Cut], bool]
    keeps_apart: Callable[[UUID, UUID], bool] = lambda one, other: False
    second_opinion: Callable[[Clash], str] = lambda clash: ""  # who confirms it, if anyone does
    can_ask: bool = False  # a person, about a likely repeat
    policy: ConflictPolicy = ConflictPolicy.RECENCY
    aliases: Aliases = field(default_factory=Aliases)
    leaving: set[UUID] = field(default_factory=set)
    staying: set[UUID] = field(default_factory=set)  # they take another's place
    cuts: list[Cut] = field(default_factory=list)
    disputes: list[Clash] = field(default_factory=list)  # they conflict, and both stay
    exceptions: list[Pair] = field(default_factory=list)  # each a rule and an exception to it

    def has(self, ids: Iterable[UUID]) -> bool:
        return self.leaving.isdisjoint(ids)

    def add(self, cut: Cut) -> bool:
        is_structure = is_index_line(cut.note.text) or is_index_line(cut.keeper.text)
        if is_structure or not self.has([cut.note.id, cut.keeper.id]) or not self.can_cut(cut):
            return False
        self.cuts.append(cut)
        self.leaving.add(cut.note.id)
        self.staying.add(cut.keeper.id)
        return True
