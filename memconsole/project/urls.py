from django.urls import include, path

from memconsole.api.app import api, metrics
from memconsole.api.mem0.app import api as mem0

urlpatterns = [
    path("api/v1/", api.urls),
    path("metrics", metrics),
    path("", include("memconsole.web.urls")),
    path("", mem0.urls),  # last, since it also claims the root
]

handler400 = "memconsole.web.errors.bad_request"
handler404 = "memconsole.web.errors.not_found"
handler500 = "memconsole.web.errors.server_error"
