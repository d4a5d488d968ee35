from django.contrib.auth.views import LogoutView
from django.urls import include, path

from memconsole.web import changes, demo, imports, ledger, memories, people, probes, recalls, runs, sessions, spaces
from reviews import views as reviews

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
    path("probes/approve/", probes.approve, name="probe-approve"),
    path("probes/retire/", probes.retire, name="probe-retire"),
    path("probes/new/", probes.new, name="probe-new"),
    path("probes/try/", probes.try_out, name="probe-try"),
    path("recall/", recalls.try_query, name="recall"),
    path("review/", reviews.review, name="today"),
    path("review/insights/", reviews.show_insights, name="insights"),
    path("review/trail/", reviews.trail, name="trail"),
    path("review/<slug:name>/", reviews.review, name="review"),
    path("people/", people.listing, name="people"),
    path("people/<int:membership_id>/", people.change, name="person"),
    path("runs/", runs.listing, name="runs"),
    path("runs/start/", runs.start, name="run-start"),
    path("runs/<uuid:run_id>/", runs.detail, name="run"),
    path("ledger/", ledger.listing, name="ledger"),
    path("ledger/<int:revision>/", ledger.detail, name="changeset"),
    path("ledger/<int:revision>/revert/", ledger.revert, name="changeset-revert"),
]

urlpatterns = [
    path("", spaces.listing, name="spaces"),
    path("new/", imports.new_space, name="space-new"),
    path("demo/", demo.build, name="demo"),
    path("password/", people.password, name="password"),
    path("healthz", sessions.healthz),
    path("login/", sessions.SignIn.as_view(), name="login"),
    path("login/<slug:token>", sessions.sign_in_by_link, name="login-link"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("spaces/<str:space>/", include(of_a_space)),
]
