from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('store', '0007_admission'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='memory',
            index=models.Index(condition=models.Q(('tier', 30)), fields=['space', 'type'], name='memory_candidates'),
        ),
    ]
