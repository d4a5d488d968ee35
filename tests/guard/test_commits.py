from pathlib import Path

RULE, FACT = "- Never deploy on Fridays.\n", "- The link checker last ran on 21 April.\n"


def test_the_hook_passes_a_first_commit_and_stops_one_that_deletes_a_file(git, commit, memconsole):
    memconsole("hook", "install", "git")
    commit({"memory/rules.md": RULE})
    git("rm", "memory/rules.md")
    done = git("commit", "-m", ".", check=False)
    assert done.returncode == 1 and "1 rule gone" in done.stderr

    assert memconsole("hook", "git", "--accept", "all").status == 0
    git("add", "-A")
    git("commit", "-m", ".")


def test_it_judges_what_is_staged_and_lets_an_update_or_a_move_through(git, commit, write, memconsole):
    commit({"CLAUDE.md": RULE + FACT})
    write("CLAUDE.md", FACT.replace("21", "22"))
    assert memconsole("hook", "git").status == 0
    git("add", "-A")
    assert memconsole("hook", "git").status == 1
    git("add", write("memory/rules.md", RULE))
    assert memconsole("hook", "git").status == 0


def test_a_push_is_judged_from_where_it_left_its_base(git, commit, memconsole, monkeypatch):
    commit({"CLAUDE.md": RULE})
    git("branch", "work")
    commit({"CLAUDE.md": RULE + FACT})
    git("branch", "base")
    git("checkout", "work")
    commit({"other.txt": "."})
    assert memconsole("hook", "git", "--base", "base").status == 0
    commit({"CLAUDE.md": ""})
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "base")
    assert memconsole("hook", "git").status == 1
    assert "has no revision" in memconsole("hook", "git", "--base", "typo").err


def test_a_named_path_that_never_existed_is_an_error(commit, memconsole):
    commit({"notes/a.md": RULE})
    assert "has no nots to guard" in memconsole("hook", "git", "--guard", Path("nots")).err


def test_a_nested_clone_or_a_link_that_leads_out_does_not_fail_the_commit(
    git, commit, write, memconsole, tmp_path_factory
):
    commit({"AGENTS.md": RULE + FACT})
    git("init", "memory"), write("memory/notes.md", FACT)
    (outside := tmp_path_factory.mktemp("outside") / "rules.md").write_text(FACT)
    Path("CLAUDE.md").symlink_to(outside)
    assert memconsole("hook", "git").status == 0
    git("add", write("AGENTS.md", FACT))
    assert memconsole("hook", "git").status == 1


def test_with_nothing_staged_pre_commit_checks_the_branch_or_says_that_it_cannot(git, commit, memconsole, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    commit({"CLAUDE.md": RULE + FACT})
    git("branch", "-M", "main")
    done = memconsole("hook", "git")
    assert done.status == 0 and "nothing was checked" in done.err
    git("checkout", "-b", "work")
    commit({"CLAUDE.md": FACT})
    assert memconsole("hook", "git").status == memconsole("hook", "git", "--base", "0" * 40).status == 1
