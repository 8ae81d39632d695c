"""Times a triangle layer on NVIDIA's cuEquivariance kernels, and prints one JSON object."""

import cuequivariance_torch as kernels
import time_pytorch
from torch import Tensor, nn


class TriangleMultiplication(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleDict(
            {
                "norm_in": nn.LayerNorm(width),
                "p_in": nn.Linear(width, 2 * width),
                "g_in": nn.Linear(width, 2 * width),
                "norm_out": nn.LayerNorm(width),
                "p_out": nn.Linear(width, width),
                "g_out": nn.Linear(width, width),
            }
        )
        self.weights = {
            name.replace(".", "_"): weight for name, weight in self.layers.named_parameters()
        }

    def forward(self, pair: Tensor, mask: Tensor) -> Tensor:
        update = kernels.triangle_multiplicative_update(
            pair[None], "outgoing", mask[None], **self.weights
        )
        return pair + time_pytorch.drop_rows(update[0])


class TriangleAttention(time_pytorch.TriangleAttention):
    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor, mask: Tensor
    ) -> Tensor:
        arguments = query, key, value, bias[None], mask[:, None, None]
        attended: Tensor = kernels.triangle_attention(*(each[None] for each in arguments))
        return attended[0]


if __name__ == "__main__":
    time_pytorch.time_layer(
        {
            "triangle-attention": TriangleAttention,
            "triangle-multiplication": TriangleMultiplication,
        },
        __doc__,
    )
