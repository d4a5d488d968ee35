from celery import shared_task
from django.db.models import F

from consolidation.tasks import alone
from memconsole.store.models import Space
from reviews import thin


@shared_task(name="reviews.assess_evidence")
def assess_evidence() -> None:
    with alone("assessing") as is_ours:
        for space in Space.objects.exclude(assessed__revision=F("revision")).filter(revision__gt=0) if is_ours else ():
            thin.assess(space)
