import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memconsole.project.settings")

app = Celery("memconsole")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # for every thread, not only this one
