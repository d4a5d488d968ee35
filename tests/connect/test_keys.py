from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from typer.testing import CliRunner

from memconsole.access import keys
from memconsole.access.models import Key
from memconsole.cli.access import key_app


def test_the_command_makes_a_key_for_several_spaces(client, space):
    made = CliRunner().invoke(key_app, "create --role agent --space a --space b --name bot").stdout.strip()
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {made}"
    assert [found["name"] for found in client.get("/api/v1/spaces").json()["items"]] == ["a", "b"]
    assert client.put("/api/v1/spaces/c", {}, "application/json").status_code == 404
    assert CliRunner().invoke(key_app, "list").stdout.split()[-2:] == ["a,b", "bot"]


def test_keys_from_before_open_what_they_did(space):
    loader = MigrationExecutor(connection).loader
    before = loader.project_state(("access", "0001_initial"))
    with connection.schema_editor() as editor:
        for model in ("Receipt", "Key"):
            editor.delete_model(Key._meta.apps.get_model("access", model))
        editor.create_model(before.apps.get_model("access", "Key"))
    for label, space_id in (("one", space.pk), ("all", None)):
        before.apps.get_model("access", "Key").objects.create(digest=label, label=label, role="read", space_id=space_id)
    for later in sorted(key for key in loader.disk_migrations if key[0] == "access")[1:]:
        with connection.schema_editor() as editor:
            loader.disk_migrations[later].apply(loader.project_state(later, at_end=False), editor)
    space.pk, space.name = None, "newer"
    space.save()
    opened = {key.label: sorted(map(str, keys.spaces_of(key))) for key in Key.objects.all()}
    assert opened == {"one": ["main"], "all": ["main", "newer"]}
