"""Quicker arithmetic for the models on a CPU. The results differ from torch's own only by float32 rounding."""

from functools import cache, partial
from typing import Any

SMALL_MODEL = 50_000_000  # parameters
QUERY_TOKENS = 16


def with_onednn(model: Any) -> Any:
    """Has oneDNN multiply in the linear layers, as `torch.compile` would, but with no compiler.

    torch's default on x86 is MKL, which takes nearly twice as long on AMD's processors. A small model also gets a
    second copy of its weights, laid out for short texts.
    """
    import torch

    if torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        onednn, is_small = torch.ops.mkldnn, _is_small(model)
        for layer in model.requires_grad_(False).modules():
            if type(layer) is torch.nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
                weight = onednn._reorder_linear_weight(layer.weight, QUERY_TOKENS) if is_small else layer.weight
                layer.forward = partial(_linear, onednn._linear_pointwise.default, weight, layer.bias)
    return model


@cache
def fit_thread_to_queries(model: Any) -> None:
    """Keeps a small model to one core, since waking another for a short text costs more than it saves.

    It holds for the calling thread alone, whereas `torch.set_num_threads` would reach every thread started later.
    """
    import torch
    from threadpoolctl import threadpool_limits

    if torch.get_num_threads() > 1 and _is_small(model):
        threadpool_limits(1, user_api="openmp")


def _is_small(model: Any) -> bool:
    return sum(weights.numel() for weights in model.parameters()) < SMALL_MODEL


def _linear(kernel: Any, weight: Any, bias: Any, given: Any) -> Any:
    return kernel(given, weight, bias, "none", [], "")
