"""Times a triangle layer in plain PyTorch, which needs no peer, and prints one JSON object."""

from collections.abc import Callable

import cases
import torch
import torch_timing
from torch import Tensor, nn
from torch.nn import functional

HEADS = 4
DROPOUT = 0.25


def drop_rows(update: Tensor) -> Tensor:
    """Dropout that all rows share."""
    return update * functional.dropout(torch.ones_like(update[0]), DROPOUT)


class TriangleMultiplication(nn.Module):
    """With outgoing edges (Jumper et al. 2021, Algorithm 11)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.product_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.inputs, self.output = nn.Linear(width, 5 * width), nn.Linear(width, width)

    def forward(self, pair: Tensor, mask: Tensor) -> Tensor:
        left, left_gate, right, right_gate, gate = self.inputs(self.norm(pair)).chunk(5, -1)
        left = mask[..., None] * left_gate.sigmoid() * left
        right = mask[..., None] * right_gate.sigmoid() * right
        product = torch.einsum("ikc,jkc->ijc", left, right)
        return pair + drop_rows(gate.sigmoid() * self.output(self.product_norm(product)))


class TriangleAttention(nn.Module):
    """Around the starting node (Algorithm 13), on PyTorch's own fused attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inputs = nn.Linear(width, 3 * width, bias=False)
        self.bias = nn.Linear(width, HEADS, bias=False)
        self.gate, self.output = nn.Linear(width, width), nn.Linear(width, width)

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor, mask: Tensor
    ) -> Tensor:
        masked = bias + 1e9 * (mask[:, None, None] - 1)
        return functional.scaled_dot_product_attention(query, key, value, masked)

    def forward(self, pair: Tensor, mask: Tensor) -> Tensor:
        normed = self.norm(pair)
        query, key, value = self.inputs(normed).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        bias = self.bias(normed).permute(2, 0, 1).contiguous()
        attended = self.attend(query, key, value, bias, mask)
        gated = self.gate(normed).sigmoid() * attended.transpose(1, 2).flatten(-2)
        return pair + drop_rows(self.output(gated))


def time_layer(layers: dict[str, Callable[[int], nn.Module]], description: str | None) -> None:
    parser = cases.command_line(description, layers)
    torch_timing.add_compile_option(parser)
    options = parser.parse_args()
    torch_timing.start(options.threads)
    case, device = cases.chosen_case(options), options.device
    layer = layers[options.case](case.pair_width).to(device)
    weights = list(layer.parameters())
    forward = torch.compile(layer) if options.compile else layer
    dtype = torch.bfloat16 if device == "cuda" else torch.float32
    mask = torch.ones(case.residues, case.residues, device=device, dtype=dtype)
    pair = torch.randn(*mask.shape, case.pair_width, device=device, dtype=dtype, requires_grad=True)
    upstream = torch.randn_like(pair)

    def run() -> None:
        with torch_timing.mixed_precision(options.device):
            output = forward(pair, mask)
        torch.autograd.grad(output, [pair, *weights], upstream)

    torch_timing.report(options, cases.Workload(run, sum(weight.numel() for weight in weights)))


if __name__ == "__main__":
    time_layer(
        {
            "triangle-attention": TriangleAttention,
            "triangle-multiplication": TriangleMultiplication,
        },
        __doc__,
    )
