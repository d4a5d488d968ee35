import datetime
import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
import memconsole.store.clock
from django.db import migrations, models


# A memory that was not durable becomes a candidate, which the retention policy never removes.
FILL_IN = """
SET CONSTRAINTS ALL IMMEDIATE;
UPDATE store_memory m SET
    tier = CASE WHEN durable THEN 40 ELSE 30 END,
    written_at = greatest(created_at, (
        SELECT max(c.at) FROM store_entry e JOIN store_changeset c ON c.id = e.changeset_id
        WHERE e.memory_id = m.id AND e.reason IN ('write', 'import')
    ));
INSERT INTO store_intake (space_id, day, stored, folded, quarantined, dropped)
SELECT c.space_id, (c.at AT TIME ZONE 'UTC')::date,
    count(*) FILTER (WHERE e.previous_state = '' AND e.state = 'current'),
    count(*) FILTER (WHERE e.previous_state <> ''),
    count(*) FILTER (WHERE e.previous_state = '' AND e.state = 'quarantined'), 0
FROM store_entry e JOIN store_changeset c ON c.id = e.changeset_id
WHERE c.reason IN ('write', 'import') GROUP BY 1, 2;
"""


class Migration(migrations.Migration):

    dependencies = [
        ('store', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Intake',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('stored', models.PositiveIntegerField(default=0)),
                ('folded', models.PositiveIntegerField(default=0)),
                ('quarantined', models.PositiveIntegerField(default=0)),
                ('dropped', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Recall',
            fields=[
                ('id', models.UUIDField(default=memconsole.store.clock.new_id, primary_key=True, serialize=False)),
                ('at', models.DateTimeField(default=memconsole.store.clock.now)),
                ('actor', models.TextField()),
                ('query', models.TextField(blank=True)),
                ('memory_ids', django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), size=None)),
                ('tokens', models.PositiveIntegerField()),
                ('cache_hit', models.BooleanField()),
            ],
        ),
        migrations.AddField(
            model_name='memory',
            name='expires_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='memory',
            name='restatements',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='memory',
            name='tier',
            field=models.PositiveSmallIntegerField(choices=[(10, 'working'), (20, 'episodic'), (30, 'candidate'), (40, 'durable')], default=40),
        ),
        migrations.AddField(
            model_name='memory',
            name='written_at',
            field=models.DateTimeField(default=datetime.datetime(2026, 12, 25, 16, 14, 55, 426502, tzinfo=datetime.timezone.utc)),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name='space',
            name='decay',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='space',
            name='fade_threshold',
            field=models.FloatField(default=0.1, validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(0.9)]),
        ),
        migrations.AddField(
            model_name='space',
            name='flood_writes',
            field=models.PositiveIntegerField(default=2000, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100000000)]),
        ),
        migrations.AddField(
            model_name='space',
            name='gist_days',
            field=models.PositiveIntegerField(blank=True, default=90, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)]),
        ),
        migrations.AddField(
            model_name='space',
            name='recall_log_days',
            field=models.PositiveIntegerField(default=90, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)]),
        ),
        migrations.AddField(
            model_name='space',
            name='shrink_days',
            field=models.PositiveSmallIntegerField(default=7, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(365)]),
        ),
        migrations.AddField(
            model_name='space',
            name='shrink_percent',
            field=models.PositiveSmallIntegerField(default=25, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)]),
        ),
        migrations.AddField(
            model_name='space',
            name='size_budget',
            field=models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100000000)]),
        ),
        migrations.AddField(
            model_name='space',
            name='source_grace_days',
            field=models.PositiveIntegerField(default=14, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(36500)]),
        ),
        migrations.AddField(
            model_name='space',
            name='summary_days',
            field=models.PositiveIntegerField(blank=True, default=30, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)]),
        ),
        migrations.AddField(
            model_name='space',
            name='tested_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='space',
            name='tombstone_days',
            field=models.PositiveIntegerField(blank=True, default=180, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)]),
        ),
        migrations.AddField(
            model_name='space',
            name='turnover_percent',
            field=models.PositiveSmallIntegerField(default=50, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)]),
        ),
        migrations.AddField(
            model_name='space',
            name='working_hours',
            field=models.PositiveIntegerField(default=24, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(8760)]),
        ),
        migrations.AlterField(
            model_name='changeset',
            name='reason',
            field=models.TextField(choices=[('write', 'write'), ('import', 'import'), ('consolidation', 'consolidation'), ('changeset', 'changeset'), ('fold', 'fold'), ('rewrite', 'rewrite'), ('generalise', 'generalise'), ('update', 'update'), ('forget', 'forget'), ('revert', 'revert'), ('pin', 'pin'), ('review', 'review'), ('release', 'release'), ('erase', 'erase'), ('snapshot', 'snapshot'), ('promote', 'promote'), ('expire', 'expire'), ('degrade', 'degrade'), ('archive', 'archive')]),
        ),
        migrations.AlterField(
            model_name='entry',
            name='reason',
            field=models.TextField(choices=[('write', 'write'), ('import', 'import'), ('consolidation', 'consolidation'), ('changeset', 'changeset'), ('fold', 'fold'), ('rewrite', 'rewrite'), ('generalise', 'generalise'), ('update', 'update'), ('forget', 'forget'), ('revert', 'revert'), ('pin', 'pin'), ('review', 'review'), ('release', 'release'), ('erase', 'erase'), ('snapshot', 'snapshot'), ('promote', 'promote'), ('expire', 'expire'), ('degrade', 'degrade'), ('archive', 'archive')]),
        ),
        migrations.AlterField(
            model_name='succession',
            name='reason',
            field=models.TextField(choices=[('write', 'write'), ('import', 'import'), ('consolidation', 'consolidation'), ('changeset', 'changeset'), ('fold', 'fold'), ('rewrite', 'rewrite'), ('generalise', 'generalise'), ('update', 'update'), ('forget', 'forget'), ('revert', 'revert'), ('pin', 'pin'), ('review', 'review'), ('release', 'release'), ('erase', 'erase'), ('snapshot', 'snapshot'), ('promote', 'promote'), ('expire', 'expire'), ('degrade', 'degrade'), ('archive', 'archive')]),
        ),
        migrations.AddConstraint(
            model_name='memory',
            constraint=models.CheckConstraint(condition=models.Q(('tier__in', [10, 20, 30, 40])), name='memory_tier'),
        ),
        migrations.AddField(
            model_name='intake',
            name='space',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='intake', to='store.space'),
        ),
        migrations.AddField(
            model_name='recall',
            name='space',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='recall_log', to='store.space'),
        ),
        migrations.AddConstraint(
            model_name='intake',
            constraint=models.UniqueConstraint(fields=('space', 'day'), name='intake_once'),
        ),
        migrations.AddIndex(
            model_name='recall',
            index=models.Index(fields=['space', 'at'], name='recall_times'),
        ),
        migrations.RunSQL(FILL_IN),
        migrations.RemoveField(
            model_name='memory',
            name='durable',
        ),
    ]
