import django.core.validators
import django.db.models.deletion
import memconsole.store.clock
from django.db import migrations, models

from memconsole.text import entities


def find_entities(apps, schema_editor):
    database = schema_editor.connection.alias
    Memory, Entity, Mention = (apps.get_model("store", name) for name in ("Memory", "Entity", "Mention"))
    known, mentions = {}, []
    for memory in Memory.objects.using(database).filter(index__isnull=False).order_by("id").iterator():
        for key, name in entities.names(memory.text).items():
            entity = known.setdefault((memory.space_id, key), Entity(space_id=memory.space_id, key=key, name=name))
            mentions.append((entity, memory.id))
    Entity.objects.using(database).bulk_create(known.values(), 5_000)
    Mention.objects.using(database).bulk_create((Mention(entity=e, memory_id=i) for e, i in mentions), 5_000)


class Migration(migrations.Migration):

    dependencies = [
        ('store', '0002_lifecycle'),
    ]

    operations = [
        migrations.CreateModel(
            name='Entity',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.TextField()),
                ('name', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.UUIDField(default=memconsole.store.clock.new_id, primary_key=True, serialize=False)),
                ('kind', models.TextField(choices=[('message', 'message'), ('tool_result', 'tool result'), ('trajectory', 'trajectory')])),
                ('outcome', models.TextField(blank=True, choices=[('success', 'success'), ('failure', 'failure')])),
                ('studied', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='ExceptionLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
            ],
        ),
        migrations.CreateModel(
            name='Mention',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
            ],
        ),
        migrations.AddField(
            model_name='dispute',
            name='cleared',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='dispute',
            name='examined',
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name='space',
            name='conflict_policy',
            field=models.TextField(choices=[('recency', 'recency'), ('authority', 'authority'), ('confidence', 'confidence'), ('ask', 'ask')], default='recency'),
        ),
        migrations.AddField(
            model_name='space',
            name='llm_tokens',
            field=models.PositiveIntegerField(default=50000, validators=[django.core.validators.MinValueValidator(1000), django.core.validators.MaxValueValidator(100000000)]),
        ),
        migrations.AddField(
            model_name='space',
            name='use_llm',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='changeset',
            name='reason',
            field=models.TextField(choices=[('write', 'write'), ('import', 'import'), ('consolidation', 'consolidation'), ('changeset', 'changeset'), ('fold', 'fold'), ('rewrite', 'rewrite'), ('generalise', 'generalise'), ('update', 'update'), ('forget', 'forget'), ('revert', 'revert'), ('pin', 'pin'), ('review', 'review'), ('release', 'release'), ('erase', 'erase'), ('snapshot', 'snapshot'), ('promote', 'promote'), ('expire', 'expire'), ('degrade', 'degrade'), ('archive', 'archive'), ('overrule', 'overrule'), ('extract', 'extract')]),
        ),
        migrations.AlterField(
            model_name='entry',
            name='reason',
            field=models.TextField(choices=[('write', 'write'), ('import', 'import'), ('consolidation', 'consolidation'), ('changeset', 'changeset'), ('fold', 'fold'), ('rewrite', 'rewrite'), ('generalise', 'generalise'), ('update', 'update'), ('forget', 'forget'), ('revert', 'revert'), ('pin', 'pin'), ('review', 'review'), ('release', 'release'), ('erase', 'erase'), ('snapshot', 'snapshot'), ('promote', 'promote'), ('expire', 'expire'), ('degrade', 'degrade'), ('archive', 'archive'), ('overrule', 'overrule'), ('extract', 'extract')]),
        ),
        migrations.AlterField(
            model_name='succession',
            name='reason',
            field=models.TextField(choices=[('write', 'write'), ('import', 'import'), ('consolidation', 'consolidation'), ('changeset', 'changeset'), ('fold', 'fold'), ('rewrite', 'rewrite'), ('generalise', 'generalise'), ('update', 'update'), ('forget', 'forget'), ('revert', 'revert'), ('pin', 'pin'), ('review', 'review'), ('release', 'release'), ('erase', 'erase'), ('snapshot', 'snapshot'), ('promote', 'promote'), ('expire', 'expire'), ('degrade', 'degrade'), ('archive', 'archive'), ('overrule', 'overrule'), ('extract', 'extract')]),
        ),
        migrations.AddIndex(
            model_name='dispute',
            index=models.Index(condition=models.Q(('examined', False)), fields=['space'], name='dispute_unexamined'),
        ),
        migrations.AddField(
            model_name='entity',
            name='alias_of',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='aliases', to='store.entity'),
        ),
        migrations.AddField(
            model_name='entity',
            name='space',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='entities', to='store.space'),
        ),
        migrations.AddField(
            model_name='event',
            name='scope',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='store.scope'),
        ),
        migrations.AddField(
            model_name='event',
            name='source',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='events', to='store.source'),
        ),
        migrations.AddField(
            model_name='event',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='events', to='store.space'),
        ),
        migrations.AddField(
            model_name='exceptionlink',
            name='exception',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='rule_links', to='store.memory'),
        ),
        migrations.AddField(
            model_name='exceptionlink',
            name='rule',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='exception_links', to='store.memory'),
        ),
        migrations.AddField(
            model_name='mention',
            name='entity',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='mentions', to='store.entity'),
        ),
        migrations.AddField(
            model_name='mention',
            name='memory',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='mentions', to='store.memory'),
        ),
        migrations.AddIndex(
            model_name='entity',
            index=models.Index(condition=models.Q(('alias_of__isnull', False)), fields=['space'], name='entity_aliases'),
        ),
        migrations.AddConstraint(
            model_name='entity',
            constraint=models.UniqueConstraint(fields=('space', 'key'), name='entity_once'),
        ),
        migrations.AddConstraint(
            model_name='entity',
            constraint=models.CheckConstraint(condition=models.Q(('alias_of', models.F('id')), _negated=True), name='not_its_own_alias'),
        ),
        migrations.AddConstraint(
            model_name='event',
            constraint=models.UniqueConstraint(fields=('source', 'scope'), name='event_once'),
        ),
        migrations.AddConstraint(
            model_name='exceptionlink',
            constraint=models.UniqueConstraint(fields=('rule', 'exception'), name='exception_once'),
        ),
        migrations.AddConstraint(
            model_name='mention',
            constraint=models.UniqueConstraint(fields=('entity', 'memory'), name='mention_once'),
        ),
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE"),
        migrations.RunPython(find_entities),
    ]
