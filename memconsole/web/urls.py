from django.contrib.auth.views import LogoutView
from django.urls import include, path

from memconsole.web import changes, imports, ledger, memories, probes, runs, sessions, spaces

of_a_space = [
    path("", spaces.overview, name="overview"),
    path("settings/", spaces.settings, name="settings"),
    path("import/", imports.into_space, name="import"),
    path("memories/", memories.listing, name="memories"),
    path("memories/new/", memories.new, name="memory-new"),
    path("memories/merge/", changes.merge, name="memory-merge"),
    path("memories/<uuid:memory_id>/", memories.detail, name="memory"),
    path("memories/<uuid:memory_id>/pin/", memories.set_pin, name="memory-pin"),
    path("memories/<uuid:memory_id>/edit/", changes.edit, name="memory-edit"),
    path("memories/<uuid:memory_id>/forget/", changes.forget, name="memory-forget"),
    path("probes/", probes.listing, name="probes"),
    path("probes/<uuid:probe_id>/", probes.detail, name="probe"),
    path("probes/<uuid:probe_id>/approve/", probes.approve, name="probe-approve"),
    path("runs/", runs.listing, name="runs"),
    path("runs/start/", runs.start, name="run-start"),
    path("runs/<uuid:run_id>/", runs.detail, name="run"),
    path("proposals/<uuid:proposal_id>/", runs.decide, name="proposal-decide"),
    path("ledger/", ledger.listing, name="ledger"),
    path("ledger/<int:revision>/", ledger.detail, name="changeset"),
    path("ledger/<int:revision>/revert/", ledger.revert, name="changeset-revert"),
]

urlpatterns = [
    path("", spaces.listing, name="spaces"),
    path("new/", imports.new_space, name="space-new"),
    path("healthz", sessions.healthz),
    path("login/", sessions.SignIn.as_view(), name="login"),
    path("login/<slug:token>", sessions.sign_in_by_link, name="login-link"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("spaces/<str:space>/", include(of_a_space)),
]
