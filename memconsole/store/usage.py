"""Counting what is offered, and logging real recalls."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from uuid import UUID

from django.db import connection
from django.db.models import F

from memconsole.core import limits
from memconsole.core.text import tokens_in
from memconsole.core.vocabulary import Actor
from memconsole.engine.ask.prompts import parts_of
from memconsole.engine.ask.ranking import Document
from memconsole.store import clock, prepared
from memconsole.store.models import Space
from memconsole.text.screening import secrets

# A row that a changeset holds is skipped: a recall never waits, and its count is only a count.
_REINFORCE = f"""
    UPDATE store_memory SET recalls = recalls + 1, last_recalled_at = %s
    WHERE id IN (SELECT id FROM store_memory WHERE id = ANY({prepared.IDS}) FOR NO KEY UPDATE SKIP LOCKED)
"""
# One statement, so that a recall pays for one commit.
_LOG = f"""
    WITH reinforced AS ({_REINFORCE})
    INSERT INTO store_recall (id, space_id, at, actor, query, memory_ids, tokens, cache_hit)
    VALUES (%s, %s, %s, %s, %s, %s::uuid[], %s, %s)
"""
# A recall does not wait for the disk. If PostgreSQL crashes, the log lacks its last second or less.
_UNHURRIED = "RETURNING set_config('synchronous_commit', 'off', true)"


def count_intake(space: Space, outcomes: Mapping[str, int]) -> None:
    """Call it inside `spaces.locked`."""
    today = {"day": clock.now().date()}
    if outcomes and not space.intake.filter(**today).update(**{name: F(name) + n for name, n in outcomes.items()}):
        space.intake.create(**today, **outcomes)


def log_recall(space: Space, query: str, returned: Sequence[Document], actor: Actor, *, cache_hit: bool) -> None:
    ids, now = [document.id for document in returned], clock.now()
    tokens = sum(tokens_in(document.text) for document in returned)
    query = query if len(query) <= limits.QUERY_CHARS else next(iter(parts_of(query)))
    row = (clock.new_id(), space.pk, now, str(actor), secrets.mask(query), ids, tokens, cache_hit)
    prepared.run(_LOG if connection.in_atomic_block else _LOG + _UNHURRIED, now, ids, *row)


def reinforce(ids: Iterable[UUID]) -> None:
    prepared.run(_REINFORCE, clock.now(), list(ids))


def trim_recall_log(space: Space) -> None:
    space.recall_log.filter(at__lt=clock.now() - timedelta(days=space.recall_log_days)).delete()
