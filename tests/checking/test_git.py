OLD = "- Ana signs the leases.\n- The lift is broken.\n"
NEW = "- Ana signs the leases.\n"


def test_a_file_is_compared_with_itself_at_a_revision(commit, write, run):
    commit({"agent/mémoire [1].md": OLD})
    assert run("agent/mémoire [1].md", "--git", "HEAD").status == 0
    done = run(write("agent/mémoire [1].md", NEW), "--git", "HEAD", "--json")
    assert (done.status, done.damage) == (1, [(2, "lost")])


def test_a_folder_is_compared_between_two_revisions(commit, run, monkeypatch):
    commit({"agent/a.md": OLD, "agent/.cache/b.md": "Hidden.", "agent/logo.png": b"\x89", "other.md": "Outside."})
    commit({"agent/a.md": "", "agent/sub/c.md": NEW})
    monkeypatch.chdir("agent")
    done = run(".", "--git", "HEAD~1..HEAD", "--json")
    assert [(claim["file"], claim["verdict"]) for claim in done.report["claims"]] == [
        ("a.md", "kept"),
        ("a.md", "lost"),
    ]


def test_a_new_file_has_nothing_to_lose_but_an_untracked_one_is_an_error(commit, write, run):
    commit({"a.md": OLD})
    commit({"b.md": NEW})
    assert run("b.md", "--git", "HEAD~1").status == 0
    done = run(write("c.md", NEW), "--git", "HEAD")
    assert done.status == 2 and "git does not track" in done.err


def test_a_wrong_revision_or_a_deleted_path_is_an_error(commit, write, run):
    commit({"a.md": OLD})
    for revision, cause in (("nope", "no revision 'nope'"), ("--all", "no revision"), ("HEAD..", "OLD..NEW")):
        done = run("a.md", f"--git={revision}")
        assert done.status == 2 and cause in done.err
    write("a.md", "").unlink()
    assert "No such file" in run("a.md", "--git", "HEAD").err
