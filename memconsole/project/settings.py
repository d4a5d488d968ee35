"""Everything that differs between installations comes from the environment. docs/configuration.md lists it."""

import os
import re
import ssl
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url

from memconsole.core import limits
from memconsole.launcher.home import Home
from memconsole.launcher.processes import RUNS_QUEUE, WORDING_QUEUE

_HOME = Home.find()
_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
_PLOTLY = Path(find_spec("plotly").origin).parent / "package_data"  # type: ignore[union-attr, arg-type]
_PUBLIC = urlsplit(os.environ.get("MEMCONSOLE_PUBLIC_URL", ""))

PUBLIC_URL = _PUBLIC.geturl().rstrip("/")
SECRET_KEY = os.environ.get("MEMCONSOLE_SECRET_KEY") or _HOME.secret_key()
DEBUG = os.environ.get("MEMCONSOLE_DEBUG") == "1"
# Django compares a host without its port, and an IPv6 address with its brackets.
_HOSTS = [_PUBLIC.netloc.rpartition("@")[2], *os.environ.get("MEMCONSOLE_ALLOWED_HOSTS", "").split(",")]
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS += [re.sub(r":\d+$", "", host.strip().lower()) for host in _HOSTS if host.strip()]
CSRF_TRUSTED_ORIGINS = [f"{_PUBLIC.scheme}://{_PUBLIC.netloc}"] if _PUBLIC.netloc else []
# Cookies ignore the port, and other Django projects on 127.0.0.1 use the default names.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "memconsole_session", "memconsole_csrf"
if _PUBLIC.scheme == "https":  # a proxy in front ends TLS
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = _PUBLIC.netloc, [r"^healthz$"]
    # Browsers' preload lists ask for a year, so a month leaves the lasting step to the domain's owner.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",  # for its copy of Swagger UI, which would otherwise come from a CDN
    "pgtrigger",
    "memconsole.store",
    "memconsole.access",
    "memconsole.probes",
    "consolidation",
    "reviews",
    "memconsole.evaluation",
    "memconsole.health",
    "memconsole.loading.imports",
    "memconsole.web",
]
MIDDLEWARE = [
    "memconsole.web.middleware.ContentPolicyMiddleware",
    *(["memconsole.web.middleware.ProxyMiddleware"] if _PUBLIC.scheme == "https" else []),
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "memconsole.web.middleware.ConsoleMiddleware",
    "memconsole.web.middleware.SignInMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "memconsole.project.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["memconsole.web.templatetags.console", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "login", "spaces", "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static", ("plotly", _PLOTLY)]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

TIME_ZONE, USE_I18N = "UTC", False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
FILE_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES  # unscreened text must not reach a temporary file
DATA_UPLOAD_MAX_NUMBER_FILES = limits.UPLOAD_FILES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2 * limits.UPLOAD_FILES

DATABASES = {"default": dj_database_url.parse(os.environ.get("DATABASE_URL") or _HOME.database_url)}
DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
# Lets store.prepared keep its plans. Django's own cursors never prepare.
DATABASES["default"]["OPTIONS"].setdefault("prepare_threshold", 5)
if os.environ.get("MEMCONSOLE_PROCESS") == "web":
    # Under ASGI every request has a thread of its own, and would otherwise open a connection of its own.
    DATABASES["default"]["OPTIONS"]["pool"] = {"min_size": 2, "max_size": 20, "timeout": 60}

REDIS_URL = os.environ.get("REDIS_URL") or f"unix://{_HOME.redis_socket}"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "memconsole",
    }
}

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://").replace("?db=", "?virtual_host=")
if urlsplit(REDIS_URL).scheme == "rediss":
    # Unlike redis-py, Celery would accept any certificate. Any ssl_ option in the URL takes the place of these.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"global_keyprefix": "memconsole:"}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TASK_DEFAULT_QUEUE = RUNS_QUEUE
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in (RUNS_QUEUE, WORDING_QUEUE)}
CELERY_TASK_ROUTES = {
    task: {"queue": WORDING_QUEUE} for task in ("consolidation.word_questions", "linking.answer_probes")
}
CELERY_IMPORTS = [
    "memconsole.demo.tasks",
    "memconsole.linking.asking",
    "memconsole.linking.cleanups",
    "memconsole.loading.guarding",
]
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in {
        "consolidation.tick": 3,
        "consolidation.word_questions": 5,
        "reviews.assess_evidence": 5,
        "evaluation.tick": 5,
        "guard.record": 5,
        "watching.record_changes": 5,
        "linking.tidy_when_due": 600,
        "linking.answer_probes": 300,
        "health.watch": 5,
        "health.count": 5,
        "health.trim_recall_logs": 600,
    }.items()
}

CELERY_WORKER_HIJACK_ROOT_LOGGER = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "default": {
            "class": "logging.Formatter" if DEBUG else "memconsole.project.logs.WithoutErrorText",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "default"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "apprise": {"level": "CRITICAL"}},  # it logs addresses
}
