import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('consolidation', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Erasure',
            fields=[
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='erasure', serialize=False, to='consolidation.run')),
                ('target', models.TextField()),
                ('policy', models.TextField(choices=[('request', 'request'), ('legal', 'legal'), ('retention', 'retention'), ('secret', 'secret'), ('mistake', 'mistake')])),
                ('counts', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='snapshot', serialize=False, to='consolidation.run')),
                ('taken_at', models.DateTimeField()),
                ('notes', models.JSONField()),
            ],
        ),
        migrations.AlterField(
            model_name='run',
            name='kind',
            field=models.TextField(choices=[('consolidation', 'consolidation'), ('changeset', 'changeset'), ('revert', 'revert'), ('snapshot', 'snapshot'), ('erasure', 'erasure')]),
        ),
        migrations.AlterField(
            model_name='run',
            name='trigger',
            field=models.TextField(choices=[('manual', 'manual'), ('schedule', 'schedule'), ('writes', 'writes'), ('topic', 'topic'), ('supersession', 'supersession'), ('retention', 'retention')], default='manual'),
        ),
    ]
