"""A stand-in for OpenFold's in-place CUDA softmax, to install before its model is imported."""

import importlib.util
import sys

import torch
from torch import Tensor

EXTENSION = "attn_core_inplace_cuda"


def forward_(logits: Tensor, *_sizes: int) -> None:
    """Overwrites logits with probabilities."""
    torch.softmax(logits, dim=-1, out=logits)


def backward_(probabilities: Tensor, output_gradient: Tensor, values: Tensor, *_sizes: int) -> None:
    """Overwrites probabilities with the gradient of the logits."""
    gradient = output_gradient @ values.mT
    torch._softmax_backward_data(
        gradient, probabilities, -1, probabilities.dtype, grad_input=probabilities
    )


def install(device: str) -> None:
    """Takes the extension's place, unless it was built and the device can run it."""
    if device == "cpu" or importlib.util.find_spec(EXTENSION) is None:
        sys.modules[EXTENSION] = sys.modules[__name__]
