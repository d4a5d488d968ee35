import json
from datetime import timedelta

import pytest

from consolidation import leases
from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.core.errors import Conflict
from memconsole.evaluation import measuring, shapes, tasks
from memconsole.evaluation.models import Shaped
from memconsole.store import clock
from tests.helpers import PERSON, fresh, measure, write

PAGE = "/spaces/main/evaluation/shape/"
POLL = {"HX-Request": "true", "HX-Target": "progress"}


def abandon(measurement, attempts):
    """What a killed worker leaves behind."""
    measurement.status, measurement.attempts = "running", attempts
    measurement.lease_until = clock.now() - timedelta(seconds=1)
    measurement.save()


def test_a_killed_workers_measurement_is_taken_up_again_and_lands_once(space, owner):
    write(space, "The van is green.")
    owner.post(PAGE)
    measurement = space.measurements.get()
    assert measuring.start(space, "shape", PERSON) == measurement
    with pytest.raises(Conflict):
        measuring.start(space, "shape", PERSON, seed=1)
    abandon(measurement, attempts=1)
    tasks.tick()
    assert "Its worker stopped" in owner.get(PAGE, headers=POLL).text

    for _ in range(2):
        tasks.measure(str(measurement.pk))
    with pytest.raises(leases.LeaseLost):
        shapes.measure(measurement)  # the first worker was only slow
    assert (fresh(measurement).status, Shaped.objects.count()) == ("done", 1)
    assert owner.get(PAGE, headers=POLL)["HX-Refresh"] == "true"


def test_one_that_keeps_killing_its_worker_fails_beside_the_last_result(space, owner):
    write(space, "The van is green.")
    measure(space, "shape")
    abandon(measuring.start(space, "shape", PERSON), attempts=leases.MAX_ATTEMPTS)
    tasks.tick()
    page = owner.get(PAGE).text
    assert "Its worker stopped 3 times" in page and "100% semantic" in page


def test_the_commands_and_routes(space, client, run):
    assert "no durable memory" in run("evaluate", "strength", "--space", "main").err
    write(space, "The van is green.")
    assert "100% of the probes pass" in run("evaluate", "attribution", "--space", "main").out
    assert "The floor is 0%." in run("test", "--space", "main").out
    assert json.loads(run("evaluate", "shape", "--space", "main", "--json").out)["notes"]["semantic"] == 1
    assert run("evaluate", "admission", "--space", "main").status == 2
    assert run("evaluate", "strength", "--space", "main", "--fail-under", 100).status == 0
    space.probes.update(active=False)
    weak = run("evaluate", "strength", "--space", "main", "--fail-under", 1)
    assert weak.status == 1 and "+ The van is not green." in weak.out

    admin, agent = ({"Authorization": f"Bearer {keys.create(role, space)}"} for role in (KeyRole.ADMIN, KeyRole.AGENT))
    route = "/api/v1/spaces/main/measurements"
    assert client.post(route, {"kind": "strength", "sample": 0}, "application/json", headers=admin).status_code == 422
    started = client.post(route, {"kind": "strength"}, "application/json", headers=admin).json()
    tasks.measure(started["id"])
    assert len(client.get(f"{route}/{started['id']}", headers=admin).json()["survivors"]) == 2
    assert len(client.get(route, headers=admin).json()["items"]) == 3
    assert client.get(f"{route}/{started['id']}", headers=agent).status_code == 403
