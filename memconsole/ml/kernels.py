"""Quicker arithmetic for the models on a CPU. The results differ from torch's own only by float32 rounding."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

SMALL_MODEL = 50_000_000  # parameters
QUERY_TOKENS = 16


def with_onednn(model: Any, laid_out: Callable[[Any], Any] = lambda weight: weight) -> Any:
    """Has oneDNN multiply in the linear layers, as `torch.compile` would, but with no compiler.

    torch's default on x86 is MKL, which takes nearly twice as long on AMD's processors.
    """
    import torch

    if torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        kernel = torch.ops.mkldnn._linear_pointwise.default
        for layer in model.requires_grad_(False).modules():
            if type(layer) is torch.nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
                layer.forward = partial(_linear, kernel, laid_out(layer.weight), layer.bias)
    return model


@cache
def fit_to_queries(model: Any) -> None:
    """Gives a small model a copy of its weights that is laid out for short texts, and keeps this thread to one core.

    Waking a second would cost more than it saves. `torch.set_num_threads` would reach every thread started later.
    """
    import torch
    from threadpoolctl import threadpool_limits

    if sum(weights.numel() for weights in model.parameters()) < SMALL_MODEL:
        with_onednn(model, lambda weight: torch.ops.mkldnn._reorder_linear_weight(weight, QUERY_TOKENS))
        if torch.get_num_threads() > 1:  # asking first also makes torch set this thread up, which would undo the limit
            threadpool_limits(1, user_api="openmp")


def _linear(kernel: Any, weight: Any, bias: Any, given: Any) -> Any:
    return kernel(given, weight, bias, "none", [], "")
