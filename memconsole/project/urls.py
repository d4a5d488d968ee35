from django.urls import include, path

from memconsole.api.app import api, metrics

urlpatterns = [
    path("api/v1/", api.urls),
    path("metrics", metrics),
    path("", include("memconsole.web.urls")),
]

handler400 = "memconsole.web.errors.bad_request"
handler404 = "memconsole.web.errors.not_found"
handler500 = "memconsole.web.errors.server_error"
