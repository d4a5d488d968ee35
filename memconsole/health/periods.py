"""The stretch of time that a chart shows, and the steps in which it counts."""

from datetime import UTC, date, datetime, time, timedelta

from django.db.models import DateTimeField
from django.db.models.expressions import Combinable
from django.db.models.functions import Trunc

from memconsole.store import clock
from memconsole.store.models import Space

# Until then a space is counted by the hour. 72 bars still fit a chart, and by the day there would be four at most.
YOUNG = timedelta(days=3)


class TimeRange:
    """A space's last so many days, or as much of them as it has lived."""

    def __init__(self, space: Space, days: int | None = None) -> None:
        # A mirror's history may be older than the space.
        began = min([space.created_at, *space.changesets.filter(revision=1).values_list("at", flat=True)])
        self.space, self.is_hourly = space, clock.now() - began < YOUNG
        self.step, self.each = (timedelta(hours=1), "an hour") if self.is_hourly else (timedelta(days=1), "a day")
        self.since = self.start_of(max(began, clock.now() - timedelta(days=days)) if days else began)

    def start_of(self, moment: datetime) -> datetime:
        """The start of the step that holds the moment."""
        hour = moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        return hour if self.is_hourly else hour.replace(hour=0)

    def truncated(self, moment: str | Combinable) -> Trunc:
        """`start_of`, in the database."""
        return Trunc(moment, "hour" if self.is_hourly else "day", output_field=DateTimeField())

    def closing(self, day: date) -> datetime:
        """The last step of a day, for a figure that is kept only by the day."""
        return self.start_of(min(datetime.combine(day, time.max, UTC), clock.now()))
