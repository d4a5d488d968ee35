from unittest.mock import Mock

import huggingface_hub
import pytest

from memconsole.core.errors import ModelUnavailable
from memconsole.ml import downloads
from memconsole.ml.embedder import EMBEDDER
from memconsole.ml.hub import Model


def test_only_one_copy_of_the_weights_is_fetched_and_it_comes_last():
    settings = ["config.json", "vocab.txt", "spiece.model", "chat_template.jinja"]
    others = ["pytorch_model.bin", "tf_model.h5", "onnx/config.json", "coreml/Manifest.json", "runs/eval.txt"]
    assert downloads.needed(["model.safetensors", *settings, *others], []) == [*settings, "model.safetensors"]


def test_an_embedders_stages_come_with_their_own_weights():
    wanted = ["1_Pooling/config.json", "2_Dense/model.safetensors", "3_Dense/pytorch_model.bin", "model.safetensors"]
    published = [*wanted, "2_Dense/pytorch_model.bin", "openvino/config.json"]
    assert downloads.needed(published, ["", "1_Pooling", "2_Dense", "3_Dense"]) == wanted


def test_weights_in_shards_are_fetched_before_their_index():
    shards = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
    published = ["model.safetensors.index.json", *shards, "consolidated.safetensors"]
    assert downloads.needed(published, []) == [*shards, "model.safetensors.index.json"]


def test_a_model_without_safetensors_is_refused_for_that_and_not_for_the_network(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda name: ["config.json", "pytorch_model.bin"])
    with pytest.raises(ModelUnavailable, match="Choose one with safetensors weights"):
        Model("someone/old-model", str).fetch()


@pytest.mark.parametrize(("is_optional", "tries"), [(True, 1), (False, 3)])
def test_with_no_network_an_optional_model_is_not_asked_for_at_every_doubt(monkeypatch, is_optional, tries):
    monkeypatch.setattr(downloads, "download", download := Mock(side_effect=OSError))
    model = Model("someone/large-model", str, is_optional)
    for _ in range(3):
        with pytest.raises(ModelUnavailable):
            model.fetch()
    assert download.call_count == tries


def test_a_model_stays_on_the_cpu_where_torch_offers_apples_gpu(monkeypatch):
    import torch

    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with Model(EMBEDDER.name, EMBEDDER.load).use() as model:
        assert model.device.type == "cpu"
