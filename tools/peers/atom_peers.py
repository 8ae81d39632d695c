"""The atom encoders of OpenFold3 and Protenix behind one interface, and random inputs for them."""

import os
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import one_hot

os.environ["LAYERNORM_TYPE"] = "torch"  # otherwise importing Protenix compiles a CUDA extension

ELEMENTS = 128
NAME_CHARACTERS = 64

Inputs = dict[str, Tensor]


@dataclass(frozen=True)
class Sizes:
    """The defaults are those of AlphaFold 3's diffusion module."""

    trunk: bool = True
    channels: int = 128
    pair_channels: int = 16
    token_channels: int = 768
    trunk_single_channels: int = 384
    trunk_pair_channels: int = 128
    blocks: int = 3
    heads: int = 4
    queries: int = 32
    keys: int = 128


def random_inputs(sizes: Sizes, token: Tensor, space: Tensor, samples: int = 1) -> Inputs:
    """Pleat's AtomFeatures and, with a trunk, the three inputs that need a gradient."""
    atoms, tokens = len(token), int(token[-1]) + 1
    inputs = {
        "position": 2 * torch.randn(atoms, 3),
        "element": torch.randint(ELEMENTS, (atoms,)),
        "charge": torch.randint(-2, 3, (atoms,)).float(),
        "name": torch.randint(NAME_CHARACTERS, (atoms, 4)),
        "mask": torch.ones(atoms),
        "space": space,
        "token": token,
    }
    shapes = {
        "trunk_single": (tokens, sizes.trunk_single_channels),
        "trunk_pair": (tokens, tokens, sizes.trunk_pair_channels),
        "noisy_positions": (samples, atoms, 3),
    }
    if sizes.trunk:
        inputs |= {name: torch.randn(shape, requires_grad=True) for name, shape in shapes.items()}
    return inputs


def randomize(module: torch.nn.Module) -> None:
    for name, parameter in module.named_parameters():
        if parameter.dim() == 2:
            torch.nn.init.normal_(parameter, std=parameter.shape[1] ** -0.5)
        else:
            torch.nn.init.normal_(parameter, mean=float(name.endswith("weight")), std=0.3)


def reference_features(inputs: Inputs) -> Inputs:
    return {
        "ref_pos": inputs["position"],
        "ref_charge": inputs["charge"],
        "ref_mask": inputs["mask"],
        "ref_element": one_hot(inputs["element"], ELEMENTS).float(),
        "ref_atom_name_chars": one_hot(inputs["name"], NAME_CHARACTERS).float(),
    }


def openfold3_features(inputs: Inputs) -> Inputs:
    counts = inputs["token"].bincount()
    return reference_features(inputs) | {
        "ref_space_uid": inputs["space"],
        "atom_mask": inputs["mask"],
        "atom_to_token_index": inputs["token"],
        "num_atoms_per_token": counts,
        "token_mask": torch.ones(len(counts)),
    }


def protenix_features(sizes: Sizes, inputs: Inputs) -> dict[str, Any]:
    """They hold the windowed offsets."""
    from protenix.model.modules.primitives import rearrange_qk_to_dense_trunk

    both = [inputs["position"], inputs["space"][:, None]]
    queries, keys, padding = rearrange_qk_to_dense_trunk(
        both, both, [-2, -2], [-2, -2], sizes.queries, sizes.keys
    )
    return reference_features(inputs) | {
        "atom_to_token_idx": inputs["token"],
        "d_lm": queries[0][:, :, None] - keys[0][:, None],
        "v_lm": queries[1][:, :, None] == keys[1][:, None],
        "pad_info": padding,
    }


def openfold3(sizes: Sizes, inputs: Inputs) -> tuple[torch.nn.Module, dict[str, Any]]:
    """The encoder, which shifts its windows, and its arguments."""
    from ml_collections import ConfigDict
    from openfold3.core.model.layers.sequence_local_atom_attention import AtomAttentionEncoder

    encoder = AtomAttentionEncoder(
        c_atom_ref=ConfigDict({"element": ELEMENTS, "name_chars": 4 * NAME_CHARACTERS}),
        c_atom=sizes.channels,
        c_atom_pair=sizes.pair_channels,
        c_token=sizes.token_channels,
        add_noisy_pos=sizes.trunk,
        c_hidden=sizes.channels // sizes.heads,
        no_heads=sizes.heads,
        no_blocks=sizes.blocks,
        n_transition=2,
        n_query=sizes.queries,
        n_key=sizes.keys,
        c_s=sizes.trunk_single_channels,
        c_z=sizes.trunk_pair_channels,
    )
    batch = openfold3_features(inputs)
    arguments: dict[str, Any] = {"batch": {name: x[None, None] for name, x in batch.items()}}
    if sizes.trunk:
        arguments["rl"] = inputs["noisy_positions"][None]
        arguments["si_trunk"] = inputs["trunk_single"][None, None]
        arguments["zij_trunk"] = inputs["trunk_pair"][None, None]
    return encoder, arguments


def protenix(sizes: Sizes, inputs: Inputs) -> tuple[torch.nn.Module, dict[str, Any]]:
    """The encoder, which pads its windows, and its arguments."""
    from protenix.model.modules.transformer import AtomAttentionEncoder

    encoder = AtomAttentionEncoder(
        has_coords=sizes.trunk,
        c_token=sizes.token_channels,
        c_atom=sizes.channels,
        c_atompair=sizes.pair_channels,
        c_s=sizes.trunk_single_channels,
        c_z=sizes.trunk_pair_channels,
        n_blocks=sizes.blocks,
        n_heads=sizes.heads,
        n_queries=sizes.queries,
        n_keys=sizes.keys,
    )
    arguments = protenix_features(sizes, inputs)
    if sizes.trunk:
        arguments["r_l"] = inputs["noisy_positions"]
        arguments["s"] = inputs["trunk_single"][None]
        arguments["z"] = inputs["trunk_pair"][None]
    return encoder, arguments


PEERS = {"openfold3": openfold3, "protenix": protenix}
