from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from memconsole.core.notes import ScopeKey
from memconsole.files.formats import layouts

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
