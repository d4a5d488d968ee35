import django.db.models.deletion
import memconsole.store.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('consolidation', '0002_lifecycle'),
        ('store', '0002_lifecycle'),
    ]

    operations = [
        migrations.CreateModel(
            name='Watched',
            fields=[
                ('space', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='watched', serialize=False, to='store.space')),
                ('revision', models.PositiveBigIntegerField(default=0)),
                ('status_change', models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.UUIDField(default=memconsole.store.clock.new_id, primary_key=True, serialize=False)),
                ('kind', models.TextField(choices=[('shrink', 'shrink'), ('turnover', 'turnover'), ('failing', 'failing'), ('protected', 'protected'), ('flood', 'flood'), ('stalled', 'stalled')])),
                ('at', models.DateTimeField()),
                ('summary', models.TextField()),
                ('acknowledged_by', models.TextField(blank=True)),
                ('acknowledged_at', models.DateTimeField(null=True)),
                ('changeset', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='alerts', to='store.changeset')),
                ('run', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='consolidation.run')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='alerts', to='store.space')),
            ],
        ),
        migrations.CreateModel(
            name='Channel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.TextField()),
                ('include_text', models.BooleanField(default=False)),
                ('created_by', models.TextField()),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='channels', to='store.space')),
            ],
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('due_at', models.DateTimeField(default=memconsole.store.clock.now)),
                ('sent_at', models.DateTimeField(null=True)),
                ('alert', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='health.alert')),
                ('channel', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='health.channel')),
            ],
        ),
        migrations.AddConstraint(
            model_name='alert',
            constraint=models.UniqueConstraint(fields=('changeset', 'kind'), name='alert_once'),
        ),
        migrations.AddConstraint(
            model_name='alert',
            constraint=models.CheckConstraint(condition=models.Q(('changeset', None), ('run', None), _negated=True), name='alert_has_cause'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(condition=models.Q(('sent_at', None)), fields=['due_at'], name='delivery_owed'),
        ),
    ]
