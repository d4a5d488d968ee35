"""Building the demo on a worker, for the console's button."""

from celery import shared_task
from django.core.cache import cache

from memconsole.demo import replay
from memconsole.store.models import Space

PROGRESS = "demo-day"
# If no day is finished in this long, the worker is taken to have stopped.
STALLED_SECONDS = 300


@shared_task(name="demo.build")
def build(space_id: int) -> None:
    space = Space.objects.get(pk=space_id)
    if not space.revision:  # or else it was delivered twice
        for day in replay.replay(space):
            cache.set(PROGRESS, day, STALLED_SECONDS)
