import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memconsole.project.settings")

_import_path = list(sys.path)
app = Celery("memconsole")
sys.path[:] = _import_path  # Celery puts the working folder first, where a user's files would shadow modules
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # for every thread, not only this one
