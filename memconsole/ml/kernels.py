"""Quicker and leaner arithmetic for the models on a CPU. The results differ from torch's own only by rounding."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

SMALL_MODEL = 50_000_000  # parameters
QUERY_TOKENS = 16


def working_precision() -> Any:
    """What float16 weights are converted to for each multiplication: a CPU computes slowly in float16 itself.

    A processor with AMX takes bfloat16, which was over twice as quick and moved a probability by 0.03 at most.
    """
    import torch

    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if capabilities.get("amx_bf16") else torch.float32


def with_onednn(model: Any, laid_out: Callable[[Any], Any] = lambda weight: weight) -> Any:
    """Has oneDNN multiply in the linear layers, as `torch.compile` would, but with no compiler.

    torch's default on x86 is MKL, which takes nearly twice as long on AMD's processors. Weights that are stored in
    float16 stay so, and are converted one layer at a time, so a model takes no more memory than its file.
    """
    import torch

    kernel = torch.nn.functional.linear
    if torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        kernel = _onednn_linear
    for layer in model.requires_grad_(False).modules():
        weight = getattr(layer, "weight", None)
        if weight is None or not weight.is_cpu:
            continue
        if weight.dtype == torch.float16:
            _convert_on_use(layer, kernel, working_precision())
        elif type(layer) is torch.nn.Linear and weight.dtype == torch.float32 and kernel is _onednn_linear:
            layer.forward = partial(kernel, weight=laid_out(weight), bias=layer.bias)
    return model


def _convert_on_use(layer: Any, kernel: Callable[..., Any], precision: Any) -> None:
    import torch

    if type(layer) is torch.nn.Linear:
        bias = None if layer.bias is None else layer.bias.to(precision)
        layer.forward = lambda given: kernel(given, layer.weight.to(precision), bias)
    elif layer.weight.numel() > SMALL_MODEL:  # the vocabulary's table, of which a text needs a few rows
        layer.register_forward_hook(lambda _layer, _given, rows: rows.to(precision))
    else:
        layer.to(precision)


def with_near_positions(model: Any) -> Any:
    """Has DeBERTa work out only the relative positions that a batch has, and not all 512 in each layer.

    That halves the time for a single short pair. Any other model is left as it is.
    """
    for encoder in model.modules():
        if type(encoder).__name__ == "DebertaV2Encoder" and encoder.relative_attention:
            encoder.register_forward_pre_hook(partial(_narrow_positions, encoder.get_rel_embedding()))
    return model


def _narrow_positions(table: Any, encoder: Any, given: tuple[Any, ...]) -> None:
    middle = len(table) // 2
    reach = min(given[0].shape[1], middle)
    encoder.get_rel_embedding = lambda: table[middle - reach : middle + reach]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = reach


@cache
def fit_to_queries(model: Any) -> None:
    """Gives a small model a copy of its weights that is laid out for short texts, and keeps this thread to one core.

    Waking a second would cost more than it saves.
    """
    import torch

    if sum(weights.numel() for weights in model.parameters()) < SMALL_MODEL:
        with_onednn(model, lambda weight: torch.ops.mkldnn._reorder_linear_weight(weight, QUERY_TOKENS))
        keep_to_one_core()


def keep_to_one_core() -> None:
    """For this thread alone. `torch.set_num_threads` would reach every thread started later."""
    import torch
    from threadpoolctl import threadpool_limits

    if torch.get_num_threads() > 1:  # asking first also makes torch set this thread up, which would undo the limit
        threadpool_limits(1, user_api="openmp")


def _onednn_linear(given: Any, weight: Any, bias: Any) -> Any:
    import torch

    return torch.ops.mkldnn._linear_pointwise.default(given, weight, bias, "none", [], "")
