"""The sidebar of a space: its pages, grouped by the job that they serve."""

from dataclasses import dataclass

from django.urls import reverse

from memconsole.access import people
from memconsole.access.pages import PageRequest
from memconsole.core.vocabulary import Mode
from memconsole.health import sources
from memconsole.store.models import Space

# The switcher lists this many. The first page has them all.
SWITCHED_SPACES = 30


@dataclass(frozen=True)
class NavigationSection:
    label: str
    page: str
    inner: str = ""  # the names of the other pages that belong to it
    in_a_mirror: bool = True
    needs_files: bool = False

    def holds(self, page: str | None) -> bool:
        return page in (self.page, *self.inner.split())


OVERVIEW = NavigationSection("Overview", "overview", "watching")
GROUPS = {
    "": [OVERVIEW],
    "Review": [
        NavigationSection("Today", "today", "review insights trail"),
        NavigationSection("Probes", "probes", "probe probe-new"),
        NavigationSection("Runs", "runs", "run proposals"),
    ],
    "Browse": [
        NavigationSection("Files", "files", "file file-edit file-history cleanup", needs_files=True),
        NavigationSection("Memories", "memories", "memory memory-new memory-edit memory-merge"),
        NavigationSection("Entities", "entities", "entity"),
        NavigationSection("Recall", "recall", "recall-log"),
        NavigationSection("Ledger", "ledger", "changeset entries"),
    ],
    "Watch": [
        NavigationSection("Health", "health", "health-tab"),
        NavigationSection("Alerts", "alerts", "alert"),
        NavigationSection("Deletions", "deletions", "lost erase memory-erase memory-restore"),
        NavigationSection("Evaluation", "strength", "attribution admission shape shape-label"),
    ],
    "Set up": [
        NavigationSection("Import", "import", "import-report", in_a_mirror=False),
        NavigationSection("Export", "export"),
        NavigationSection("Connect", "connect"),
        NavigationSection(
            "Settings", "settings", "people lifecycle recall-settings alert-settings space-settings space-delete"
        ),
    ],
}


@dataclass(frozen=True)
class Link:
    label: str
    address: str
    is_current: bool


def groups(request: PageRequest) -> dict[str, list[Link]]:
    space, current = request.space, _current(request)
    return {
        heading: [Link(one.label, _address(one, space), one is current) for one in sections if _has(space, one)]
        for heading, sections in GROUPS.items()
    }


def switcher(request: PageRequest) -> list[Link]:
    """The person's spaces, each at the section that is open."""
    current = _current(request) or OVERVIEW
    return [
        Link(space.name, _address(current if _has(space, current) else OVERVIEW, space), space == request.space)
        for space in people.spaces_of(request.user).order_by("name")[:SWITCHED_SPACES]
    ]


def _current(request: PageRequest) -> NavigationSection | None:
    page = request.resolver_match.url_name if request.resolver_match else None
    return next((section for sections in GROUPS.values() for section in sections if section.holds(page)), None)


def _has(space: Space, section: NavigationSection) -> bool:
    if section.needs_files:
        return space.mode == Mode.MIRROR and sources.of(space) is not None
    return section.in_a_mirror or space.mode == Mode.MANAGED


def _address(section: NavigationSection, space: Space) -> str:
    return reverse(section.page, args=[space.name])
