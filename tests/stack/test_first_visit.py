"""A newcomer's first ten minutes, in Chromium, against the real worker."""

import re

from playwright.sync_api import expect

from tests.stack.harness import assert_usable

NOTES = """# Shop assistant

## Customers
- Odile Marsh signs the contracts at Birch Dental.
- The contracts at Birch Dental are signed by Odile Marsh.
- Quill Media wants weekly reports, sent as CSV.
"""


def sizes(page):
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".chart .scatterlayer")).to_be_visible()
    return page.evaluate("document.querySelector('.chart').data[0].y")


def test_import_consolidate_be_refused_approve_and_see_the_chart_move(stack, page, tmp_path):
    (tmp_path / "topics").mkdir()
    (tmp_path / "MEMORY.md").write_text(NOTES)
    (tmp_path / "topics" / "deploys.md").write_text("Deploys need two approving reviews.\n")
    heading, visited = page.get_by_role("heading", level=1), []

    page.goto(stack.url)
    expect(heading).to_have_text("Sign in")
    page.goto(stack.link)
    page.goto(f"{stack.url}/new/")
    page.get_by_label("Name").fill("shop")
    page.get_by_label("Or a folder").set_input_files(tmp_path)
    page.get_by_role("button", name="Create the space").click()
    page.get_by_role("button", name="Confirm the import").click()
    expect(heading).to_have_text("Stored 4 new memories.")

    page.get_by_role("link", name="See their probes").click()
    expect(heading).to_have_text(re.compile(r"All \d probes pass"))
    assert sizes(page)[-1] == 4

    page.get_by_role("button", name="Run consolidation").click()
    expect(heading).to_have_text("Of 1 proposed change, 1 landed.")
    expect(page.locator(".diff .old")).to_contain_text("are signed by Odile Marsh")
    visited.append(page.url)

    page.get_by_role("link", name="Memories", exact=True).click()
    page.get_by_label("Search").fill("approval before shipping a deploy")
    expect(page).to_have_url(re.compile("q=approval"))
    page.locator("#results li a").first.click()
    expect(page.get_by_text("topics/deploys.md:1")).to_be_visible()
    visited.append(page.url)

    page.get_by_role("link", name="Memories", exact=True).first.click()
    page.get_by_role("link", name="Quill Media").click()
    page.locator(".top").get_by_role("link", name="Edit").click()
    visited.append(page.url)
    page.get_by_label("New text").fill("# Shop assistant › Customers\nQuill Media wants weekly reports.")
    page.get_by_role("button", name="Send to the gate").click()
    expect(heading).to_have_text("The gate refused the change. Nothing was changed.")
    expect(page.get_by_text(re.compile("leaves out “[^”]*CSV"))).to_be_visible()
    visited.append(page.url)

    page.get_by_role("link", name="Probes", exact=True).click()
    page.get_by_role("link", name="automatic checks").click()
    page.get_by_role("button", name="Approve").first.click()
    expect(page.get_by_text("approved by owner")).to_be_visible()
    (approved,) = [probe for probe in stack.call("GET", "shop/probes")["items"] if probe["approved"]]

    assert sizes(page) == [0, 4, 3, 3]
    page.locator(".chart .scatterlayer .trace").last.locator(".point").click(force=True)
    expect(heading).to_have_text("Consolidation: 0 memories added and 1 removed.")

    page.get_by_role("link", name="Evaluation").click()
    page.get_by_role("button", name="Measure").click()
    expect(heading).to_have_text(re.compile(r"The probes caught \d+ of \d+ mutants"))
    visited.append(page.url)
    page.get_by_role("link", name="Note shape").click()
    page.get_by_role("button", name="Measure").click()
    page.get_by_role("link", name="Label the blind sample (3 left)").click()
    page.wait_for_load_state()
    page.keyboard.press("2")
    expect(page.get_by_text("1 of 3 labelled")).to_be_visible()
    visited.append(f"{stack.url}/spaces/shop/evaluation/shape/")

    paths = ["", "memories/", "probes/", f"probes/{approved['id']}/", "runs/", "ledger/", "import/", "settings/"]
    assert_usable(page, [stack.url, page.url, *visited, *(f"{stack.url}/spaces/shop/{path}" for path in paths)])
