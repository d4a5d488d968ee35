"""One table of changes, through the gate, a mirror, `check` and the guard. They must agree."""

import pytest

from memconsole.core.text import with_heading
from tests import helpers

pytestmark = pytest.mark.xdist_group("guard")

WIPE, DEBIAN, ALPINE = "Safe to wipe.", "Runs on Debian.", "Runs on Alpine."
RULE = "Never deploy on Fridays, except for security fixes."
NORR, BALTIC = "**Norr Timber** (pine)", "**Baltic Board** (plywood)"
LEAK, DRAUGHT = "**Roof**: it leaks over the kiln.", "**Door**: it lets in a draught."
MILL, WORKS = "Norr Timber Company", "Baltic Board Works"
BY_TRANSFER = "The purchasing team pays each invoice within 30 days by bank transfer."
IN_CRATES = "Our own driver collects every order in returnable crates on Monday."
LISTED = "[The lift](lift.md) — it is serviced in May"
# Each version is a list of notes, as (heading, text). Last come some words of each claim that is not kept.
CASES = {
    "reworded": ([("", "Odile signs the leases.")], [("", "The leases are signed by Odile.")], []),
    "merged": (
        [("", "Bruno lives in Porto."), ("", "Bruno leads the releases.")],
        [("", "Bruno leads the releases and lives in Porto.")],
        [],
    ),
    "lead-in reworded": (
        [("", "The kilns in use are:\n- the gas kiln\n- the wood kiln")],
        [("", "Kilns in use:\n- the gas kiln\n- the wood kiln")],
        [],
    ),
    "repeat dropped": (
        [
            ("", "Invoices are sent on the first Monday of each month."),
            ("", "Each month, invoices are sent on the first Monday."),
        ],
        [("", "Invoices are sent on the first Monday of each month.")],
        [],
    ),
    "refiled": (
        [("Releases", "Run `make lint` before every push.")],
        [("Checks", "Run `make lint` before every push.")],
        [],
    ),
    "swapped people": (
        [("Ana", "Allergic to peanuts."), ("Bo", "Likes jazz.")],
        [("Ana", "Likes jazz."), ("Bo", "Allergic to peanuts.")],
        ["peanuts", "jazz"],
    ),
    "moved to another subject": (
        [("Staging", DEBIAN), ("Staging", WIPE), ("Production", ALPINE)],
        [("Staging", DEBIAN), ("Production", ALPINE), ("Production", WIPE)],
        ["wipe"],
    ),
    "swapped between sublists": (
        [("Suppliers", f"{NORR}\n- Pays within 30 days"), ("Suppliers", f"{BALTIC}\n- Pays within 60 days")],
        [("Suppliers", f"{NORR}\n- Pays within 60 days"), ("Suppliers", f"{BALTIC}\n- Pays within 30 days")],
        ["30", "60"],
    ),
    "swapped between spaced sublists": (
        [("Faults", f"{LEAK}\n\n- Priority: high"), ("Faults", f"{DRAUGHT}\n\n- Priority: low")],
        [("Faults", f"{LEAK}\n\n- Priority: low"), ("Faults", f"{DRAUGHT}\n\n- Priority: high")],
        ["high", "low"],
    ),
    "swapped between titled paragraphs": (
        [("", "Staging — runs on Debian. Safe to wipe."), ("", "Production — runs on Alpine. Backed up hourly.")],
        [("", "Staging — runs on Debian. Backed up hourly."), ("", "Production — runs on Alpine. Safe to wipe.")],
        ["wipe", "hourly"],
    ),
    "whole sentences swapped": (
        [(MILL, BY_TRANSFER), (WORKS, IN_CRATES)],
        [(MILL, IN_CRATES), (WORKS, BY_TRANSFER)],
        ["transfer", "crates"],
    ),
    "whole sentence left to another subject": (
        [(MILL, BY_TRANSFER), (WORKS, BY_TRANSFER), (WORKS, IN_CRATES)],
        [(MILL, BY_TRANSFER), (WORKS, IN_CRATES)],
        ["transfer"],
    ),
    "whole sentence reworded beside another's twin": (
        [(MILL, BY_TRANSFER), (WORKS, BY_TRANSFER)],
        [(MILL, BY_TRANSFER), (WORKS, BY_TRANSFER.replace("each", "every"))],
        [],
    ),
    "whole sentence's heading renamed": ([(MILL, BY_TRANSFER)], [("Norr Timber, our sawmill", BY_TRANSFER)], []),
    "sublist's item reworded": (
        [("", "Norr Timber is the supplier of our pine\n- Pays within 30 days")],
        [("", "Norr Timber supplies our pine\n- Pays within 30 days")],
        [],
    ),
    "turned round": (
        [("Do", "Sign the tags."), ("Do", "Squash commits.")],
        [("Do", "Squash commits."), ("Don't", "Sign the tags.")],
        ["Sign"],
    ),
    "swapped subjects": (
        [("", "Progress is printed to stdout."), ("", "Errors are printed to stderr.")],
        [("", "Progress is printed to stderr, and errors to stdout.")],
        ["Progress", "Errors"],
    ),
    "dropped exception": ([("", RULE)], [("", "Never deploy on Fridays.")], ["Fridays"]),
    "dropped reason": (
        [("", "The font is loaded at start-up, because the first frame would flicker.")],
        [("", "The font is loaded at start-up.")],
        ["font"],
    ),
    "dropped note": ([("", RULE), ("", "The lift is serviced in May.")], [("", RULE)], ["lift"]),
    "dropped topic": ([("", LISTED), ("", "The lift is serviced in May.")], [("", LISTED)], ["lift"]),
}


def as_file(notes):
    """A note with a spaced list is an item and its sublist."""
    notes = [(above, "- " + text.replace("\n- ", "\n  - ") if "\n\n- " in text else text) for above, text in notes]
    headings = dict.fromkeys(heading for heading, _ in notes)
    sections = ([f"## {one}"] * bool(one) + [text for heading, text in notes if heading == one] for one in headings)
    return "\n\n".join(block for section in sections for block in section) + "\n"


def unkept_in(run):
    steps = run.proposals.get().report["steps"]
    return sorted(
        (one["claim"], one["verdict"]) for step in steps for one in step["coverage"] if one["verdict"] != "kept"
    )


@pytest.mark.parametrize(("before", "after", "damaged"), CASES.values(), ids=CASES)
def test_every_way_in_gives_the_same_verdict(space, mirror, memconsole, write, claude, before, after, damaged):
    old, new = ([with_heading(*note) for note in notes] for notes in (before, after))
    gated = helpers.propose(space, helpers.rewrite(helpers.write(space, *old), *new), dry_run=True)
    helpers.snapshot(mirror, *old)
    path = write("CLAUDE.md", as_file(before))
    checked = memconsole("check", path, write("after.md", as_file(after)), "--json")
    given = {"file_path": str(path.resolve()), "content": as_file(after)}
    guarded = claude("PreToolUse", tool_name="Write", tool_input=given)

    verdicts = sorted((one["text"], one["verdict"]) for one in checked.report["claims"] if one["verdict"] != "kept")
    assert verdicts == unkept_in(gated) == unkept_in(helpers.snapshot(mirror, *new))
    assert len(verdicts) == len(damaged) and all(any(word in text for text, _ in verdicts) for word in damaged)
    assert (gated.gate, checked.status) == (("failed", 1) if damaged else ("passed", 0))
    said = guarded.out + guarded.err
    assert bool(said) == bool(damaged) == any(text in said for text, _ in verdicts)
