import django.core.validators
import memconsole.store.models.spaces
from django.db import migrations, models

from memconsole.text.keywords import index_terms

EARLIER_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def index_chinese_characters(apps, schema_editor):
    entries = apps.get_model("store", "IndexEntry").objects.using(schema_editor.connection.alias)
    for pk, text in entries.filter(memory__text__regex="[\u4e00-\u9fff]").values_list("pk", "memory__text"):
        terms = sorted(index_terms(text))
        entries.filter(pk=pk).update(terms=terms, length=len(terms))


class Migration(migrations.Migration):

    dependencies = [
        ('store', '0004_llm'),
    ]

    operations = [
        migrations.AddField(
            model_name='indexentry',
            name='embedder',
            field=models.TextField(default=EARLIER_EMBEDDER),
        ),
        migrations.AddField(
            model_name='space',
            name='embedder',
            field=models.TextField(default=EARLIER_EMBEDDER),
        ),
        migrations.AddField(
            model_name='space',
            name='hop',
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name='space',
            name='importance_weight',
            field=models.FloatField(default=0.05, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)]),
        ),
        migrations.AddField(
            model_name='space',
            name='keyword_weight',
            field=models.FloatField(default=0.5, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)]),
        ),
        migrations.AddField(
            model_name='space',
            name='recency_weight',
            field=models.FloatField(default=0.1, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)]),
        ),
        migrations.AddField(
            model_name='space',
            name='rerank',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField("entity", "joined_at", models.DateTimeField(null=True)),
        *(
            migrations.AlterField(name, "embedder", models.TextField(default=memconsole.store.models.spaces.embedder_name))
            for name in ("space", "indexentry")
        ),
        migrations.RunPython(index_chinese_characters),
    ]
