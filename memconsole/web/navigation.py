"""The sidebar of a space: its pages, grouped by the job that they serve."""

from typing import NamedTuple

from django.urls import reverse

from memconsole.access import people
from memconsole.access.pages import PageRequest
from memconsole.core.vocabulary import Mode
from memconsole.health import sources
from memconsole.store.models import Space

# The switcher lists this many. The first page has them all.
SWITCHED_SPACES = 30


# Under each heading, each section's label and the names of its pages. The first is the one that its link opens.
GROUPS = {
    "": {"Overview": "overview watching"},
    "Review": {
        "Today": "today review insights trail",
        "Probes": "probes probe probe-new",
        "Runs": "runs run proposals",
    },
    "Browse": {
        "Files": "files file file-edit file-history cleanup",
        "Memories": "memories memory memory-new memory-edit memory-merge",
        "Entities": "entities entity",
        "Recall": "recall recall-log",
        "Ledger": "ledger changeset entries",
    },
    "Watch": {
        "Health": "health health-tab",
        "Alerts": "alerts alert",
        "Deletions": "deletions lost erase memory-erase memory-restore",
        "Evaluation": "strength attribution admission shape shape-label",
    },
    "Set up": {
        "Import": "import import-report",
        "Export": "export",
        "Connect": "connect",
        "Settings": "settings people lifecycle recall-settings alert-settings space-settings space-delete",
    },
}
_PAGES = {label: pages.split() for sections in GROUPS.values() for label, pages in sections.items()}


class Link(NamedTuple):
    label: str
    address: str
    is_current: bool


def groups(request: PageRequest) -> dict[str, list[Link]]:
    space, current = request.space, _current(request)
    return {
        heading: [Link(one, _address(one, space), one == current) for one in sections if _has(space, one)]
        for heading, sections in GROUPS.items()
    }


def switcher(request: PageRequest) -> list[Link]:
    """The person's spaces, each at the section that is open."""
    current = _current(request) or "Overview"
    return [
        Link(space.name, _address(current if _has(space, current) else "Overview", space), space == request.space)
        for space in people.spaces_of(request.user).order_by("name")[:SWITCHED_SPACES]
    ]


def _current(request: PageRequest) -> str | None:
    page = request.resolver_match and request.resolver_match.url_name
    return next((section for section, pages in _PAGES.items() if page in pages), None)


def _has(space: Space, section: str) -> bool:
    if section == "Files":
        return space.mode == Mode.MIRROR and sources.of(space) is not None
    return section != "Import" or space.mode == Mode.MANAGED


def _address(section: str, space: Space) -> str:
    return reverse(_PAGES[section][0], args=[space.name])
