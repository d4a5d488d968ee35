"""An automatic check that fails from birth says nothing about a loss, so it is asked another way or retired."""

from collections.abc import Sequence

from memconsole.engine.ask.asker import Source
from memconsole.probes import cloze
from memconsole.probes.models import CHECKS, Probe, Status, StatusChange
from memconsole.probes.running import Runner
from memconsole.store import spaces


def with_checks_mended(probes: Sequence[Probe], runner: Runner, source: Source) -> list[Probe]:
    """Rewords or retires the checks that have never passed and miss their memory. Returns the probes that remain.

    Among many look-alikes, a sentence without its one telling word finds the others. The whole sentence finds itself.
    """
    checks = [probe for probe in probes if probe.is_check and probe.status != Status.PASSING and not probe.as_of]
    passed_once = StatusChange.objects.filter(probe__in=checks, status=Status.PASSING).values_list("probe", flat=True)
    spared = set(passed_once)
    while checks := runner.missing_their_memory([one for one in checks if one.active and one.id not in spared], source):
        with spaces.locked(runner.models.space) as space:
            for probe in checks:
                whole = cloze.whole(probe.expected[0]).question
                probe.active, probe.questions, probe.answer = probe.questions != [whole], [whole], ""
                mended = {"active": probe.active, "questions": probe.questions, "answer": "", "status": Status.UNTESTED}
                Probe.objects.filter(CHECKS, pk=probe.pk, active=True).update(**mended, result={})
            spaces.void_audits(space)
    return [probe for probe in probes if probe.active]
