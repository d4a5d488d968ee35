from django.db import migrations
from django.db.models.functions import Length

# The ledger recorded `durable` before there were more than two tiers. 40 is durable, and 30 a candidate.
TIERS = """
    ALTER TABLE store_entry DISABLE TRIGGER USER;
    UPDATE store_entry SET amended = (amended - 'durable') || jsonb_build_object('tier', jsonb_build_array(
        30 + 10 * (amended -> 'durable' -> 0)::boolean::int, 30 + 10 * (amended -> 'durable' -> 1)::boolean::int
    )) WHERE amended ? 'durable';
    SET CONSTRAINTS ALL IMMEDIATE;
    ALTER TABLE store_entry ENABLE TRIGGER USER;
"""


def embed_sentences(apps, schema_editor):
    """Long memories were once stored without their sentences' vectors. Another embedder's get them on `reembed`."""
    from memconsole.engine.ask.embeddings import LONG_CHARS, embeddings
    from memconsole.ml import embedder

    entries = apps.get_model("store", "IndexEntry").objects
    lacking = entries.alias(chars=Length("memory__text")).filter(
        chars__gt=LONG_CHARS, sentences=None, embedder=embedder.EMBEDDER.name
    )
    for pk, text in lacking.values_list("pk", "memory__text"):
        entries.filter(pk=pk).update(sentences=embeddings([text], embedder.embed)[text].sentences.tobytes())


class Migration(migrations.Migration):
    dependencies = [("store", "0015_one_engine")]

    operations = [
        migrations.RunSQL(TIERS, migrations.RunSQL.noop),
        migrations.RunPython(embed_sentences, migrations.RunPython.noop),
    ]
