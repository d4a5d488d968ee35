"""Narrowing a recall."""

from datetime import datetime
from typing import Any

from django.db.models import Q
from pydantic import BaseModel, ConfigDict, Field

from memconsole.core import limits
from memconsole.core.notes import Note, check_time
from memconsole.core.text import clean
from memconsole.core.vocabulary import MemoryType
from memconsole.store.models import Entity
from memconsole.text import entities


class Filters(BaseModel):
    """A memory must meet all that are given."""

    model_config = ConfigDict(extra="forbid")

    types: list[MemoryType] = Field(default=[], description="Any of these.")
    tags: list[str] = Field(default=[], max_length=limits.TAGS_PER_MEMORY, description="All of these.")
    entity: str | None = Field(default=None, description="It names this entity, by any of its names.")
    metadata: dict[str, Any] = Field(default={}, description="Its metadata contains these.")
    observed_after: datetime | None = None
    observed_before: datetime | None = None

    def condition(self) -> Q:
        found = Q(type__in=self.types) if self.types else Q()
        if self.tags or self.metadata:
            checked = Note("filters", tags=self.tags, metadata=self.metadata)
            found &= Q(tags__contains=checked.tags, metadata__contains=checked.metadata)
        if self.entity is not None:
            named = Entity.objects.filter(key=entities.key(clean(self.entity, "filters.entity", limits.NAME_CHARS)))
            mains = Entity.objects.filter(Q(pk__in=named) | Q(aliases__in=named))
            found &= Q(mentions__entity__in=Entity.objects.filter(Q(pk__in=mains) | Q(alias_of__in=mains)))
        if self.observed_after:
            found &= Q(last_observed_at__gte=check_time(self.observed_after, "filters.observed_after"))
        if self.observed_before:
            found &= Q(observed_at__lt=check_time(self.observed_before, "filters.observed_before"))
        return found
