"""The console's own words, each with what it means. Pages link them to the glossary where they use them."""

import re

from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

TERMS = {
    "space": "One agent's memory, with its own keys, people and settings.",
    "mirror": "A space that watches a memory kept elsewhere. It reports what a change lost, and cannot stop it.",
    "snapshot": "The whole of a mirrored memory at one moment.",
    "scope": "Whom a memory belongs to inside a space: a user, an agent or a project.",
    "claim": "One sentence of a memory, read with its heading.",
    "probe": "A small test: a question, and what recall must return for it.",
    "weak": "A probe that passes even without its memory, and so protects nothing.",
    "gap": "A query of your agent's that keeps finding nothing, or a disputed value.",
    "gate": "The checks on each change: no probe breaks, nothing is lost, and nothing is invented.",
    "judge": "The model that marks the words of one text that another does not say.",
    "coverage": "The gate's check that every claim of the old text is still said somewhere.",
    "grounding": "The gate's check that the new text adds nothing to the old text or its sources.",
    "land": "A change lands when it has passed the gate and is made, so that agents see it.",
    "held": "A change that is not made until a person approves it.",
    "changeset": "Changes that are made together or not at all. Each is one revision of the ledger.",
    "ledger": "The list of every change that was made, with who made it and why.",
    "run": "One pass through the gate: of a clean-up, an edit or a snapshot.",
    "dry run": "A run that shows what would happen, and changes nothing.",
    "consolidation": "The automatic clean-up, which folds repeats and retires stale facts.",
    "fold": "To keep one of several memories that say the same.",
    "rewrite": "A change of wording, or a merge. It must say the same.",
    "update": "A change of fact, with a source. The old memory is superseded, and stays as history.",
    "forget": "To drop a memory, or part of one, on purpose. The text is kept, and can be restored.",
    "erase": "To destroy a text wherever it is held. It cannot be restored.",
    "durable": "A memory that is meant to last. Only these get probes.",
    "fade": "An unused memory weakens until ordinary recall leaves it out. Nothing is deleted.",
    "thin": "A memory with little evidence, such as no source or an unsure writer.",
    "quarantine": "Where a note that seems to hold a secret or a planted instruction waits, masked.",
}
# The terms that a sentence explains, each in a group of its name. A quotation is memory text, whose words are its own.
_WORD = re.compile(
    r"“.*?”|\b(?:(?P<snapshot>snapshots?)|(?P<claim>claims?)|(?P<probe>probes?)|(?P<gate>gate)|(?P<judge>judge)"
    r"|(?P<coverage>coverage)|(?P<grounding>grounding)|(?P<land>land(?:s|ed)?)|(?P<consolidation>consolidation)"
    r"|(?P<fold>fold(?:s|ed)?))\b",
    re.I | re.S,
)


def plainly(stored: str) -> str:
    """A stored value, in a plainer word where a page has one."""
    return "change" if stored == "changeset" else stored


def linked(name: str, shown: str = "") -> SafeString:
    """The word as a link to its entry, with its meaning on hover."""
    address = f"{reverse('glossary')}#{name.replace(' ', '-')}"
    return format_html('<a class="term" href="{}" title="{}">{}</a>', address, TERMS[name], shown or name)


def explained(sentence: str) -> SafeString:
    """A sentence of the console's own, with the first use of each term linked."""
    seen = set[str]()

    def link(found: re.Match[str]) -> str:
        if not (term := found.lastgroup) or term in seen:
            return found[0]
        seen.add(term)
        return linked(term, found[0])

    return mark_safe(_WORD.sub(link, escape(sentence)))
