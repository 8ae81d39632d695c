"""DeepMind's models, as PyPI's alphafold-colabfold ships them, with random parameters."""

import math
from typing import Any

import haiku as hk
import jax
import jax.numpy as jnp
import numpy as np
from alphafold.model import config as presets
from alphafold.model import modules, modules_multimer, prng

Arrays = dict[str, Any]
Parameters = dict[str, Arrays]  # scope -> name -> array
Config = Any  # the `model` branch of AlphaFold's ConfigDict

TRUNK = "embeddings_and_evoformer"
BLOCK = f"{TRUNK}.evoformer"
TEMPLATE_BLOCK = f"{TRUNK}.template.template_pair_stack"
STRUCTURE = "heads.structure_module"
MSA_ATTENTIONS = ("msa_row_attention_with_pair_bias", "msa_column_attention")
TRIANGLE_ATTENTIONS = ("triangle_attention_starting_node", "triangle_attention_ending_node")
TRIANGLE_MULTIPLICATIONS = ("triangle_multiplication_outgoing", "triangle_multiplication_incoming")

# Parameters under these scopes have a leading block axis.
STACKED_SCOPES = (
    "evoformer_iteration",
    "extra_msa_stack",
    "__layer_stack_no_state",
    "template_embedding_iteration",
)


def model_config(preset: str, settings: dict[str, Any]) -> Config:
    """An official preset in float32, with `settings` given by dotted key."""
    config = presets.model_config(preset).model
    config.global_config.bfloat16 = False
    config.update_from_flattened_dict(settings)
    return config


def each(block: str, layers: tuple[str, ...], **values: Any) -> dict[str, Any]:
    """The same settings for several layers of a block."""
    return {f"{block}.{layer}.{key}": value for layer in layers for key, value in values.items()}


def random_parameters(shapes: Parameters, rng: np.random.Generator) -> Parameters:
    """Non-zero float32 values that keep activations near unit variance."""

    def draw(scope: str, name: str, shape: tuple[int, ...]) -> Any:
        noise = rng.standard_normal(shape, dtype=np.float32)
        if not name.endswith(("_w", "weights")) or name == "trainable_point_weights":
            return 0.2 * noise + (1.0 if name == "scale" else 0.0)
        matrix = shape[1:] if any(stack in scope for stack in STACKED_SCOPES) else shape
        fan_in = math.prod(matrix[:-1]) if name == "output_w" else matrix[0]
        return noise / math.sqrt(fan_in)

    return {
        scope: {name: draw(scope, name, array.shape) for name, array in sorted(arrays.items())}
        for scope, arrays in sorted(shapes.items())
    }


def nothing_recycled(config: Config, residues: int) -> Arrays:
    """What the first pass receives in place of an earlier pass."""
    trunk = config[TRUNK]
    return {
        "prev_pos": jnp.zeros((residues, 37, 3)),
        "prev_msa_first_row": jnp.zeros((residues, trunk.msa_channel)),
        "prev_pair": jnp.zeros((residues, residues, trunk.pair_channel)),
    }


def recycled(result: Arrays) -> Arrays:
    """What a pass hands to the next."""
    return {
        "prev_pos": result["structure_module"]["final_atom_positions"],
        "prev_msa_first_row": result["representations"]["msa_first_row"],
        "prev_pair": result["representations"]["pair"],
    }


def run_pass(
    config: Config, features: Arrays, previous: Arrays, *, training: bool, losses: bool
) -> Arrays:
    """One pass, inside a Haiku transform. With `losses`, `total` is their weighted sum.

    The package's own `AlphaFold` module neither recycles nor returns a loss, so this calls the
    iteration directly, under the scope that gives the parameters their official names.
    """
    with hk.name_scope("alphafold"):
        iteration = modules.AlphaFoldIteration(config, config.global_config)
    ensemble = jax.tree.map(lambda array: array[None], features)
    result = iteration(ensemble, previous, is_training=training, compute_loss=losses)
    return {**result[0], "total": result[1]} if losses else dict(result)


def run_multimer_pass(config: Config, features: Arrays, previous: Arrays) -> Arrays:
    """The same for a prediction of the multimer, which samples its MSA itself."""
    with hk.name_scope("alphafold"):
        iteration = modules_multimer.AlphaFoldIteration(config, config.global_config)
    key = prng.SafeKey(hk.next_rng_key())
    return dict(iteration(features | previous, is_training=False, safe_key=key))
