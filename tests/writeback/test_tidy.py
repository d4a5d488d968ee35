from pathlib import Path

import pytest

from memconsole.files.writeback import tidying

INDEX = "# Memory\n\n- Invoices are sent on the first Monday of each month.\n- Odile signs the leases.\n"
LIFT = "## Lift\n\n- The lift is serviced in May.\n"
TOPIC = f"# Office\n\n## Billing\n\n- We send invoices on the first Monday of every month.\n\n{LIFT}"


def test_a_repeat_goes_with_its_heading_and_only_on_request(write, memconsole):
    index, topic = write("memory/MEMORY.md", INDEX), write("memory/office.md", TOPIC)
    done = memconsole("tidy", "memory")
    assert "-- We send invoices" in done.out and "1 repeat dropped" in done.err and topic.read_text() == TOPIC

    done = memconsole("tidy", "memory", "--write")
    assert (index.read_text(), topic.read_text()) == (INDEX, f"# Office\n\n{LIFT}")
    backup = Path(done.err.split(" is in ")[1].splitlines()[0].removesuffix("."))
    assert (backup / "office.md").read_text() == TOPIC
    assert "Nothing to tidy" in memconsole("tidy", "memory").err


def test_a_sentence_that_two_subjects_share_is_no_repeat(write, memconsole):
    terms = "- The purchasing team pays each invoice within 30 days by bank transfer.\n"
    write("memory/MEMORY.md", f"## Norr Timber Company\n\n{terms}\n## Baltic Board Works\n\n{terms}")
    assert "Nothing to tidy" in memconsole("tidy", "memory").err


def test_a_routine_is_rolled_up_and_its_failure_stays(write, memconsole):
    lines = [f"- {hour:02}:30 check: sync job fine, next run in 2 h\n" for hour in range(0, 24, 2)]
    lines[5] = "- 10:30 check: sync job failed, the disk was full\n"
    log = write("memory/2026-03-02.md", "".join(lines))
    assert "11 routine entries rolled up into 1" in memconsole("tidy", "memory", "--write").err
    failure, summary = log.read_text().splitlines(keepends=True)
    told = "Logged 11 times, about every 2 hours, since 2 March 2026 at 00:30."
    assert failure == lines[5] and summary == f"{lines[-1].rstrip()}. {told}\n"
    assert "Nothing to tidy" in memconsole("tidy", "memory").err


def test_entries_between_rules_go_with_one_rule_each_and_a_percentage_is_named(write, memconsole):
    entries = [f"## {hour:02}:15 - Monitor\n\nThe disk is only {40 + hour}% full.\n\n---\n\n" for hour in range(10)]
    opening = "# Log\n\nOdile is on call.\n\n---\n\n"
    log = write("memory/2026-03-02.md", opening + "".join(entries))
    assert "10 routine entries rolled up into 1" in memconsole("tidy", "memory", "--write").err
    assert log.read_text().startswith(f"{opening}## 09:15") and "Figures for full, on 2 Mar: 40, 41," in log.read_text()


def test_two_values_both_stay_unless_the_newer_tells_of_the_change(write, memconsole):
    old, new = "- The relay timeout is 30 seconds.\n", "- The relay timeout is 45 seconds.\n"
    done = memconsole("tidy", write("MEMORY.md", old + new))
    assert done.out == "" and "may conflict" in done.err

    first, _ = write("days/2026-03-02.md", f"{old}- Odile signs the leases.\n"), write("days/2026-04-11.md", new)
    assert memconsole("tidy", "days").out == ""
    write("days/2026-04-11.md", "- The relay timeout was raised from 30 to 45 seconds.\n")
    assert "1 outdated fact dropped" in memconsole("tidy", "days", "--write").err
    assert first.read_text() == "- Odile signs the leases.\n"


def test_it_refuses_if_the_files_changed_meanwhile(write, memconsole, monkeypatch):
    write("memory/MEMORY.md", INDEX)
    topic, tidy = write("memory/office.md", TOPIC), tidying.tidy

    def beside_an_agent(*arguments):
        topic.write_text(f"{TOPIC}- The van is blue.\n")
        return tidy(*arguments)

    monkeypatch.setattr(tidying, "tidy", beside_an_agent)
    done = memconsole("tidy", "memory", "--write")
    assert done.status == 2 and "changed meanwhile" in done.err and topic.read_text().endswith("The van is blue.\n")


def test_a_protected_fact_is_not_dropped_for_a_newer_value(write, memconsole):
    first = write("days/2026-03-02.md", "- Ana's warfarin dose is 5 mg a day.\n")
    write("days/2026-04-11.md", "- Ana's warfarin dose was cut to 3 mg a day.\n")
    assert "may conflict" in memconsole("tidy", "days", "--write").err and "5 mg" in first.read_text()


def test_a_rule_that_two_topic_files_share_stays_in_both(write, memconsole):
    for name in ("shop", "depot"):
        write(f"notes/{name}.md", "- Never push to the main branch without a review.\n")
    assert "Nothing to tidy" in memconsole("tidy", "notes").err


DOSES = "".join(f"- 2026-03-0{day}: Ana took {day * 7 % 19 + 12} units of insulin.\n" for day in range(1, 10))


@pytest.mark.parametrize(
    ("content", "staying"),
    [
        ("- ~~The lift is closed.~~\n- The van is blue.\n- The lift is closed.\n", ["- The lift is closed."]),
        ("- The van is blue.\n- Bo has the key.\n- The van is blue. <!-- resprayed -->\n", ["resprayed"]),
        (DOSES, [f"{day} Mar: {day * 7 % 19 + 12}" for day in range(1, 10)]),
    ],
    ids=["struck out", "comment", "figures"],
)
def test_it_drops_only_what_repeats(write, memconsole, content, staying):
    path = write("MEMORY.md", content)
    assert memconsole("tidy", path, "--write").status == 0
    assert [one for one in staying if one not in path.read_text()] == []


TASKS = "# Site\n\n## Tasks\n\n- [x] Order the tiles\n  - the blue ones\n- [ ] Paint the shed\n- [x] Sweep the yard\n"
NOTICES = "\n## Notices\n\n- The car park is closed until 2020-03-05.\n"


def test_what_is_finished_is_offered_and_then_moved_with_its_headings(write, memconsole):
    write("before/site.md", TASKS + NOTICES)
    (site := write("memory/site.md", TASKS + NOTICES)).chmod(0o600)
    assert "3 entries are finished" in memconsole("tidy", "memory", "--write").err
    assert site.read_text() == TASKS + NOTICES

    memconsole("tidy", "memory", "--write", "--archive")
    archive = site.with_name("site-archive.md")
    assert (
        site.read_text() == "# Site\n\n## Tasks\n\n- [ ] Paint the shed\n\n- [Finished and expired](site-archive.md)\n"
    )
    assert archive.read_text() == TASKS.replace("- [ ] Paint the shed\n", "") + NOTICES
    assert archive.stat().st_mode & 0o777 == 0o600 and memconsole("check", "before", "memory").status == 0

    site.write_text(site.read_text().replace("- [ ]", "- [x] Oil the gate\n- [x] Mow the lawn\n- [x]"))
    memconsole("tidy", "memory", "--write", "--archive")
    assert archive.read_text().count("[x]") == 5 and site.read_text().count("site-archive.md") == 1
