"""A text as a query. Agents' recall and the probes both ask through here."""

from typing import Any

from memconsole.claims.contradiction import outdates
from memconsole.claims.keywords import keywords
from memconsole.core.ranking import Query, Vector
from memconsole.store.entities import Aliases


def ask(text: str, vector: Vector, aliases: Aliases, **options: Any) -> Query:
    def is_outdated(older: str, newer: str, terms: frozenset[str]) -> bool:
        return outdates(aliases.unified(older), aliases.unified(newer), terms)

    return Query(keywords(" ".join([text, *aliases.others(text)])), vector, outdates=is_outdated, **options)
