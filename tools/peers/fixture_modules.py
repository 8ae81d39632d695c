"""Single calls of AlphaFold's modules, for the fixture's modules.npz and modules.json."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import alphafold_model as model
import haiku as hk
import jax
import numpy as np
from alphafold.model import all_atom, folding, modules, quat_affine
from alphafold_model import Arrays, Config, Parameters

RESIDUES = 13
PADDED_RESIDUES = 2
ROWS = 6
BLOCK_INDEX = 1

ITERATION = "alphafold/alphafold_iteration"
EVOFORMER = f"{ITERATION}/evoformer/evoformer_iteration"
EXTRA_MSA = f"{ITERATION}/evoformer/extra_msa_stack"
TEMPLATES = f"{ITERATION}/evoformer/template_embedding"
TEMPLATE_STACK = f"{TEMPLATES}/single_template_embedding/template_pair_stack"
POINT_ATTENTION = f"{ITERATION}/structure_module/fold_iteration/invariant_point_attention"
SCOPE = "module"  # where a call finds its parameters


@dataclass(frozen=True)
class Call:
    scope: str | None
    inputs: Arrays
    function: Callable[..., Arrays]  # takes the inputs in order

    @property
    def block_index(self) -> int | None:
        return BLOCK_INDEX if (self.scope or "").startswith((EVOFORMER, EXTRA_MSA)) else None

    def run(self, parameters: Parameters, inputs: Arrays) -> Arrays:
        own = {
            SCOPE + scope.removeprefix(self.scope): arrays
            for scope, arrays in parameters.items()
            if self.scope and f"{scope}/".startswith(f"{self.scope}/")
        }
        if self.block_index is not None:
            own = jax.tree.map(lambda array: array[self.block_index], own)
        ordered = [inputs[name] for name in self.inputs]
        return dict(hk.transform(self.function).apply(own, jax.random.PRNGKey(0), *ordered))


def trunk_calls(config: Config, seq_mask: Any, rng: np.random.Generator) -> dict[str, Call]:
    trunk, shared = config[model.TRUNK], config.global_config
    msa_mask = (rng.random((ROWS, RESIDUES)) > 0.2) * seq_mask
    msa_mask[0], msa_mask[-1] = seq_mask, 0
    msa = {"msa": rng.normal(size=(ROWS, RESIDUES, trunk.msa_channel)), "msa_mask": msa_mask}
    extra = {**msa, "msa": rng.normal(size=(ROWS, RESIDUES, trunk.extra_msa_channel))}
    pair = random_pair(trunk.pair_channel, seq_mask, rng)

    def layer(kind: Any, name: str, inputs: Arrays, *arguments: Any) -> dict[str, Call]:
        is_extra = kind is modules.MSAColumnGlobalAttention
        settings = trunk.evoformer["msa_column_attention" if is_extra else name]

        def function(*values: Any) -> Arrays:
            module = kind(settings, shared, *arguments, name=SCOPE)
            return {"output": module(*values, is_training=True)}

        return {name: Call(f"{EXTRA_MSA if is_extra else EVOFORMER}/{name}", inputs, function)}

    def block(scope: str, inputs: Arrays) -> Call:
        def function(msa: Any, msa_mask: Any, pair: Any, pair_mask: Any) -> Arrays:
            module = modules.EvoformerIteration(trunk.evoformer, shared, scope == EXTRA_MSA, SCOPE)
            result = module({"msa": msa, "pair": pair}, {"msa": msa_mask, "pair": pair_mask})
            return {f"output_{name}": array for name, array in result.items()}

        return Call(scope, inputs, function)

    biased = {**msa, "pair": pair["pair"]}
    return {
        **layer(modules.TriangleAttention, "triangle_attention_starting_node", pair),
        **layer(modules.TriangleAttention, "triangle_attention_ending_node", pair),
        **layer(modules.TriangleMultiplication, "triangle_multiplication_outgoing", pair),
        **layer(modules.TriangleMultiplication, "triangle_multiplication_incoming", pair),
        **layer(modules.OuterProductMean, "outer_product_mean", msa, trunk.pair_channel),
        **layer(modules.MSARowAttentionWithPairBias, "msa_row_attention_with_pair_bias", biased),
        **layer(modules.MSAColumnAttention, "msa_column_attention", msa),
        **layer(modules.MSAColumnGlobalAttention, "msa_column_global_attention", extra),
        **layer(modules.Transition, "msa_transition", msa),
        **layer(modules.Transition, "pair_transition", pair),
        "evoformer_block": block(EVOFORMER, msa | pair),
        "extra_msa_block": block(EXTRA_MSA, extra | pair),
    }


def template_calls(
    config: Config, features: Arrays, seq_mask: Any, rng: np.random.Generator
) -> dict[str, Call]:
    trunk, shared = config[model.TRUNK], config.global_config
    stack = trunk.template.template_pair_stack
    cropped = {
        name: array[:, :RESIDUES] if array.ndim > 1 else array
        for name, array in sorted(features.items())
        if name.startswith("template_")
    }

    def pair_stack(pair: Any, pair_mask: Any) -> Arrays:
        return {"output": modules.TemplatePairStack(stack, shared, SCOPE)(pair, pair_mask, True)}

    def embedding(pair: Any, pair_mask: Any, *values: Any) -> Arrays:
        module = modules.TemplateEmbedding(trunk.template, shared, SCOPE)
        return {"output": module(pair, dict(zip(cropped, values, strict=True)), pair_mask, True)}

    def torsions(*values: Any) -> Arrays:
        result = all_atom.atom37_to_torsion_angles(*values)
        return {f"output_{name}": array for name, array in result.items()}

    narrow = random_pair(stack.triangle_attention_ending_node.value_dim, seq_mask, rng)
    pair = random_pair(trunk.pair_channel, seq_mask, rng)
    atoms = ("template_aatype", "template_all_atom_positions", "template_all_atom_masks")
    return {
        "template_pair_stack": Call(TEMPLATE_STACK, narrow, pair_stack),
        "template_embedding": Call(TEMPLATES, pair | cropped, embedding),
        "template_torsions": Call(None, {name: features[name] for name in atoms}, torsions),
    }


def point_attention_call(config: Config, seq_mask: Any, rng: np.random.Generator) -> Call:
    settings = config.heads.structure_module

    def function(single: Any, pair: Any, seq_mask: Any, frames: Any) -> Arrays:
        module = folding.InvariantPointAttention(settings, config.global_config, name=SCOPE)
        affine = quat_affine.QuatAffine.from_tensor(frames)
        return {"output": module(single, pair, seq_mask[:, None], affine)}

    frames = rng.normal(size=(RESIDUES, 7))
    frames[:, :4] /= np.linalg.norm(frames[:, :4], axis=1, keepdims=True)
    inputs = {
        "single": rng.normal(size=(RESIDUES, settings.num_channel)),
        "pair": rng.normal(size=(RESIDUES, RESIDUES, config[model.TRUNK].pair_channel)),
        "seq_mask": seq_mask,
        "frames": frames,
    }
    return Call(POINT_ATTENTION, inputs, function)


def random_pair(channels: int, seq_mask: Any, rng: np.random.Generator) -> Arrays:
    return {
        "pair": rng.normal(size=(RESIDUES, RESIDUES, channels)),
        "pair_mask": np.outer(seq_mask, seq_mask),
    }


def module_calls(config: Config, features: Arrays, rng: np.random.Generator) -> dict[str, Call]:
    seq_mask = (np.arange(RESIDUES) < RESIDUES - PADDED_RESIDUES).astype(np.float32)
    return {
        **trunk_calls(config, seq_mask, rng),
        **template_calls(config, features, seq_mask, rng),
        "invariant_point_attention": point_attention_call(config, seq_mask, rng),
    }


def output_mask(inputs: Arrays, outputs: Arrays, name: str) -> Any:
    """Which leading entries of a call's output have a defined value."""
    if "output_torsion_angles_mask" in outputs:
        return outputs["output_torsion_angles_mask"] > 0
    if "seq_mask" in inputs:
        return inputs["seq_mask"] > 0
    if len(outputs[name]) == ROWS:
        return inputs["msa_mask"] > 0
    real = np.arange(RESIDUES) < RESIDUES - PADDED_RESIDUES
    return np.outer(real, real)
