import json
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from consolidation.models import ErasurePolicy
from memconsole.core.notes import ScopeKey
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.files.formats import files, layouts, writers
from memconsole.files.formats.folders import File
from memconsole.transfer.export import folder
from tests.helpers import PERSON, forget, propose, rewrite, tables_holding, update
from tests.helpers import write as remember

FRONT = "---\nname: van\ndescription: The van's insurer\nmetadata:\n  type: project\n---\n"
FILES = {
    "MEMORY.md": "# Index\n\n- [Van](topics/van.md) — who insures it\n",
    "topics/van.md": f"{FRONT}\nThe van is insured with Ardent.\n\n**Why:** It was the cheapest.\n",
    "2026-03-02.md": "- The lift is broken.\n\n## Kiln\n\n- It is fired at 1240 degrees.\n  <!-- importance: 9 -->\n",
}


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in Path(folder).rglob("*.md")}


def test_an_imported_folder_comes_back_in_its_own_layout(run, write, owner):
    for name, content in FILES.items():
        write(f"memory/{name}", content)
    run("import", "memory", "--space", "main")
    assert run("export", "--space", "main", "--format", "folder", "-o", "out").status == 0
    assert files_in("out") == FILES
    archive = ZipFile(BytesIO(owner.get("/spaces/main/export/folder/").content))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == FILES
    assert "is in use" in run("export", "--space", "main", "--format", "folder", "-o", "memory").err


ODD = {
    "rules.md": "\ufeffRules\r\n=====\r\n\r\n*   Invoices are due in\r\n    30 days. <!-- since May -->\r\n"
    "*   The lift is slow.\r\n\r\n\r\n| Host | Port |\r\n|:--|--:|\r\n| relay   | 8080 |",
    "a/CLAUDE.md": "- Use pnpm.\n- Odile signs the leases.\n- Odile signs the invoices.\n",
    "b/CLAUDE.md": "- Use pnpm.\n",
    "empty.md": "",
}


@pytest.fixture
def odd(run, write, space):
    for name, content in ODD.items():
        write(f"memory/{name}", content)
    run("import", "memory", "--space", "main", "--no-report")
    return lambda words: space.memories.get(text__contains=words, state="current")


def test_what_nothing_changed_comes_back_byte_for_byte(odd, space):
    assert folder(space) == ODD


@pytest.mark.parametrize(("old", "new"), [("30", "45"), ("8080", "9090")])
def test_an_update_changes_its_words_in_place(odd, space, old, new):
    propose(space, update(odd(old), odd(old).text.replace(old, new)), actor=PERSON)
    assert folder(space) == ODD | {"rules.md": ODD["rules.md"].replace(old, new)}


def test_a_merge_takes_the_place_of_its_first_note(odd, space):
    propose(space, rewrite([odd("leases"), odd("the invoices")], "Odile signs the leases and the invoices."))
    assert folder(space) == ODD | {"a/CLAUDE.md": "- Use pnpm.\n- Odile signs the leases and the invoices.\n"}


def test_what_is_forgotten_goes_and_what_is_new_is_added(odd, space):
    propose(space, forget(odd("lift")), actor=PERSON)
    remember(space, "The roof is flat.")
    rules = ODD["rules.md"].replace("*   The lift is slow.\r\n", "")
    assert folder(space) == ODD | {"rules.md": rules, "MEMORY.md": "- The roof is flat.\n"}


def test_an_imported_file_s_secret_is_not_kept_with_it(run, write, space):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    write("memory/keys.md", f"- The van is blue.\n- The deploy token is {token}\n")
    run("import", "memory", "--space", "main", "--no-report")
    assert tables_holding(token) == ["store_withheld"] and "van is blue" in folder(space)["keys.md"]


def test_a_code_told_in_a_sentence_is_masked_in_its_own_line_of_the_file(run, write, space):
    write("memory/site.md", "- The van has done 5173 km.\r\n- The yard gate opens with **5173**.\r\n")
    run("import", "memory", "--space", "main", "--no-report")
    assert folder(space) == {"site.md": "- The van has done 5173 km.\r\n- The yard gate opens with **[secret]**.\r\n"}


