"""Writes the numbers of Protenix's denoiser and OpenFold3's losses, under Pleat's names."""

import argparse
import math
from pathlib import Path
from typing import Any

import atom_fixture
import atom_peers
import diffusion_peers
import torch
from atom_fixture import Read, gradient
from torch import Tensor

SIZES = diffusion_peers.Sizes(
    atom_peers.Sizes(True, 8, 4, 12, 7, 5, blocks=1, heads=2, queries=8, keys=24),
    input_channels=9,
    blocks=2,
    heads=3,
    decoder_blocks=2,
)

# Two copies of a peptide with a gap in its numbering, a ligand of four atoms, and two nucleotides.
ATOM_COUNTS = torch.tensor([5, 8, 4, 5, 8, 4, 1, 1, 1, 1, 11, 10])
PLACES = {
    "chain": [0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3],
    "entity": [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2],
    "copy": [0, 0, 0, 3, 3, 3, 0, 0, 0, 0, 0, 0],
    "residue": [0, 1, 40, 0, 1, 40, 0, 0, 0, 0, 0, 1],
}
LEVELS = torch.tensor([0.7, 30.0])
TERMS = ("mse", "bond", "smooth_lddt")

CONDITIONING, DECODER = "diffusion_conditioning.", "atom_attention_decoder."
RELATIVE_POSITION = CONDITIONING + "relpe.linear_no_bias.weight"
# Pleat's LayerNorms with a projection, and Protenix's two layers.
PROJECTIONS = {
    **{
        f"conditioning.{name}": (
            f"{CONDITIONING}layernorm_{x}",
            f"{CONDITIONING}linear_no_bias_{x}",
        )
        for name, x in (("pair", "z"), ("single", "s"), ("noise", "n"))
    },
    "single": ("layernorm_s", "linear_no_bias_s"),
    "atom_decoder.tokens": ("layernorm_a", DECODER + "linear_no_bias_a"),
    "atom_decoder.output": (DECODER + "layernorm_q", DECODER + "linear_no_bias_out"),
}
TRANSITION = {
    "norm.weight": "layernorm1.weight",
    "norm.bias": "layernorm1.bias",
    "gate.weight": "linear_no_bias_a.weight",
    "expand.weight": "linear_no_bias_b.weight",
    "contract.weight": "linear_no_bias.weight",
}
TOKEN_BLOCK = {name: x for name, x in atom_fixture.BLOCK.items() if "key_norm" not in name}

Groups = dict[str, dict[str, Tensor]]


def renamed(read: Read) -> dict[str, Tensor]:
    """What `read` gives for Protenix's parameters, arranged as Pleat's."""
    table = {"conditioning.relative_position.features.weight": RELATIVE_POSITION}
    for name, (norm, linear) in PROJECTIONS.items():
        table[f"{name}.scale"] = f"{norm}.weight"
        table[f"{name}.projection.weight"] = f"{linear}.weight"
    for kind, letter in (("pair", "z"), ("single", "s")):
        place = f"{CONDITIONING}transition_{letter}"
        table |= {
            f"conditioning.{kind}_transitions.{i}.{ours}": f"{place}{i + 1}.{theirs}"
            for i in range(2)
            for ours, theirs in TRANSITION.items()
        }
    encoder = atom_fixture.renamed(
        "protenix", SIZES.atoms, lambda name: read("atom_attention_encoder." + name)
    )
    decoder = atom_fixture.renamed_transformer(
        "protenix", DECODER + atom_fixture.TRANSFORMER[1], SIZES.decoder_blocks, read
    )
    return (
        {ours: read(theirs) for ours, theirs in table.items()}
        | {f"atom_encoder.{name}": x for name, x in encoder.items()}
        | {f"atom_decoder.{name}": x for name, x in decoder.items()}
        | atom_fixture.renamed_transformer(
            "protenix", "diffusion_transformer", SIZES.blocks, read, TOKEN_BLOCK
        )
    )


