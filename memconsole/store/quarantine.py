"""Keeping secrets out of the store: a note that has one is stored masked, and its original is withheld."""

import json
from dataclasses import asdict, replace

from memconsole.core.notes import Citation, Note
from memconsole.core.vocabulary import Protection
from memconsole.store.models import Memory, Withheld
from memconsole.text.screening import secrets


def kinds(note: Note) -> list[str]:
    """The kinds of secret in its text, sources, probes or metadata."""
    texts = [note.text, *(text for source in note.sources for text in (source.ref, source.quote))]
    texts += [text for probe in note.probes for text in (probe.question, probe.answer)]
    texts += [json.dumps(note.metadata)] if note.metadata else []
    found = {secret.kind for text in texts for secret in secrets.find(text)}
    return sorted(found | {secrets.PASSWORD for _ in note.secrets})


def without_secrets_around(note: Note) -> Note:
    """The note with its own text, and masked sources and metadata."""
    sources = [replace(s, ref=_masked(s.ref, note), quote=_masked(s.quote, note)) for s in note.sources]
    return replace(note, sources=sources, probes=[], metadata=secrets.masked_data(note.metadata, _masked_value))


def _masked_value(name: str, text: str) -> str:
    """A value may be a secret only by its name, as in {"password": "…"}."""
    return secrets.MASK if secrets.find(f"{name}: {text}") else text


def withhold(memory: Memory, note: Note) -> Withheld:
    original = {"text": note.text, "sources": list(map(asdict, note.sources)), "metadata": note.metadata}
    original |= {"secrets": note.secrets} if note.secrets else {}
    return Withheld(memory=memory, kinds=kinds(note), original=original)


def original(withheld: Withheld) -> Note:
    memory, kept = withheld.memory, withheld.original
    carried = ("observed_at", "type", "priority", "confidence", "tier", "expires_at", "key", "replaces", "tags")
    return Note(
        kept["text"],
        memory.scope.key,
        [Citation.from_json(source) for source in kept["sources"]],
        pinned=memory.protection == Protection.PINNED,
        metadata=kept["metadata"],
        secrets=kept.get("secrets", []),
        **{name: getattr(memory, name) for name in carried},
    )


def _masked(text: str, note: Note) -> str:
    """Never longer, so that it stays within its limit."""
    return secrets.mask(text, note.secrets)[: max(len(text), len(secrets.MASK))]
