"""Weights in 8 bits, for a CPU without bfloat16 instructions. PyTorch's oneDNN kernels do the products."""

from functools import cache
from math import gcd
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open

_WEIGHT_RANGE = 127
_INPUT_RANGE = 63  # with more, the sums of an AVX2 kernel can overflow
_MIXED_TOGETHER = 64  # inputs. More costs time, and gains little
_ROWS_AT_ONCE = 128  # as float32, they stay in the processor's cache


def quantize(network: Any, folder: str) -> None:
    """Replace each linear layer with one in 8 bits, and have the rest compute in float32."""
    files = {
        key: file
        for file in Path(folder).glob("*.safetensors")
        for key in safe_open(file, "pt").offset_keys()
    }
    # One buffer for all layers: one for each would leave gigabytes of gaps in the memory.
    scratch = torch.empty(max(each.numel() for each in network.parameters()), dtype=torch.int8)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, torch.nn.Linear):
            weight, key = layer.weight, f"{name}.weight"
            if key in files:  # read through the network, the whole file would stay in memory until the end
                weight = safe_open(files[key], "pt").get_tensor(key)
            network.set_submodule(name, Int8Linear(weight, layer.bias, scratch))
    # The embeddings are large, and only a few of their rows are ever needed.
    embeddings = network.get_input_embeddings()
    embeddings.register_forward_hook(lambda _layer, _inputs, rows: rows.float())
    for parameter in network.parameters():
        if parameter is not embeddings.weight:
            parameter.data = parameter.data.float()


class Int8Linear(torch.nn.Module):
    """Rounds each row of weights, and each token's inputs, to whole numbers on a scale of its own.

    A few inputs are far larger than the others, and would leave those only one or two steps of the scale.
    So the inputs are first rotated, which spreads the large ones out. The weights are rotated in the same
    way, and that keeps every product the same.
    """

    @torch.no_grad()
    def __init__(self, weight: Any, bias: Any, scratch: Any) -> None:
        super().__init__()
        self.out_features = len(weight)
        whole = scratch[: weight.numel()].view(weight.shape)
        self._scales, self._offsets = torch.empty(2, self.out_features)
        for start in range(0, self.out_features, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            rounded, scales = _rounded(_rotated(weight[rows]), _WEIGHT_RANGE)
            whole[rows], self._scales[rows] = rounded, scales[:, 0]
            self._offsets[rows] = -_INPUT_RANGE * rounded.sum(1) * scales[:, 0]
        self._weights = torch.ops.onednn.qlinear_prepack(whole, None)
        self._zeros = torch.zeros(self.out_features, dtype=torch.long)
        self._bias = None if bias is None else bias.float()

    def forward(self, inputs: Any) -> Any:
        rounded, scales = _rounded(_rotated(inputs.flatten(0, -2)), _INPUT_RANGE)
        # The fast kernel takes no negative inputs. So all are raised, and the offsets take that out again.
        raised = rounded.add_(_INPUT_RANGE).to(torch.uint8)
        weights = self._weights, self._scales, self._zeros, self._offsets
        outputs = torch.ops.onednn.qlinear_pointwise(
            raised, 1.0, 0, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs *= scales
        if self._bias is not None:
            outputs += self._bias
        return outputs.view(*inputs.shape[:-1], -1)


def _rounded(rows: Any, largest: int) -> tuple[Any, Any]:
    """Return the rows as whole numbers up to `largest`, and the factor that leads back for each row."""
    scales = rows.abs().amax(1, keepdim=True).clamp(min=1e-20) / largest
    return rows.div_(scales).round_(), scales


def _rotated(rows: Any) -> Any:
    size = gcd(rows.shape[1], _MIXED_TOGETHER)
    return (rows.float().reshape(-1, size) @ _hadamard(size)).view(rows.shape)


@cache
def _hadamard(size: int) -> Any:
    """Return a rotation that gives each output an equal share of each input. `size` is a power of two."""
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]))
    return matrix / size**0.5
