"""Which memories are about a person or another entity, and which only may be."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from memconsole.core.vocabulary import Protection
from memconsole.erasure.narrowing import may_hold
from memconsole.erasure.trace import Trace
from memconsole.store.models import Evidence, Memory

SCOPE_TEXT = ("scope__user", "scope__agent", "scope__project")
MEMORY_TEXT = ("text", "key", "tags", "metadata", *SCOPE_TEXT)

Reasons = dict[UUID, str]


def whose(stored: QuerySet[Memory], trace: Trace, withheld: Mapping[UUID, Any]) -> tuple[Reasons, Reasons]:
    """Those that go by default, and those that are offered, each with the reason."""
    theirs, perhaps, speakers = Reasons(), Reasons(), set()
    for memory in stored.filter(may_hold(trace.clues, *MEMORY_TEXT) | Q(pk__in=withheld)):
        scope = list(memory.scope.key.named().values())
        fields = {"text": [memory.text, withheld.get(memory.id)], "scope": scope, "key": memory.key}
        if named := next((name for name, value in fields.items() if trace.shows_in(value)), None):
            theirs[memory.id] = f"Its {named} names it."
            speakers |= {memory.scope_id} if memory.scope.user and memory.protection == Protection.IDENTITY else set()
        elif trace.shows_in(memory.tags, memory.metadata):
            perhaps[memory.id] = "A tag or its metadata names it."
        elif trace.may_show_in(fields["text"], scope, memory.key, memory.tags, memory.metadata):
            perhaps[memory.id] = "It has a part of the name."
    if trace.everything:
        return theirs, {}

    links = Evidence.objects.filter(memory__in=stored)
    naming = links.filter(may_hold(trace.clues, "source__ref", "source__author", "source__quote"))
    for memory_id, ref, author, quote in naming.values_list("memory", "source__ref", "source__author", "source__quote"):
        if trace.is_a_name(PurePosixPath(ref).name.rpartition(".")[0]):
            theirs.setdefault(memory_id, "It is from a file with that name.")
        elif trace.shows_in(ref, author, quote):
            perhaps.setdefault(memory_id, "Its source names it, or was written by it.")
    for memory_id in stored.filter(scope__in=speakers).values_list("id", flat=True):
        perhaps.setdefault(memory_id, "Its user seems to have given that name as their own.")
    return theirs, perhaps
