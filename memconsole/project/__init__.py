"""Django's and Celery's configuration. Nothing imports it: they find it by name."""

from memconsole.project.celery import app as celery_app

__all__ = ["celery_app"]
