import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('probes', '0002_lifecycle'),
        ('store', '0004_llm'),
    ]

    operations = [
        migrations.CreateModel(
            name='AskedLlm',
            fields=[
                ('memory', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='+', serialize=False, to='store.memory')),
            ],
        ),
        migrations.AddField(
            model_name='probe',
            name='llm_result',
            field=models.JSONField(default=dict),
        ),
    ]
