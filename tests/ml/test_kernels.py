from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memconsole.ml import cross_encoders, embedder, kernels

TEXTS = ["Odile signs the leases.", "Who signs?", "The lift at the north door has been slow since March. " * 30]
JUDGED = [("Odile signs most leases.", TEXTS[0]), (TEXTS[2][:700], "The lift is old.")]


def test_a_query_and_a_batch_get_the_vectors_of_the_unchanged_model():
    path = str(embedder.EMBEDDER.fetch())
    from sentence_transformers import SentenceTransformer

    expected = SentenceTransformer(path).encode(TEXTS, normalize_embeddings=True)
    assert np.allclose(embedder.embed(TEXTS), expected, atol=1e-5)
    assert np.allclose([embedder.QUERIES.embed(text)[0] for text in TEXTS], expected, atol=1e-5)


def test_a_cross_encoder_scores_as_the_unchanged_model():
    path, pairs = str(cross_encoders.RERANKER.fetch()), [(TEXTS[1], text) for text in TEXTS]
    from sentence_transformers import CrossEncoder

    assert np.allclose(cross_encoders.RERANKER.load(path).predict(pairs), CrossEncoder(path).predict(pairs), atol=1e-4)


def test_only_the_thread_for_queries_keeps_to_one_core():
    import torch

    def threads_of_a_new_thread(*models):
        with ThreadPoolExecutor(1) as thread:
            list(thread.map(kernels.fit_to_queries, models))
            return thread.submit(torch.get_num_threads).result()

    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        assert (threads_of_a_new_thread(torch.nn.Linear(2, 2)), threads_of_a_new_thread()) == (1, 2)
    finally:
        torch.set_num_threads(before)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_the_lean_judge_scores_as_the_unchanged_model(precision, monkeypatch, unchanged_judgement):
    import torch

    if precision == "bfloat16" and kernels.working_precision() != torch.bfloat16:
        # oneDNN may have no bfloat16 on this processor. Torch's own kernel has it on all of them.
        monkeypatch.setattr(kernels, "_onednn_linear", torch.nn.functional.linear)
    monkeypatch.setattr(kernels, "working_precision", lambda: getattr(torch, precision))
    lean = cross_encoders.JUDGE.load(str(cross_encoders.JUDGE.fetch()))
    scores = [lean.predict([pair], apply_softmax=True)[0] for pair in JUDGED]
    assert np.allclose(scores, unchanged_judgement, atol=1e-4 if precision == "float32" else 0.03)


@pytest.fixture(scope="module")
def unchanged_judgement():
    from sentence_transformers import CrossEncoder

    model = CrossEncoder(str(cross_encoders.JUDGE.fetch()), model_kwargs={"dtype": "float32"})
    return [model.predict([pair], apply_softmax=True)[0] for pair in JUDGED]


def test_a_pair_too_long_to_read_to_its_end_does_not_follow():
    assert cross_encoders.read([(TEXTS[2] * 2, TEXTS[2][:53])]) == [(0, 0)]
