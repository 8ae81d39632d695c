"""The diffusion modules of OpenFold3 and Protenix, and random inputs for them."""

from dataclasses import dataclass, field
from typing import Any

import atom_peers
import torch
from atom_peers import Inputs
from torch import Tensor

DATA_DEVIATION = 16.0
PLACES = {
    "chain": "asym_id",
    "entity": "entity_id",
    "copy": "sym_id",
    "residue": "residue_index",
    "token_index": "token_index",
}


@dataclass(frozen=True)
class Sizes:
    """The defaults are AlphaFold 3's. The conditioning is as wide as the trunk."""

    atoms: atom_peers.Sizes = field(default_factory=atom_peers.Sizes)
    input_channels: int = 449
    blocks: int = 24
    heads: int = 16
    decoder_blocks: int = 3


def random_inputs(sizes: Sizes, token: Tensor, space: Tensor, samples: int) -> Inputs:
    """Pleat's DiffusionInputs for one chain, and noisy positions."""
    inputs = atom_peers.random_inputs(sizes.atoms, token, space, samples)
    index = torch.arange(len(inputs["trunk_single"]))
    inputs["single_inputs"] = torch.randn(len(index), sizes.input_channels, requires_grad=True)
    inputs |= {name: torch.zeros_like(index) for name in ("chain", "entity", "copy")}
    return inputs | {"residue": index, "token_index": index}


def places(inputs: Inputs) -> Inputs:
    return {theirs: inputs[ours] for ours, theirs in PLACES.items()}


class Protenix:
    def __init__(self, sizes: Sizes, inputs: Inputs) -> None:
        from protenix.model.modules.diffusion import DiffusionModule

        atoms = sizes.atoms
        windows = {"n_heads": atoms.heads, "n_queries": atoms.queries, "n_keys": atoms.keys}
        self.module = DiffusionModule(
            c_atom=atoms.channels,
            c_atompair=atoms.pair_channels,
            c_token=atoms.token_channels,
            c_s=atoms.trunk_single_channels,
            c_z=atoms.trunk_pair_channels,
            c_s_inputs=sizes.input_channels,
            atom_encoder={"n_blocks": atoms.blocks, **windows},
            transformer={"n_blocks": sizes.blocks, "n_heads": sizes.heads},
            atom_decoder={"n_blocks": sizes.decoder_blocks, **windows},
        )
        self.inputs = inputs
        self.atoms = atom_peers.protenix_features(atoms, inputs)
        self.features = self.module.diffusion_conditioning.relpe.generate_relp(places(inputs))

    def arguments(self, in_place: bool = False) -> dict[str, Any]:
        """What its denoiser reads beside noisy atoms, with its caches filled."""
        pair = self.module.diffusion_conditioning.prepare_cache(
            self.features["relp"], self.inputs["trunk_pair"], in_place
        )
        atom_pair, atom_single = self.module.atom_attention_encoder.prepare_cache(
            **self.atoms, r_l=True, z=pair, inplace_safe=in_place
        )
        return {
            "input_feature_dict": self.features | self.atoms,
            "s_inputs": self.inputs["single_inputs"],
            "s_trunk": self.inputs["trunk_single"],
            "z_trunk": None,
            "pair_z": pair,
            "p_lm": atom_pair,
            "c_l": atom_single,
            "enable_efficient_fusion": True,
        }


def openfold3_labels(inputs: Inputs, truth: Inputs) -> dict[str, Any]:
    """What its losses read. `truth` has atoms' positions and mask, and tokens' kinds and bonds."""
    nucleotide, ligand = truth["is_nucleotide"], truth["is_ligand"]
    return atom_peers.openfold3_features(inputs) | {
        "is_protein": 1 - nucleotide - ligand,
        "is_dna": nucleotide,
        "is_rna": torch.zeros_like(nucleotide),
        "is_ligand": ligand,
        "token_bonds": truth["token_bonds"],
        "ground_truth": {"atom_positions": truth["positions"], "atom_resolved_mask": truth["mask"]},
    }


def openfold3(sizes: Sizes) -> tuple[torch.nn.Module, Any]:
    """The module at its official widths, and its model's architecture."""
    from openfold3.core.model.structure.diffusion_module import DiffusionModule
    from openfold3.projects.of3_all_atom.config.model_config import model_config

    config = model_config.architecture.diffusion_module
    config.diffusion_transformer.no_blocks = sizes.blocks
    config.atom_attn_enc.c_atom_ref.element = atom_peers.ELEMENTS
    return DiffusionModule(config), model_config.architecture
