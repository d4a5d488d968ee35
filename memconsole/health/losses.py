"""Whether a changeset lost or replaced too much. What the gate has shown to keep every claim is no loss."""

from datetime import timedelta

from django.db.models import BigIntegerField, Case, F, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Coalesce, Length

from memconsole.core.text import plural
from memconsole.core.vocabulary import CONDENSING, ActorKind, Reason
from memconsole.health.models import AlertKind
from memconsole.store.models import Changeset, Entry, Space
from memconsole.store.models.ledger import ENTERED, LEFT
from memconsole.text.split import split

# A changeset that a person made or approved. Starting a run or sending a store's state is no decision on its content.
_PERSON = f"{ActorKind.PERSON}:"
_BY_A_PERSON = Q(actor__startswith=_PERSON) & ~Q(reason__in=(Reason.CONSOLIDATION, Reason.SNAPSHOT))
DECIDED = _BY_A_PERSON | Q(run__approved_by__startswith=_PERSON) | Q(run__overruled=True)


def _with_losses(space: Space) -> QuerySet[Changeset]:
    """A fall is explained as far as it was folded or rewritten without loss, or decided by a person."""
    earlier = Changeset.objects.filter(space=space, revision=OuterRef("revision") - 1).values("chars")
    lossless = Entry.objects.filter(LEFT | ENTERED, changeset=OuterRef("pk"), reason__in=CONDENSING).values("changeset")
    sign = Case(When(LEFT, then=1), default=-1)
    size = Coalesce(Subquery(lossless.annotate(n=Sum(sign)).values("n")), 0)
    chars = Coalesce(Subquery(lossless.annotate(n=Sum(sign * Length("memory__text"))).values("n")), 0)
    whole = BigIntegerField()
    return space.changesets.filter(left__gt=0).annotate(
        size_before=F("size") + F("left") - F("entered"),
        chars_before=Coalesce(Subquery(earlier), 0, output_field=whole),
        explained_size=Case(When(DECIDED, then=F("left") - F("entered")), default=size, output_field=whole),
        explained_chars=Case(When(DECIDED, then=F("chars_before") - F("chars")), default=chars, output_field=whole),
    )


def shrink(space: Space, changeset: Changeset) -> tuple[str, int]:
    """What was lost, if it is too much, and the revision at which the fall began.

    It is measured from the store's largest in the window, and from no earlier than the last loss that was reported.
    """
    reported = space.alerts.filter(kind=AlertKind.SHRINK, changeset__revision__lt=changeset.revision)
    window = _with_losses(space).filter(
        revision__gt=max(reported.values_list("changeset__revision", flat=True), default=0),
        revision__lte=changeset.revision,
        at__gt=changeset.at - timedelta(days=space.shrink_days),
    )
    rows, found, began = list(window.order_by("-revision")), [], changeset.revision
    for unit, measure in (("memories", "size"), ("characters", "chars")):
        now, explained, falls = getattr(rows[0], measure), 0, []
        for steps, row in enumerate(rows):
            explained += getattr(row, f"explained_{measure}")
            level = getattr(row, f"{measure}_before") - explained  # as if the folds since had come first
            falls.append(((level - now) / max(level, 1), -steps, level))
        share, steps, peak = max(falls)
        if falls[0][0] > 0 and 100 * share >= space.shrink_percent:
            when = f"within {plural(space.shrink_days, 'day')}" if steps else "in one change"
            found.append(f"{share:.0%} of its {unit} {when} ({peak:,} to {now:,})")
            began = min(began, rows[-steps].revision)
    return f"The store lost {' and '.join(found)}." if found else "", began


def turnover(space: Space, changeset: Changeset) -> str:
    """Describes the turnover, or returns "" if it is too small.

    It goes by sentence, so adding a line to a long note does not count.
    """
    entries = changeset.entries.exclude(reason__in=CONDENSING)
    left, entered = (list(entries.filter(side).values_list("memory__text", flat=True)) for side in (LEFT, ENTERED))
    before = changeset.chars + sum(map(len, left)) - sum(map(len, entered))
    if not entered or 100 * sum(map(len, left)) < space.turnover_percent * before:
        return ""
    new = {claim.text for text in entered for claim in split(text)}
    replaced = 0.0
    for text in filter(None, left):
        lengths = [(len(claim.text), claim.text not in new) for claim in split(text)]
        replaced += len(text) * sum(length for length, is_gone in lengths if is_gone) / sum(n for n, _ in lengths)
    if not replaced or 100 * replaced < space.turnover_percent * before:
        return ""
    return f"One change replaced {replaced / before:.0%} of the text: {len(left):,} removed and {len(entered):,} added."
