from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('consolidation', '0003_meaning'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='llm',
            field=models.JSONField(null=True),
        ),
    ]
