import django.core.validators
from django.db import migrations, models


def keep_accepting(apps, schema_editor):
    """An LLM's rewrites of a managed space used to land unasked."""
    apps.get_model("store", "Space").objects.filter(mode="managed", use_llm=True).update(auto_accept=True)


class Migration(migrations.Migration):
    dependencies = [("store", "0016_one_shape")]

    operations = [
        migrations.AddField("space", "auto_accept", models.BooleanField(default=False)),
        migrations.AddField(
            "space",
            "file_tokens",
            models.PositiveIntegerField(
                blank=True,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100000000),
                ],
            ),
        ),
        migrations.RunPython(keep_accepting, migrations.RunPython.noop),
    ]
