"""With an LLM: a second opinion on a conflict that the classifier has found."""

from functools import cached_property
from typing import Literal

from memconsole.engine.llm import ReplySchema, Task
from memconsole.engine.propose.cuts import Clash
from memconsole.store.llm import Llm

Relation = Literal["same", "replaces", "both"]


class RelationReply(ReplySchema):
    relation: Relation


COMPARE = Task(
    "Comparing memories",
    'How does the newer memory relate to the older? "same": it says the same in other words. "replaces": both '
    'cannot be true now, so the older is out of date. "both": both can be true, or you are unsure.',
    RelationReply,
    20,
)
# The gate cannot catch a wrong supersession, so a model's word counts only if it gets all of these right.
CONTROLS: tuple[tuple[str, str, Relation], ...] = (
    ("The user's accountant is Hal Imbert.", "The user fired Hal Imbert and hired another accountant.", "replaces"),
    ("The server listens on port 80.", "The server listens on port 443.", "both"),
    ("The kiln is serviced by Oda.", "Oda services the kiln.", "same"),
    ("The app runs on Android.", "The app runs on iOS.", "both"),
    ("The fence is painted green.", "The fence has been repainted white.", "replaces"),
    ("Invoices are sent by email.", "Invoices to the harbour office are sent by post.", "both"),
    ("Oda studies Latin.", "Oda studies chemistry.", "both"),
)


class Opinions:
    def __init__(self, llm: Llm) -> None:
        self.llm = llm

    def confirming(self, clash: Clash) -> str:
        """The LLM's name, if it agrees that the newer replaces the older."""
        agrees = self._is_sound and all(self._ask(str(old), str(new)) == "replaces" for old, new in clash.found)
        return self.llm.name if agrees else ""

    @cached_property
    def _is_sound(self) -> bool:
        is_sound = all(self._ask(older, newer) == relation for older, newer, relation in CONTROLS)
        if not is_sound and not self.llm.has_stopped:
            self.llm.fault(COMPARE, "it misjudged pairs with known answers, so its verdicts were not used", None)
        return is_sound

    def _ask(self, older: str, newer: str) -> Relation | None:
        reply = self.llm.ask(COMPARE, older=older, newer=newer)
        return reply.relation if reply else None
