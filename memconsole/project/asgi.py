import os
import warnings

import django
from django.db.backends.signals import connection_created

from memconsole.ml import embedder
from memconsole.store import outages
from memconsole.web.handler import Handler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memconsole.project.settings")
os.environ["MEMCONSOLE_PROCESS"] = "web"
# WhiteNoise reads static files synchronously, which at their size is fine.
warnings.filterwarnings("ignore", message="StreamingHttpResponse must consume synchronous iterators")

connection_created.connect(outages.replace_dead_connections)
django.setup(set_prefix=False)

from memconsole.mcp.http import with_mcp  # noqa: E402 (its models need Django to be set up)

application = with_mcp(Handler())
embedder.embed(["Loads the model now, so that the first request does not wait for it."])
