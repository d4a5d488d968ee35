"""The manual's links lead somewhere, and it names all that is public."""

import re
from pathlib import Path

import pytest
import typer

from memconsole.cli.main import app
from memconsole.mcp.tools import TOOLS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_reference_names_every_command():
    reference = (ROOT / "docs" / "reference.md").read_text()
    assert [name for name in typer.main.get_command(app).commands if f"`{name}`" not in reference] == []


def test_every_mcp_tool_is_named():
    connecting = (ROOT / "docs" / "connecting.md").read_text()
    assert [name for name in TOOLS if f"`{name}`" not in connecting] == []
