import numpy as np
import pytest

from memconsole.ml import embedder, entailment, judge, onnx_embedder
from memconsole.ml.words import WORD

TEXTS = ["Odile signs the leases.", "Who signs?", "The lift at the north door has been slow since March. " * 30]
JUDGED = [("Odile signs most leases.", TEXTS[0]), (TEXTS[2][:700], "The lift is old.")]


@pytest.mark.parametrize("has_the_graph", [True, False])
def test_the_vectors_are_those_of_the_unchanged_model(has_the_graph, monkeypatch):
    path, texts = str(embedder.EMBEDDER.fetch()), [*TEXTS, "Who leaves?", "Žluťoučký 龍 🐉", ""]
    from sentence_transformers import SentenceTransformer

    assert onnx_embedder.of(embedder.EMBEDDER.name)
    if not has_the_graph:
        monkeypatch.setattr(onnx_embedder, "of", lambda name: None)
    expected = SentenceTransformer(path).encode(texts, normalize_embeddings=True)
    assert np.allclose(embedder.embed(texts), expected, atol=1e-5)
    assert np.allclose([embedder.embed([text])[0] for text in texts], expected, atol=1e-5)


def test_a_query_does_not_wait_for_whoever_has_the_torch_model():
    with embedder.EMBEDDER.use():
        assert embedder.embed(["Who signs?"])[0].shape == (384,)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.03)])
def test_the_own_forward_pass_scores_as_transformers_does(precision, tolerance):
    path = judge.JUDGE.fetch()
    import torch
    from sentence_transformers import CrossEncoder

    from memconsole.ml.deberta import Deberta

    published = CrossEncoder(str(path), model_kwargs={"dtype": "float32"})
    ids = [published.tokenizer(*pair)["input_ids"] for pair in JUDGED]
    assert len(ids[1]) > 150  # far enough apart for positions to share a row
    scores = Deberta(path, getattr(torch, precision)).classify(ids).float().softmax(1).cpu()
    assert np.allclose(scores, published.predict(JUDGED, apply_softmax=True), atol=tolerance)


def test_a_pair_too_long_to_read_to_its_end_does_not_follow():
    assert entailment.read([(TEXTS[2] * 2, TEXTS[2][:53])]) == [(0, 0)]


def test_one_reading_serves_both_directions():
    pair = ("Delete old branches.", "Delete old merged branches.")
    (scores,) = judge.score([judge.ordered(pair)])
    shorter, longer = judge.marks(pair, scores)
    assert judge.marks(pair[::-1], scores) == (longer, shorter)
    assert [pair[1][mark.start : mark.end] for mark in longer if mark.unsaid > 0.5] == ["merged"]
    assert max(mark.unsaid for mark in shorter) < 0.5


@pytest.mark.parametrize("text", ["Žluťoučký 龍 🐉 [SEP] ﬁne\u200b x", "…", "a\x1fb"])
def test_every_word_gets_a_score(text):
    assert len(judge.score([(text, "Go.")])[0]) == len(WORD.findall(text)) + 1


def test_the_version_names_the_adapter(tmp_path):
    (tmp_path / "other").write_bytes(b"other weights")
    assert judge.version(adapter=tmp_path / "other") != judge.version()


def test_the_adapters_are_small_enough_to_ship():
    assert sum(one.stat().st_size for one in judge.ADAPTER.parent.glob("*.safetensors")) <= 25_000_000


def test_an_adapter_leaves_the_base_model_as_it_was_for_the_others():
    from memconsole.ml.deberta import shared

    base = shared(judge.JUDGE.fetch())
    before = base.classify([[1, 500, 2, 600, 2]])
    judge.load(str(base.folder))
    assert base.classify([[1, 500, 2, 600, 2]]).equal(before)
