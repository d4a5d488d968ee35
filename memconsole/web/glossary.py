"""The console's own words, each with what it means. Pages link them to the glossary where they use them."""

import re
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    forms: str = ""  # a pattern for its spellings, where a sentence that has one is to explain it


TERMS = [
    Term("space", "One agent's memory, with its own keys, people and settings."),
    Term("mirror", "A space that watches a memory kept elsewhere. It reports what a change lost, and cannot stop it."),
    Term("snapshot", "The whole of a mirrored memory at one moment.", "snapshots?"),
    Term("scope", "Whom a memory belongs to inside a space: a user, an agent or a project."),
    Term("claim", "One sentence of a memory, read with its heading.", "claims?"),
    Term("probe", "A small test: a question, and what recall must return for it.", "probes?"),
    Term("weak", "A probe that passes even without its memory, and so protects nothing."),
    Term("gap", "A query of your agent's that keeps finding nothing, or a disputed value."),
    Term("gate", "The checks on each change: no probe breaks, nothing is lost, and nothing is invented.", "gate"),
    Term("judge", "The model that marks the words of one text that another does not say.", "judge"),
    Term("coverage", "The gate's check that every claim of the old text is still said somewhere.", "coverage"),
    Term("grounding", "The gate's check that the new text adds nothing to the old text or its sources.", "grounding"),
    Term("land", "A change lands when it has passed the gate and is made, so that agents see it.", "land(?:s|ed)?"),
    Term("held", "A change that is not made until a person approves it."),
    Term("changeset", "Changes that are made together or not at all. Each is one revision of the ledger."),
    Term("ledger", "The list of every change that was made, with who made it and why."),
    Term("run", "One pass through the gate: of a clean-up, an edit or a snapshot."),
    Term("dry run", "A run that shows what would happen, and changes nothing."),
    Term("consolidation", "The automatic clean-up, which folds repeats and retires stale facts.", "consolidation"),
    Term("fold", "To keep one of several memories that say the same.", "fold(?:s|ed)?"),
    Term("rewrite", "A change of wording, or a merge. It must say the same."),
    Term("update", "A change of fact, with a source. The old memory is superseded, and stays as history."),
    Term("forget", "To drop a memory, or part of one, on purpose. The text is kept, and can be restored."),
    Term("erase", "To destroy a text wherever it is held. It cannot be restored."),
    Term("durable", "A memory that is meant to last. Only these get probes."),
    Term("fade", "An unused memory weakens until ordinary recall leaves it out. Nothing is deleted."),
    Term("thin", "A memory with little evidence, such as no source or an unsure writer."),
    Term("quarantine", "Where a note that seems to hold a secret or a planted instruction waits, masked."),
]
_BY_NAME = {term.name: term for term in TERMS}
_SPELLED = [term for term in TERMS if term.forms]
# A quotation is memory text, whose words are its own.
_WORD = re.compile(rf"(“.*?”)|\b({'|'.join(term.forms for term in _SPELLED)})\b", re.I | re.S)
# Stored values that have a plainer word on a page.
_PLAINLY = {"changeset": "change"}


def plainly(stored: str) -> str:
    return _PLAINLY.get(stored, stored)


def page(request: HttpRequest) -> HttpResponse:
    return render(request, "glossary.html", {"terms": TERMS})


def linked(name: str, shown: str = "") -> SafeString:
    """The word as a link to its entry, with its meaning on hover."""
    term = _BY_NAME[name]
    address = f"{reverse('glossary')}#{name.replace(' ', '-')}"
    return format_html('<a class="term" href="{}" title="{}">{}</a>', address, term.meaning, shown or name)


def explained(sentence: str) -> SafeString:
    """A sentence of the console's own, with the first use of each term linked."""
    pieces, end, seen = list[str](), 0, set[Term]()
    for found in _WORD.finditer(sentence):
        term = next((term for term in _SPELLED if re.fullmatch(term.forms, found[0], re.I)), None)
        if term and term not in seen:
            pieces += [sentence[end : found.start()], linked(term.name, found[0])]
            end = found.end()
            seen.add(term)
    return format_html_join("", "{}", ([piece] for piece in (*pieces, sentence[end:])))
