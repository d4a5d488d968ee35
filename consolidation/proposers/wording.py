"""The first check on a text that an LLM wrote. The gate does the rest."""

from memconsole.core.text import clean, text_digest
from memconsole.store.models import Memory
from memconsole.text.screening import secrets
from memconsole.text.words import content

FEWEST_WORDS = 2
LONGEST_CHARS = 600


def is_safe(text: str) -> bool:
    return bool(text) and not secrets.find(text) and secrets.MASK not in text


def usable(text: str, beside: Memory) -> str:
    """The text, or "" if it says nothing, is unsafe, or has been stored in this scope before."""
    if len(text) > LONGEST_CHARS or len(content(text)) < FEWEST_WORDS or not is_safe(text):
        return ""
    text = clean(text, "text", LONGEST_CHARS)
    return "" if Memory.objects.filter(scope=beside.scope_id, digest=text_digest(text)).exists() else text
