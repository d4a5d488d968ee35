import json
from random import Random

import pytest

from memconsole.ml.words import WORD
from training import examples, records
from training.records import Edit, Record

BEFORE, AFTER = "## Git\n- Delete **merged** branches, as they slow CI.", "## Git\nDelete merged branches."


def span(text, words):
    return text.index(words), text.index(words) + len(words)


RECORD = Record(
    "rules",
    BEFORE,
    AFTER,
    old=[(*span(BEFORE, "as they slow CI"), "omitted")],
    new=[],
    edits=[Edit("omitted", span(AFTER, "merged "), "", span(BEFORE, "merged"))],
)


def test_labels_follow_their_words_through_an_edit_and_the_loss_of_markdown(monkeypatch):
    for name, chance in {"DAMAGED": 1, "AGAINST_ITSELF": 0}.items():
        monkeypatch.setattr(examples, name, chance)
    first, second = examples.example(RECORD, RECORD, Random(0))
    assert (first.text, second.text) == ("# Git: Delete merged branches, as they slow CI. ", "# Git: Delete branches. ")
    unsaid = [word for word, label in zip(WORD.findall(first.text), first.labels, strict=True) if label != "said"]
    assert (unsaid, set(second.labels)) == (["merged", "as", "they", "slow", "CI"], {"said"})


def test_labels_of_outside_text_hold_none_of_its_passages():
    rows = map(json.loads, (records.DATA / "labels.jsonl").read_text().splitlines())
    assert {key for row in rows for key in row} == {"source", "id", "old", "new", "edits"}


def test_labels_find_their_text_in_a_clone(tmp_path, monkeypatch, git, commit):
    before, after = "Always delete the merged branches after each release, because the stale ones slow CI.", "Prune."
    for text in (before, after):
        commit({"RULES.md": f"# Rules\n\n{text}\n"})
    label = {"source": "a/b", "id": records.pair_id(before, after), "old": [], "new": [], "edits": []}
    monkeypatch.setattr(records, "DATA", tmp_path)
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    assert records.load([]) == ([], 1)
    assert records.load([tmp_path]) == ([Record("a/b", before, after, [], [], [])], 0)


@pytest.mark.models
def test_training_writes_an_adapter_that_the_judge_can_load(tmp_path):
    from memconsole.ml.judge import JUDGE, load

    folder = JUDGE.fetch()
    from safetensors.torch import load_file

    from training import train

    short = [record for record in records.load([])[0] if record.source == "minimal"]
    held_out = [record for record in short if record.is_held_out][:12]
    train.train([*held_out, *short[:60]], 2, tmp_path / "adapter", large=False)
    adapter = load_file(tmp_path / "adapter")
    assert all(tensor.any() for tensor in adapter.values())  # half of them start as zeros
    marker = load(str(folder), tmp_path / "adapter")
    assert marker.logits([marker.encode("Go left.", "Go.")])[0].shape == (3, 3)
