import django.contrib.postgres.fields
import django.db.models.deletion
import memconsole.store.clock
from django.db import migrations, models


class Migration(migrations.Migration):
    """Takes over two tables that `reviews` made."""

    dependencies = [("reviews", "0004_imports_move_out")]

    tables = [
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.UUIDField(default=memconsole.store.clock.new_id, primary_key=True, serialize=False)),
                ('actor', models.TextField()),
                ('at', models.DateTimeField(default=memconsole.store.clock.now)),
                ('files', models.PositiveIntegerField()),
                ('notes', models.PositiveIntegerField()),
                ('revisions', django.contrib.postgres.fields.ArrayField(base_field=models.PositiveBigIntegerField(), default=list, size=None)),
                ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='consolidation.run')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='imports', to='store.space')),
                ('undone_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='store.changeset')),
            ],
        ),
        migrations.CreateModel(
            name='ReplayedCommit',
            fields=[
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='consolidation.run')),
                ('commit', models.TextField()),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='replayed_commits', to='store.space')),
            ],
        ),
    ]
    operations = [migrations.SeparateDatabaseAndState(state_operations=tables)]
