import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('store', '0003_meaning'),
    ]

    operations = [
        migrations.CreateModel(
            name='CachedReply',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.TextField()),
                ('text', models.TextField()),
                ('space', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='store.space')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('space', 'key'), name='reply_once')],
            },
        ),
    ]
