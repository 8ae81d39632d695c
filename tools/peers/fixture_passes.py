"""Outputs, losses and gradients of whole passes, under the names that the parity tests read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import alphafold_model as model
import haiku as hk
import jax
import numpy as np
from alphafold.common import confidence
from alphafold.model import folding, modules
from alphafold_model import Arrays, Config, Parameters

# The first PAE bin edge is 0, which rounding noise can push a diagonal target across. Any edge
# between that noise and the smallest real error leaves the diagonal in bin 0.
FIRST_ERROR_EDGE = 1e-3


@dataclass(frozen=True)
class Pass:
    outputs: Arrays
    losses: Arrays
    gradients: Parameters


def named_outputs(result: Arrays, seq_mask: Any) -> Arrays:
    representations, structure = result["representations"], result["structure_module"]
    lddt_logits = result["predicted_lddt"]["logits"]
    error = {name: result["predicted_aligned_error"][name] for name in ("logits", "breaks")}
    expected_error = confidence.compute_predicted_aligned_error(**error, use_jnp=True)
    atoms = ("final_atom14_positions", "final_atom_positions", "final_atom_mask")
    angles = ("angles_sin_cos", "unnormalized_angles_sin_cos")
    heads = ("distogram", "masked_msa", "experimentally_resolved")
    return {
        **{name: representations[name] for name in ("single", "pair", "msa_first_row")},
        **{name: structure[name] for name in (*atoms, "alt_naming_is_better")},
        **{name: structure["sidechains"][name] for name in angles},
        **{f"{name}_logits": result[name]["logits"] for name in heads},
        "structure_single": representations["structure_module"],
        "frames": structure["traj"],
        "plddt_logits": lddt_logits,
        "plddt": confidence.compute_plddt(lddt_logits, use_jnp=True),
        "pae_logits": error["logits"],
        "pae": expected_error["predicted_aligned_error"],
        "ptm": confidence.predicted_tm_score(**error, residue_weights=seq_mask, use_jnp=True),
    }


def violation_terms(violations: Arrays, features: Arrays) -> Arrays:
    """Leaves out CA-C-N, whose tolerance the package takes from the C-N bond, not the angle."""
    between, within = violations["between_residues"], violations["within_residues"]
    atoms = 1e-6 + features["atom14_atom_exists"].sum()
    terms = {
        "violation_bond_c_n": between["bonds_c_n_loss_mean"],
        "violation_angle_c_n_ca": between["angles_c_n_ca_loss_mean"],
        "violation_clash_between": between["clashes_per_atom_loss_sum"].sum() / atoms,
        "violation_within_residue": within["per_atom_loss_sum"].sum() / atoms,
    }
    return {**terms, "violation": sum(terms.values())}


def named_losses(config: Config, result: Arrays, features: Arrays) -> Arrays:
    heads, structure = config.heads, result["structure_module"]

    def backbone_fape(clamped: bool) -> Any:
        terms = {"loss": 0.0}
        batch = {**features, "use_clamped_fape": clamped}
        folding.backbone_loss(terms, batch, structure, heads.structure_module)
        return terms["loss"]

    error = result["predicted_aligned_error"]
    moved_edge = {**error, "breaks": error["breaks"].at[0].set(FIRST_ERROR_EDGE)}
    head = modules.PredictedAlignedErrorHead(heads.predicted_aligned_error, config.global_config)
    pae = head.loss({**result, "predicted_aligned_error": moved_edge}, features)["loss"]
    ca_c_n = structure["violations"]["between_residues"]["angles_ca_c_n_loss_mean"]
    left_out = heads.structure_module.structural_violation_loss_weight * ca_c_n
    pae_change = heads.predicted_aligned_error.weight * (pae - error["loss"])
    return {
        **violation_terms(structure["violations"], features),
        "backbone_fape": backbone_fape(clamped=True),
        "backbone_fape_last_layer": structure["fape"],
        "backbone_fape_unclamped": backbone_fape(clamped=False),
        "sidechain_fape": structure["sidechain_fape"],
        "chi": structure["chi_loss"],
        "angle_norm": structure["angle_norm_loss"],
        "structure_module": structure["loss"] - left_out,
        "distogram": result["distogram"]["loss"],
        "masked_msa": result["masked_msa"]["loss"],
        "plddt": result["predicted_lddt"]["loss"],
        "pae": pae,
        "experimentally_resolved": result["experimentally_resolved"]["loss"],
        "total": result["total"] + pae_change - heads.structure_module.weight * left_out,
    }


class Network:
    """The whole model, compiled once for each precision."""

    def __init__(self, config: Config) -> None:
        def one_pass(features: Arrays, previous: Arrays) -> tuple[Any, tuple[Arrays, ...]]:
            result = model.run_pass(config, features, previous, training=True, losses=True)
            outputs = named_outputs(result, features["seq_mask"])
            losses = named_losses(config, result, features)
            return losses["total"], (outputs, losses, model.recycled(result))

        self.config = config
        self.transformed = hk.transform(one_pass)
        self.gradient: Callable[..., Any] = jax.jit(jax.grad(self.transformed.apply, has_aux=True))

    def shapes(self, features: Arrays) -> Parameters:
        previous = model.nothing_recycled(self.config, len(features["aatype"]))
        key = jax.random.PRNGKey(0)
        return dict(jax.eval_shape(self.transformed.init, key, features, previous))

    def run(self, parameters: Parameters, slices: list[Arrays]) -> list[Pass]:
        """One pass for each slice of features, each recycling the one before."""
        previous = model.nothing_recycled(self.config, len(slices[0]["aatype"]))
        passes = []
        for features in slices:
            gradients, (outputs, losses, previous) = self.gradient(
                parameters, jax.random.PRNGKey(0), features, previous
            )
            passes.append(Pass(*jax.tree.map(np.asarray, (outputs, losses, gradients))))
        return passes
