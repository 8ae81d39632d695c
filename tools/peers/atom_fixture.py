"""Writes the outputs and gradients of the peers' atom encoders, under Pleat's names."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import atom_peers
import numpy as np
import torch
from torch import Tensor

PEERS = ("openfold3", "protenix")

# Each of Pleat's parameters, then the peers' in the order of PEERS. Those within braces are joined
# along their inputs.
EMBEDDER, NOISY = "ref_atom_feature_embedder.linear_", "noisy_position_embedder."
ENCODER = {
    "reference.weight": (
        EMBEDDER + "ref_{pos,charge,mask,element,atom_chars}.weight",
        "linear_no_bias_{ref_pos,ref_charge,f}.weight",
    ),
    "pair.geometry.weight": (
        EMBEDDER + "{ref_offset,inv_sq_dists,valid_mask}.weight",
        "linear_no_bias_{d,invd,v}.weight",
    ),
    "pair.rows.weight": ("linear_l.weight", "linear_no_bias_cl.weight"),
    "pair.columns.weight": ("linear_m.weight", "linear_no_bias_cm.weight"),
    "pair.hidden.0.weight": ("pair_mlp.1.weight", "small_mlp.1.weight"),
    "pair.hidden.1.weight": ("pair_mlp.3.weight", "small_mlp.3.weight"),
    "pair.output.weight": ("pair_mlp.5.weight", "small_mlp.5.weight"),
    "output.weight": ("linear_q.0.weight", "linear_no_bias_q.weight"),
}
TRUNK = {
    "trunk_single.scale": (NOISY + "layer_norm_s.weight", "layernorm_s.weight"),
    "trunk_single.projection.weight": (NOISY + "linear_s.weight", "linear_no_bias_s.weight"),
    "pair.trunk.scale": (NOISY + "layer_norm_z.weight", "layernorm_z.weight"),
    "pair.trunk.projection.weight": (NOISY + "linear_z.weight", "linear_no_bias_z.weight"),
    "noisy_positions.weight": (NOISY + "linear_r.weight", "linear_no_bias_r.weight"),
}
TRANSFORMER = ("atom_transformer", "atom_transformer.diffusion_transformer")
PAIR_NORM = ("layer_norm_z.weight", "blocks.0.attention_pair_bias.layernorm_z.weight")
PAIR_BIAS = ("attention_pair_bias.linear_z.weight", "attention_pair_bias.linear_nobias_z.weight")
NORM = {
    "conditioning_scale": ("layer_norm_s.weight", "layernorm_s.weight"),
    "gate.weight": ("linear_g.weight", "linear_s.weight"),
    "gate.bias": ("linear_g.bias", "linear_s.bias"),
    "offset.weight": ("linear_s.weight", "linear_nobias_s.weight"),
}

Table = dict[str, tuple[str, str]]
Read = Callable[[str], Tensor]


def within(ours: str, theirs: tuple[str, str], table: Table) -> Table:
    return {
        f"{ours}.{name}": (f"{theirs[0]}.{first}", f"{theirs[1]}.{second}")
        for name, (first, second) in table.items()
    }


ATTENTION = {
    **within("query_norm", ("layer_norm_a_q", "layernorm_a"), NORM),
    **within("key_norm", ("layer_norm_a_k", "layernorm_kv"), NORM),
    **{
        f"{name}.weight": (f"mha.linear_{name[0]}.weight", f"attention.linear_{name[0]}.weight")
        for name in ("query", "key", "value", "gate", "output")
    },
    "query.bias": ("mha.linear_q.bias", "attention.linear_q.bias"),
    "branch_gate.weight": ("linear_ada_out.weight", "linear_a_last.weight"),
    "branch_gate.bias": ("linear_ada_out.bias", "linear_a_last.bias"),
}
TRANSITION = {
    **within("norm", ("layer_norm", "adaln"), NORM),
    "gate.weight": ("swiglu.linear_a.weight", "linear_nobias_a1.weight"),
    "expand.weight": ("swiglu.linear_b.weight", "linear_nobias_a2.weight"),
    "contract.weight": ("linear_out.weight", "linear_nobias_b.weight"),
    "branch_gate.weight": ("linear_g.weight", "linear_s.weight"),
    "branch_gate.bias": ("linear_g.bias", "linear_s.bias"),
}
BLOCK = {
    **within("attention", ("attention_pair_bias", "attention_pair_bias"), ATTENTION),
    **within("transition", ("conditioned_transition", "conditioned_transition_block"), TRANSITION),
}


def renamed_transformer(
    peer: str, place: str, blocks: int, read: Read, block: Table = BLOCK
) -> dict[str, Tensor]:
    """What `read` gives for the parameters of the peer's transformer, arranged as Pleat's."""
    column = PEERS.index(peer)
    biases = [read(f"{place}.blocks.{i}.{PAIR_BIAS[column]}") for i in range(blocks)]
    return {
        "transformer.pair_bias.scale": read(f"{place}.{PAIR_NORM[column]}"),
        "transformer.pair_bias.projection.weight": torch.cat(biases),
    } | {
        f"transformer.blocks.{i}.{name}": read(f"{place}.blocks.{i}.{theirs[column]}")
        for i in range(blocks)
        for name, theirs in block.items()
    }


def renamed(peer: str, sizes: atom_peers.Sizes, read: Read) -> dict[str, Tensor]:
    """The same for its encoder."""
    column = PEERS.index(peer)
    table = ENCODER | (TRUNK if sizes.trunk else {})

    def joined(pattern: str) -> Tensor:
        if "{" not in pattern:
            return read(pattern)
        start, choices, end = pattern.replace("}", "{").split("{")
        return torch.cat([read(start + choice + end) for choice in choices.split(",")], 1)

    tensors = {name: joined(theirs[column]) for name, theirs in table.items()}
    return tensors | renamed_transformer(peer, TRANSFORMER[column], sizes.blocks, read)


def follow_alphafold3(encoder: Any) -> None:
    """Undoes Protenix's two departures from OpenFold3, which have nothing to do with windows: its
    blocks have a pair norm each, and its keys are normalised from the normalised queries."""
    layers = [x.attention_pair_bias for x in encoder.atom_transformer.diffusion_transformer.blocks]
    seen: dict[str, Tensor] = {}
    for layer in layers:
        layer.layernorm_z = layers[0].layernorm_z
        layer.register_forward_pre_hook(lambda _, __, named: seen.update(named), with_kwargs=True)
        layer.layernorm_kv.register_forward_pre_hook(
            lambda _, __, named: ((), named | {"a": seen["a"]}), with_kwargs=True
        )


def make_case(peer: str, trunk: bool) -> dict[str, dict[str, Tensor]]:
    """75 atoms: residues, and a ligand whose atoms are tokens that share a reference space."""
    torch.manual_seed(0)
    sizes = atom_peers.Sizes(trunk, 12, 6, 10, 7, 5, blocks=2, heads=2, queries=8, keys=24)
    counts = torch.tensor([5, 11, 4, 14, 8, 1, 1, 1, 1, 1, 9, 7, 12])
    token = torch.repeat_interleave(counts)
    space = torch.where(counts[token] == 1, 5, token)
    inputs = atom_peers.random_inputs(sizes, token, space, samples=2)
    encoder, arguments = atom_peers.PEERS[peer](sizes, inputs)
    if peer == "protenix":
        follow_alphafold3(encoder)
    atom_peers.randomize(encoder)

    names = ("tokens", "atoms", "single", "pair")
    outputs = {name: x.squeeze() for name, x in zip(names, encoder(**arguments), strict=True)}
    # The last window is not full, and the first and last have padded keys.
    outputs["pair"] = outputs["pair"][1:-2]
    upstream = {name: torch.randn_like(x) for name, x in outputs.items()}
    torch.autograd.backward(list(outputs.values()), list(upstream.values()))

    return {
        "input": inputs,
        "output": outputs,
        "upstream": upstream,
        "parameter": renamed(peer, sizes, encoder.get_parameter),
        "gradient": renamed(peer, sizes, lambda name: gradient(encoder.get_parameter(name)))
        | {name: gradient(x) for name, x in inputs.items() if x.requires_grad},
    }


def save(file: Path, groups: dict[str, dict[str, Tensor]]) -> None:
    arrays: Any = {
        f"{group}/{name}": x.detach().numpy()
        for group, named in groups.items()
        for name, x in named.items()
    }
    np.savez_compressed(file, **arrays)


def gradient(variable: Tensor) -> Tensor:
    assert variable.grad is not None
    return variable.grad


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for peer in PEERS:
        for trunk in (False, True):
            save(folder / f"{peer}{'_trunk' * trunk}.npz", make_case(peer, trunk))


if __name__ == "__main__":
    main()