def follow_pleat(module: Any) -> None:
    """Gives Protenix AlphaFold 3's norms, and Pleat's numbers for the Fourier embedding."""
    atom_fixture.follow_alphafold3(module.atom_attention_encoder)
    atom_fixture.follow_alphafold3(module.atom_attention_decoder)
    layers = [block.attention_pair_bias for block in module.diffusion_transformer.blocks]
    for layer in layers:
        layer.layernorm_z = layers[0].layernorm_z
    fourier = module.diffusion_conditioning.fourier_embedding
    channel = torch.arange(fourier.c, dtype=torch.float64)
    fourier.w.copy_(torch.special.ndtri((channel + 0.5) / fourier.c))
    fourier.b.copy_(channel * (1 + math.sqrt(5)) / 2 % 1)


def denoiser_case(inputs: dict[str, Tensor]) -> Groups:
    peer = diffusion_peers.Protenix(SIZES, inputs)
    module = peer.module
    atom_peers.randomize(module)
    follow_pleat(module)
    denoised = module(inputs["noisy_positions"], inputs["levels"], **peer.arguments())
    upstream = torch.randn_like(denoised)
    denoised.backward(upstream)
    return {
        "input": inputs,
        "output": {"denoised": denoised},
        "upstream": {"denoised": upstream},
        "parameter": renamed(module.get_parameter),
        "gradient": renamed(lambda name: gradient(module.get_parameter(name)))
        | {name: gradient(x) for name, x in inputs.items() if x.requires_grad},
    }


def loss_case(inputs: dict[str, Tensor]) -> Groups:
    from openfold3.core.loss.diffusion import diffusion_loss

    token, chain = inputs["token"], inputs["chain"]
    token_bonds = torch.zeros(len(chain), len(chain))
    token_bonds[6, 2] = token_bonds[9, 10] = 1  # OpenFold3 takes every pair of these tokens' atoms
    truth = {
        "positions": 10 * torch.randn(len(token), 3),
        "mask": (torch.arange(len(token)) % 7 != 0).float(),
        "is_ligand": (chain == 2).float(),
        "is_nucleotide": (chain == 3).float(),
        "token_bonds": token_bonds,
    }
    # The first sample is a mirror image, which no rotation undoes.
    signs = torch.tensor([[[1, 1, -1]], [[-1, -1, 1]]])
    denoised = (signs * truth["positions"] + torch.randn(2, len(token), 3) + 3).requires_grad_()
    labels = diffusion_peers.openfold3_labels(inputs, truth)

    def total(weights: dict[str, float]) -> Any:
        named = {name: torch.tensor([weights.get(name, 0.0)]) for name in TERMS}
        batch = labels | {"loss_weights": named}
        return diffusion_loss(batch, denoised, LEVELS, diffusion_peers.DATA_DEVIATION)[0]

    # OpenFold3 drops every term unless the MSE has a weight.
    losses = {name: total({"mse": 1e-20, name: 1.0}) for name in TERMS}
    return {
        "input": {
            "denoised": denoised,
            "levels": LEVELS,
            "positions": truth["positions"],
            "mask": truth["mask"],
            "is_ligand": truth["is_ligand"][token],
            "is_nucleotide": truth["is_nucleotide"][token],
            "bonds": token_bonds[token][:, token].nonzero().contiguous(),
        },
        "output": losses,
        "gradient": {name: torch.autograd.grad(x, denoised)[0] for name, x in losses.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    token = torch.repeat_interleave(ATOM_COUNTS)
    space = torch.where(ATOM_COUNTS[token] == 1, 6, token)
    inputs = diffusion_peers.random_inputs(SIZES, token, space, samples=len(LEVELS))
    inputs |= {name: torch.tensor(values) for name, values in PLACES.items()} | {"levels": LEVELS}
    inputs["noisy_positions"].detach().mul_(20)
    atom_fixture.save(folder / "denoiser.npz", denoiser_case(inputs))
    atom_fixture.save(folder / "losses.npz", loss_case(inputs))


if __name__ == "__main__":
    main()
