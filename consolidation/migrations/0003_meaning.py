from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('consolidation', '0002_lifecycle'),
    ]

    operations = [
        migrations.AlterField(
            model_name='erasure',
            name='policy',
            field=models.TextField(choices=[('request', 'request'), ('legal', 'legal'), ('retention', 'retention'), ('contradiction', 'contradiction'), ('secret', 'secret'), ('mistake', 'mistake')]),
        ),
        migrations.AlterField(
            model_name='run',
            name='trigger',
            field=models.TextField(choices=[('manual', 'manual'), ('schedule', 'schedule'), ('writes', 'writes'), ('topic', 'topic'), ('supersession', 'supersession'), ('retention', 'retention'), ('contradiction', 'contradiction')], default='manual'),
        ),
    ]