def test_markdown_keeps_each_note_s_scope():
    notes = [
        (ScopeKey(), "# For user input\nValidate it."),
        (ScopeKey(user="ana --> & b=c"), "# Diet\nShe is vegan."),
        (ScopeKey(user="bo", project="kiln"), "He fires on Mondays."),
        (ScopeKey(), "# Site\nThe lift is slow."),
    ]
    rows = files.parse(File("all.md", "".join(writers.as_markdown(notes)).encode())).rows
    assert [(row.note.scope, row.note.text) for row in rows] == notes


@pytest.mark.parametrize(
    "ref", ["../a.md", "/etc/a.md", ".git/a.md", "a.md/b.md", "C:\\a.md", "run.sh", "x" * 300 + ".md"]
)
def test_a_source_that_is_no_plain_path_names_no_file(ref):
    note = layouts.Filed(ScopeKey(), "The van is blue.", {}, [(ref, 1)])
    assert dict(layouts.as_files([note])) == {"MEMORY.md": "- The van is blue.\n"}


def test_a_description_that_no_memory_says_any_more_stays_out():
    metadata = {"name": "van", "description": "The van's insurer", "type": "project", "front_matter": FRONT}
    note = layouts.Filed(ScopeKey(), "# van\nThe van is blue.", metadata, [("van.md", 7)])
    assert dict(layouts.as_files([note])) == {"van.md": "---\nname: van\ntype: project\n---\n\n- The van is blue.\n"}


AGENT = {"blocks": [{"label": "human", "value": 'Zoë says "hi" at 9.'}, {"label": "van", "value": "The van is red."}]}
STRUCTURED = {
    "log.jsonl": '{"text":  "Invoices are due in 30 days.", "n": 1.0}\r\n\n{"text": "The lift is slow."}\n'
    '{"text": "The pool was open.", "valid_until": "2020-01-01"}\n',
    "agent.af": json.dumps(json.dumps(AGENT)),
    "notes.json": '[\n {"text": "The kiln is hot."},\n {"text": "Tea is at 4.", "copy": "Tea is at 4."}\n]',
}


@pytest.fixture
def structured(run, write, space):
    for name, content in STRUCTURED.items():
        write(f"memory/{name}", content)
    run("import", "memory", "--space", "main", "--no-report")
    return lambda words: space.memories.get(text__contains=words)


def test_json_that_nothing_changed_comes_back_byte_for_byte(structured, space):
    assert folder(space) == STRUCTURED


def test_a_change_to_json_is_made_inside_its_string(structured, space):
    propose(space, update(structured("30 days"), "Invoices are due in 45 days."), actor=PERSON)
    propose(space, update(greeting := structured("Zoë"), greeting.text.replace("9", "10")), actor=PERSON)
    propose(space, forget(structured("The lift")), actor=PERSON)
    assert folder(space) == STRUCTURED | {
        "log.jsonl": STRUCTURED["log.jsonl"].replace("30", "45").replace('{"text": "The lift is slow."}\n', ""),
        "agent.af": STRUCTURED["agent.af"].replace("at 9", "at 10"),
    }


def test_json_that_cannot_take_a_change_gives_way_to_its_notes(structured, space):
    propose(space, update(structured("Tea"), "Tea is at 5."), actor=PERSON)
    exported = folder(space)
    assert "notes.json" not in exported
    assert exported["MEMORY.md"] == "- The kiln is hot.\n- Tea is at 5.\n"


def test_an_erasure_takes_json_that_spells_the_name_in_escapes(run, write, space):
    write("memory/chat.json", {"memories": [{"text": "The kiln is hot."}], "seen_by": "José Ruiz"})
    run("import", "memory", "--space", "main", "--no-report")
    remember(space, "José Ruiz fires the kiln.")
    assert space.originals.exists()
    erase(space, Target(None, ("José Ruiz",)), PERSON, ErasurePolicy.REQUEST)
    assert not tables_holding("Ruiz")


def test_json_with_a_secret_outside_its_notes_is_not_kept(run, write, space):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    write("memory/chat.json", {"memories": [{"text": "The kiln is hot."}], "log": f"Signed in.\n{token}"})
    run("import", "memory", "--space", "main", "--no-report")
    assert folder(space) == {"MEMORY.md": "- The kiln is hot.\n"}
    assert not tables_holding(token)
