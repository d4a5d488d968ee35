import django.core.serializers.json
import django.db.models.deletion
from django.db import migrations, models

import memconsole.store.clock

KEEP_THEIR_SPACES = """
    INSERT INTO access_key_spaces (key_id, space_id) SELECT id, space_id FROM access_key WHERE space_id IS NOT NULL;
    UPDATE access_key SET every_space = space_id IS NULL;
    SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("access", "0001_initial")]

    operations = [
        migrations.AddField("key", "name", models.TextField(blank=True, default="")),
        migrations.AddField("key", "every_space", models.BooleanField(default=False)),
        migrations.AddField("key", "spaces", models.ManyToManyField(related_name="keys", to="store.space")),
        migrations.RunSQL(KEEP_THEIR_SPACES),
        migrations.RemoveField("key", "space"),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("request", models.TextField(blank=True)),
                ("ids", models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=memconsole.store.clock.now)),
                (
                    "key",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="receipts",
                        to="access.key",
                    ),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("key", "name"), name="receipt_once")]},
        ),
    ]
