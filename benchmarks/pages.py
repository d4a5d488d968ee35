"""Every page of a space, over HTTP, in a small space and a large one."""

import sys
from collections.abc import Iterator
from statistics import median

import server
from common import BENCHMARK, filled
from corpus import Corpus
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, reset_queries
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from figures import Figure, seconds

from consolidation import runs, submit
from memconsole.core.operations import Op, Operation
from memconsole.erasure.reach import Extent, Target
from memconsole.health import tasks
from memconsole.store import figures
from memconsole.store.models import Space
from memconsole.web import health, urls
from reviews import queues

REPEATS = 9
DOWNLOADS = ("export-download",)
FILTERED = ("memories/?q=kiln", "memories/?only=fading", "probes/?q=kiln", "probes/?show=weak", "entities/?q=ana")


def signed_in() -> tuple[Client, str]:
    """A client in this process, and its cookie."""
    client = Client(headers={"Host": "127.0.0.1"})
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])
    return client, f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"


def measure(corpus: Corpus, small: int, large: int) -> Iterator[Figure]:
    (client, cookie), facts = signed_in(), corpus.facts(large)
    pair = [filled(f"size-{size}", [fact.text for fact in facts[:size]]) for size in (small, large)]
    addresses = [_addresses(space, facts[0].question) for space in pair]
    with connection.cursor() as cursor:  # what autovacuum does a minute after an import
        cursor.execute("VACUUM ANALYZE")
    counting = seconds(figures.recount, pair[1], tasks.FIGURES)
    times, more_queries = {}, []
    for page in addresses[0]:
        both = [of_space[page] for of_space in addresses]
        if any(server.page(address, cookie) != 200 for address in both):  # it takes only a POST, or redirects
            continue
        turns = [[seconds(server.page, address, cookie) for address in both] for _ in range(REPEATS)]
        times[page] = [1000 * median(taken) for taken in zip(*turns, strict=True)]
        few, many = (_queries(client, address) for address in both)
        more_queries += [page] * (many > few)
        print(f"{page}: {times[page][0]:.0f} and {times[page][1]:.0f} ms, {few} and {many} queries", file=sys.stderr)

    for label, pages in (("pages", times.keys() - FILTERED), ("searches and filters", FILTERED)):
        ratios = {page: times[page][1] / times[page][0] for page in pages}
        worst, slowest = max(ratios, key=ratios.__getitem__), max(times[page][1] for page in pages)
        result = f"median {median(ratios.values()):.1f}×, at most {ratios[worst]:.1f}× (`{worst}`)"
        result += f"; all within {slowest:.0f} ms"
        yield Figure(f"{len(ratios)} {label}, {large:,} memories against {small:,}", result, "≤ 2×", ratios[worst] <= 2)
    yield Figure("Pages with more queries at that size", ", ".join(more_queries) or "none", "none", not more_queries)
    erasure = seconds(Extent, pair[1], Target(pair[1].memories.earliest("id").id))
    yield Figure(
        f"Searching {large:,} memories for what an erasure would reach", f"{erasure:.1f} s", "≤ 3.3 s", erasure <= 3.3
    )
    yield Figure("A worker's count of its totals, for those pages", f"{counting:.1f} s")


def _addresses(space: Space, query: str) -> dict[str, str]:
    """By a name that is the same in every space."""
    memory, root = space.memories.filter(state="current").earliest("id"), reverse("overview", args=[space.name])
    if not space.runs.exists():  # one that is refused at once, since all that is needed is its page
        operation = Operation(Op.UPDATE, [memory.id], ["It cites no source."])
        runs.see_through(submit.changeset(space, [operation], BENCHMARK), patience=0)
    values: dict[str, list[object]] = {
        "memory_id": [memory.id],
        "probe_id": [memory.probes.earliest("id").id],
        "entity_id": [space.entities.earliest("id").id],
        "run_id": [space.runs.earliest("id").id],
        "import_id": [space.imports.earliest("id").id],
        "revision": [1],
        "tab": list(health.TABS),
        "name": [queue.name for queue in queues.IN_TABS],
    }
    found = {page: root + page for page in FILTERED} | {"recall/?q=": f"{root}recall/?q={query.replace(' ', '+')}"}
    for pattern in urls.of_a_space:
        parameters = list(pattern.pattern.converters)
        if not parameters:
            found[pattern.name] = reverse(pattern.name, args=[space.name])
        elif pattern.name not in DOWNLOADS:
            for value in values.get(parameters[0], []):
                page = f"{pattern.name} {value}" if isinstance(value, str) else pattern.name
                found[page] = reverse(pattern.name, args=[space.name, value])
    return found


def _queries(client: Client, address: str) -> int:
    client.get(address)  # the first recall of a process loads the space's index
    reset_queries()
    with CaptureQueriesContext(connection) as captured:
        client.get(address)
    return len(captured)
