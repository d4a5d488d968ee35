"""Finding, creating, renaming and locking spaces."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet

from memconsole.core.errors import Conflict, InvalidInput, NotFound
from memconsole.core.notes import ScopeKey
from memconsole.core.vocabulary import Mode, Reason
from memconsole.store.models import Scope, Space
from memconsole.store.models.spaces import NAME_PATTERN


def find(name: str, among: QuerySet[Space] | None = None) -> Space:
    among = Space.objects.all() if among is None else among
    return looked_up(name, among.filter(name=name))


def looked_up(name: str, matches: Iterable[Space]) -> Space:
    """`matches` is a lazy query, which is run only for a name that a space could have."""
    space = next(iter(matches), None) if re.fullmatch(NAME_PATTERN, name) else None
    if not space:
        raise NotFound(f"There is no space named {name[:80]!r}.")
    return space


def as_it_is_now(space: Space, among: QuerySet[Space] | None = None) -> Space:
    among = Space.objects.all() if among is None else among
    try:
        return among.get(pk=space.pk)
    except Space.DoesNotExist:
        raise NotFound(f"The space {space} has been deleted.") from None


def check_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InvalidInput(
            "A space's name has up to 64 letters, digits, dots, dashes and underscores, and starts with a letter "
            "or digit."
        )
    return name


def find_or_create(name: str, mode: Mode = Mode.MANAGED, *, automatic_runs: bool = True) -> Space:
    defaults = {"mode": mode, "automatic_runs": automatic_runs}
    return Space.objects.get_or_create(name=check_name(name), defaults=defaults)[0]


def rename(space: Space, name: str) -> Space:
    """Everything refers to a space by its id, so only its addresses change."""
    try:
        with locked(space) as renamed:
            renamed.name = check_name(name)
            renamed.save(update_fields=["name"])
    except IntegrityError:
        raise Conflict(f"There is a space named {name} already.") from None
    return renamed


def require_managed(space: Space) -> None:
    if space.mode != Mode.MANAGED:
        raise Conflict(f"{space} mirrors memory that lives elsewhere, so it cannot be changed here.")


def scope_of(space: Space, key: ScopeKey) -> Scope:
    return Scope.objects.get_or_create(space=space, **vars(key))[0]


@contextmanager
def locked(space: Space) -> Iterator[Space]:
    """A transaction in which nothing else changes the space. No model may be called inside it."""
    with transaction.atomic():
        # The weaker lock lets others go on inserting rows that refer to the space.
        yield as_it_is_now(space, Space.objects.select_for_update(no_key=True))


def erased_since(space: Space, revision: int) -> bool:
    """Whether anything was erased after the revision.

    If so, what was worked out at that revision may quote erased text, and must not be saved.
    """
    return space.changesets.filter(revision__gt=revision, reason=Reason.ERASE).exists()


def retest(space: Space) -> None:
    """Has every probe run again. Call it after a change to how recall ranks."""
    Space.objects.filter(pk=space.pk).update(tested_revision=0)
    void_audits(space)


def void_audits(space: Space) -> None:
    """Makes any audit that is under way start again, because what it relied on has changed."""
    Space.objects.filter(pk=space.pk).update(epoch=F("epoch") + 1)
