import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('probes', '0001_initial'),
        ('store', '0002_lifecycle'),
    ]

    operations = [
        migrations.CreateModel(
            name='SuiteDay',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('total', models.PositiveIntegerField()),
                ('passing', models.PositiveIntegerField()),
                ('faded', models.PositiveIntegerField()),
                ('durable', models.PositiveIntegerField()),
                ('unprobed', models.PositiveIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name='probe',
            name='surfaced',
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name='statuschange',
            name='regressed',
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name='statuschange',
            index=models.Index(condition=models.Q(('regressed', True)), fields=['id'], name='regressions'),
        ),
        migrations.AddField(
            model_name='suiteday',
            name='space',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='suite_days', to='store.space'),
        ),
        migrations.AddConstraint(
            model_name='suiteday',
            constraint=models.UniqueConstraint(fields=('space', 'day'), name='suite_day_once'),
        ),
    ]
