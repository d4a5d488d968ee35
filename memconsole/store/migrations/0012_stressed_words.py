"""Drops the entities that were only words in capitals. Those that a person has joined to another name stay."""

from django.db import migrations
from django.db.models import Q

from memconsole.text import entities
from memconsole.text import lexicon


def drop_stressed_words(apps, schema_editor):
    suspect = Q(key__in=lexicon.FUNCTION_WORDS) | Q(name__regex=r"^[A-Z -]+$")
    for entity in apps.get_model("store", "Entity").objects.filter(suspect, alias_of=None, aliases=None):
        texts = entity.mentions.values_list("memory__text", flat=True)
        if not any(entity.key in entities.names(text) for text in texts):
            entity.delete()


class Migration(migrations.Migration):
    dependencies = [("store", "0011_conversations")]

    operations = [migrations.RunPython(drop_stressed_words, migrations.RunPython.noop)]
