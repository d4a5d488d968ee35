from django.db import migrations, models

from memconsole.text.keywords import index_terms


def index_without_accents(apps, schema_editor):
    entries = apps.get_model("store", "IndexEntry").objects.using(schema_editor.connection.alias)
    accented = entries.filter(memory__text__regex="[\u00c0-\u04ff\u1e00-\u1fff]")
    for pk, text in accented.values_list("pk", "memory__text"):
        terms = sorted(index_terms(text))
        entries.filter(pk=pk).update(terms=terms, length=len(terms))


class Migration(migrations.Migration):

    dependencies = [
        ('store', '0010_cleaning'),
    ]

    operations = [
        migrations.AddField(
            model_name='event',
            name='in_play',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='event',
            name='observed_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='indexentry',
            name='sentences',
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name='space',
            name='embedded_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(fields=['scope', 'id'], name='event_latest'),
        ),
        migrations.RunPython(index_without_accents, migrations.RunPython.noop),
    ]
