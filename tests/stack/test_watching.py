"""From the list of what is on the machine to a loss, in Chromium, against the real worker."""

import subprocess

from playwright.sync_api import expect

from tests.stack.harness import assert_usable

VAN, LIFT = "- The van is blue.\n", "- The lift is slow.\n"


def commit(workspace, notes):
    (workspace / "MEMORY.md").write_text(notes)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "."]):
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=workspace, check=True, capture_output=True)


def test_watch_a_folder_see_its_loss_copy_and_delete_the_space(stack, page):
    (workspace := stack.user / ".openclaw" / "workspace").mkdir(parents=True)
    commit(workspace, VAN + LIFT)
    commit(workspace, VAN)
    heading = page.get_by_role("heading", level=1)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(stack.run("login-link").stdout.strip())
    page.goto(f"{stack.url}/watch/")
    page.get_by_role("button", name="Watch OpenClaw workspace").click()
    expect(heading).to_have_text("A rewrite lost or changed 1 claim.")
    watching = page.url

    page.get_by_role("link", name="Put it back…").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert LIFT in page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("link", name="Connect").click()
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_text("Copied")).to_be_visible()

    space = watching.removesuffix("watching/")
    assert_usable(page, [stack.url, watching, f"{space}review/", f"{space}settings/delete/"])
    page.get_by_label("Type the space's name").fill("openclaw-workspace-memory-md")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("has been deleted")).to_be_visible()
