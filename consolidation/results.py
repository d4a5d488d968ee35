"""What a consolidation came to: the size of the memory before and after, and what was done."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from consolidation.plans import Plan
from memconsole.core.text import plural, tokens_in
from memconsole.core.vocabulary import Reason
from memconsole.engine.ask.searcher import Searcher

# For each reason, what happened to one memory and to several.
_DONE: dict[str, tuple[str, str]] = {
    Reason.FOLD: ("repeat folded", "repeats folded"),
    Reason.REWRITE: ("note rewritten", "notes rewritten"),
    Reason.ROLL_UP: ("routine entry rolled up", "routine entries rolled up"),
    Reason.UPDATE: ("stale fact superseded", "stale facts superseded"),
    Reason.OVERRULE: ("note overruled", "notes overruled"),
    Reason.OUTDATE: ("outdated value retired", "outdated values retired"),
    Reason.EXPIRE: ("note expired", "notes expired"),
    Reason.DEGRADE: ("episode shortened or retired", "episodes shortened or retired"),
    Reason.ARCHIVE: ("note archived", "notes archived"),
}


def of(snapshot: Searcher, plans: Sequence[Plan]) -> dict[str, Any]:
    """A run's result as counts, with no text. `if_approved` is the size once the held changes have landed too."""
    before = {one.id: one.text for one in snapshot.documents.values() if one.valid_until is None}
    landing = [plan for plan in plans if plan.can_land]
    held = [plan for plan in plans if plan.report.waits and plan.report.texts_hold and not plan.report.regressions]

    def size(landed: Iterable[Plan]) -> dict[str, int]:
        texts = dict(before)
        for plan in landed:
            texts |= {addition.memory.id: addition.memory.text for addition in plan.change.additions}
            for leaving in plan.change.exits:
                texts.pop(leaving.memory_id, None)
        return {"memories": len(texts), "tokens": sum(map(tokens_in, texts.values()))}

    done = Counter(str(leaving.reason) for plan in landing for leaving in plan.change.exits)
    return {"before": size([]), "after": size(landing), "if_approved": size([*landing, *held]), "done": dict(done)}


def done(result: dict[str, Any]) -> list[str]:
    return [plural(result["done"][reason], *words) for reason, words in _DONE.items() if reason in result["done"]]


def saved(result: dict[str, Any], side: str = "after") -> float:
    """The share of the tokens."""
    return 1 - result[side]["tokens"] / max(result["before"]["tokens"], 1)


def in_words(result: dict[str, Any]) -> str:
    before, after = result["before"], result["after"]
    notes = f"{plural(before['memories'], 'note')} became {after['memories']:,}"
    return f"{notes}, and {before['tokens']:,} tokens {after['tokens']:,}: {', '.join(done(result))}."
