"""A database as version 0.1 left it opens whole."""

import gzip
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from consolidation import submit
from memconsole.core.vocabulary import Tier
from memconsole.probes import suite
from memconsole.store import protection, spaces
from memconsole.store.cache import Models
from memconsole.transfer import tables
from tests.helpers import PERSON, consolidate, current, finish, items_in, recalled

DUMP = Path(__file__).parents[1] / "data" / "database-0.1.sql.gz"


def test_a_released_database_migrates_and_works(owner):
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        cursor.execute(gzip.decompress(DUMP.read_bytes()).decode())
    connection.close()
    call_command("migrate", verbosity=0)

    space = spaces.find("kept")
    protection.catch_up(Models(space))
    held = {m.text: (m.tier_name, m.protection) for m in space.memories.filter(state="current")}
    assert held == {
        "Ilse is allergic to walnuts.": ("durable", "safety"),
        "The depot opens at 7.": ("durable", ""),
        "The lift was slow on Monday.": ("candidate", ""),
        "The van is red.": ("durable", ""),
    }
    assert recalled(space, "van colour") == ["The van is red."] and len(items_in(space, "quarantine")) == 1
    assert {probe.status for probe in suite.run_all(space)} == {"passing"} and not consolidate(space).changeset
    assert space.intake.get().stored == 5

    made_durable = space.changesets.get(entries__amended__tier=[Tier.CANDIDATE, Tier.DURABLE])
    assert finish(submit.revert(made_durable, PERSON)).changeset
    assert finish(submit.restore(space.memories.get(state="retired"), PERSON)).changeset and len(current(space)) == 5

    owner.force_login(User.objects.create_superuser("owner"))
    for path in ["health/", "deletions/", "alerts/", "review/", *(f"runs/{run.id}/" for run in space.runs.all())]:
        assert owner.get(f"/spaces/kept/{path}").status_code == 200, path


def test_a_tier_in_an_early_export_s_ledger_is_read_as_today_s():
    row = tables.upgraded("store.entry", {"amended": {"durable": [False, True], "priority": [1, 2]}})
    assert row == {"amended": {"tier": [Tier.CANDIDATE, Tier.DURABLE], "priority": [1, 2]}}
