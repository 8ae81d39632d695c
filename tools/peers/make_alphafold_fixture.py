"""Writes the parity fixture: DeepMind's numbers for a narrow monomer model with random weights."""

import argparse
import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import alphafold_features as synthetic
import alphafold_model as model
import fixture_margins as margins
import jax
import numpy as np
from alphafold.common.residue_constants import atom_order
from alphafold.model import utils
from alphafold_model import BLOCK, STRUCTURE, TEMPLATE_BLOCK, TRUNK, Arrays, Parameters, each
from fixture_modules import ITERATION, TEMPLATE_STACK, Call, module_calls, output_mask
from fixture_passes import Network, Pass

SEQUENCE = "MKDELCAFYPGRSWTNQHVICD"
TEMPLATE_SEQUENCES = (SEQUENCE, "GSEDIAKYFGNPQLVRMTWHEA")
RESIDUES, TEMPLATES, PASSES = 24, 3, 3  # here and below, sizes include padding
ROWS, REAL_ROWS = 7, 5
EXTRA_ROWS, REAL_EXTRA_ROWS = 11, 8
MARGIN = 5e-4  # Å between any binned distance and a bin edge

SETTINGS = {
    "global_config.deterministic": True,
    f"{TRUNK}.msa_channel": 21,
    f"{TRUNK}.extra_msa_channel": 9,
    f"{TRUNK}.pair_channel": 15,
    f"{TRUNK}.seq_channel": 19,
    f"{TRUNK}.evoformer_num_block": 3,
    f"{TRUNK}.extra_msa_stack_num_block": 2,
    f"{BLOCK}.outer_product_mean.num_outer_channel": 5,
    **each(BLOCK, model.MSA_ATTENTIONS, num_head=3),
    **each(BLOCK, model.TRIANGLE_ATTENTIONS, num_head=5),
    **each(BLOCK, model.TRIANGLE_MULTIPLICATIONS, num_intermediate_channel=11),
    **each(BLOCK, model.TRIANGLE_MULTIPLICATIONS, fuse_projection_weights=False),
    f"{TEMPLATE_BLOCK}.num_block": 4,
    **each(TEMPLATE_BLOCK, model.TRIANGLE_ATTENTIONS, num_head=3, key_dim=9, value_dim=9),
    **each(TEMPLATE_BLOCK, model.TRIANGLE_MULTIPLICATIONS, num_intermediate_channel=7),
    **each(TEMPLATE_BLOCK, model.TRIANGLE_MULTIPLICATIONS, fuse_projection_weights=False),
    **each(f"{TRUNK}.template", ("attention",), num_head=2, key_dim=14, value_dim=14),
    f"{STRUCTURE}.num_layer": 4,
    f"{STRUCTURE}.num_channel": 17,
    f"{STRUCTURE}.num_head": 3,
    f"{STRUCTURE}.num_scalar_qk": 5,
    f"{STRUCTURE}.num_scalar_v": 7,
    f"{STRUCTURE}.num_point_qk": 3,
    f"{STRUCTURE}.num_point_v": 2,
    f"{STRUCTURE}.sidechain.num_channel": 13,
    "heads.predicted_lddt.num_channels": 11,
}

# Pre-omega and its alternative, which are rounding noise after an absent residue.
TORSION_EMBEDDING = f"{ITERATION}/evoformer/template_single_embedding"
PRE_OMEGA_ROWS = [22, 23, 36, 37]
FRAME_UPDATE = f"{ITERATION}/structure_module/fold_iteration/affine_update"
LAST_LAYERS = ("/attention", "/output_projection", "/transition2")
# A constant added to every logit of a softmax has no gradient.
ZERO_GRADIENTS = ("feat_2d_norm//offset", "attention_2d//bias")

# A quantity, the gap between its float32 and float64 values, and the tests' tolerance.
Difference = tuple[str, Any, float]


def resolved_atoms(sequence: Arrays, absent: list[int]) -> Any:
    """An atom37 mask with each kind of hole that deposited structures have."""
    mask = np.array(sequence["atom37_atom_exists"])
    mask[absent] = 0
    mask[12, atom_order["O"]] = 0
    mask[18, atom_order["CB"]] = mask[18, atom_order["O"] + 1 :] = 0
    for residue in (1, 11, 21):  # in the query, the last loses one of two equivalent atoms
        mask[residue, np.flatnonzero(mask[residue])[-1]] = 0
    return mask


def random_slices(rng: np.random.Generator) -> list[Arrays]:
    """The features and labels of each pass."""
    query = synthetic.sequence_features(synthetic.residue_types(SEQUENCE))
    labels = synthetic.labels(query, synthetic.random_fold(query, rng), resolved_atoms(query, [0]))
    query["residue_index"][15:] += 20  # a chain break, and offsets beyond the clipping at 32
    homologues = [
        synthetic.sequence_features(synthetic.residue_types(letters))
        for letters in TEMPLATE_SEQUENCES
    ]
    gaps = ([6], [0, 8, 9, 19])
    templates = synthetic.template_features(
        np.stack([homologue["aatype"] for homologue in homologues]),
        np.stack([synthetic.random_fold(homologue, rng) for homologue in homologues]),
        np.stack([resolved_atoms(*pair) for pair in zip(homologues, gaps, strict=True)]),
    )
    fixed = {
        **synthetic.pad(query | labels, RESIDUES),
        **synthetic.pad(templates, TEMPLATES, RESIDUES),
        **synthetic.chain_scalars(len(SEQUENCE)),
    }
    alignment = synthetic.random_alignment(query["aatype"], REAL_ROWS + REAL_EXTRA_ROWS, rng)
    slices = []
    for _ in range(PASSES):
        centres, extra = synthetic.msa_features(*alignment, REAL_ROWS, rng)
        rows = synthetic.pad(centres, ROWS, RESIDUES) | synthetic.pad(extra, EXTRA_ROWS, RESIDUES)
        rows["msa_row_source"][REAL_ROWS:] = rows["extra_msa_row_source"][REAL_EXTRA_ROWS:] = -1
        slices.append(fixed | rows)
    return slices


def generators() -> Iterator[np.random.Generator]:
    return map(np.random.default_rng, itertools.count())


def cast(tree: Any, dtype: Any) -> Any:
    def leaf(array: Any) -> Any:
        return np.asarray(array, dtype if array.dtype.kind == "f" else np.int32)

    return jax.tree.map(leaf, tree)


@contextmanager
def double_precision() -> Iterator[None]:
    """The package's trunk casts its inputs to `half_dtype`, which is at most float32."""
    jax.clear_caches()  # they hold the package's tables in the other precision
    with jax.enable_x64(), mock.patch.object(utils, "half_dtype", return_value=np.float64):
        yield
    jax.clear_caches()


def random_parameters(shapes: Parameters, rng: np.random.Generator) -> Parameters:
    parameters = model.random_parameters(shapes, rng)
    parameters[TORSION_EMBEDDING]["weights"][PRE_OMEGA_ROWS] = 0
    # Shorter moves leave errors on both sides of FAPE's clamp.
    parameters[FRAME_UPDATE]["weights"][:, 3:] *= 0.3
    # At full strength, each update of this deep and narrow stack amplifies the rounding before it.
    for scope, arrays in parameters.items():
        if scope.startswith(TEMPLATE_STACK) and scope.endswith(LAST_LAYERS):
            arrays["output_w" if "output_w" in arrays else "weights"] *= 0.5
    return parameters


def stable_parameters(network: Network, slices: list[Arrays]) -> tuple[Parameters, list[Pass]]:
    """The first random parameters that keep clear of every bin edge, and their float64 passes."""
    shapes, features = network.shapes(slices[0]), slices[0]
    candidates = generators()
    while True:
        parameters = random_parameters(shapes, next(candidates))
        passes = network.run(cast(parameters, np.float64), slices)
        first, second, last = (each_pass.outputs for each_pass in passes)
        nearest = min(
            *(margins.recycling_margin(features, outputs) for outputs in (first, second)),
            *(margins.target_margin(features, outputs) for outputs in (first, last)),
        )
        both_namings = all(0 < each["alt_naming_is_better"].sum() < 5 for each in (first, last))
        if nearest > MARGIN and both_namings:
            return parameters, passes


def run_calls(calls: dict[str, Call], parameters: Parameters, dtype: Any) -> dict[str, Arrays]:
    @jax.jit
    def run(parameters: Parameters, inputs: dict[str, Arrays]) -> dict[str, Arrays]:
        return {name: call.run(parameters, inputs[name]) for name, call in calls.items()}

    inputs = cast({name: call.inputs for name, call in calls.items()}, np.float32)
    return dict(cast(run(*cast((parameters, inputs), dtype)), dtype))


def flat(nested: dict[str, Arrays], separator: str) -> Arrays:
    return {
        f"{outer}{separator}{inner}": array
        for outer, arrays in nested.items()
        for inner, array in arrays.items()
    }


def unpadded(name: str, array: Any) -> Any:
    real = array[tuple(slice(len(SEQUENCE) if size == RESIDUES else None) for size in array.shape)]
    return real[:REAL_ROWS] if name == "masked_msa_logits" else real


def pass_differences(single: Pass, double: Pass) -> Iterator[Difference]:
    coarse = ("positions", "frames", "sin_cos", "plddt", "pae")
    for name, exact in double.outputs.items():
        tolerance = 1e-5 if name == "ptm" else 1e-3 if name.endswith(coarse) else 1e-4
        yield name, np.abs(unpadded(name, single.outputs[name] - exact)).max(), tolerance
    for name, exact in double.losses.items():
        yield f"the {name} loss", abs(single.losses[name] / exact - 1), 1e-4


def gradient_differences(single: Pass, double: Pass) -> Iterator[Difference]:
    rounded = flat(single.gradients, "//")
    for name, exact in flat(double.gradients, "//").items():
        gap = rounded[name] - exact
        if name == f"{TORSION_EMBEDDING}//weights":
            gap[PRE_OMEGA_ROWS] = 0
        if not name.endswith(ZERO_GRADIENTS):
            yield f"the gradient of {name}", np.linalg.norm(gap) / np.linalg.norm(exact), 1e-3


def call_differences(
    calls: dict[str, Call], single: dict[str, Arrays], double: dict[str, Arrays]
) -> Iterator[Difference]:
    for name, call in calls.items():
        for output, exact in double[name].items():
            gap = (single[name][output] - exact)[output_mask(call.inputs, double[name], output)]
            yield name, np.abs(gap).max(), 1e-4 if name == "template_torsions" else 2e-5


def check_agreement(differences: list[Difference]) -> None:
    """Rounding must use under a quarter of each tolerance, or the fixture would be fragile."""
    for tolerance in sorted({tolerance for *_, tolerance in differences}):
        names, gaps = zip(*(row[:2] for row in differences if row[2] == tolerance), strict=True)
        worst = np.argmax(gaps)  # a NaN counts as the largest
        print(f"tolerance {tolerance:.0e}: float32 is off by {gaps[worst]:.1e} in {names[worst]}")
        if not gaps[worst] < tolerance / 4:
            raise SystemExit("float32 and float64 disagree; nothing was written")


def describe(call: Call, outputs: Arrays) -> dict[str, Any]:
    return {
        "param_scope": call.scope,
        "block_index": call.block_index,
        "inputs": {name: array.shape for name, array in call.inputs.items()},
        "outputs": {name: array.shape for name, array in outputs.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="tests/parity/fixture")
    folder = parser.parse_args().folder

    config = model.model_config("model_1_ptm", SETTINGS)
    network = Network(config)
    candidates = map(random_slices, generators())
    slices = next(each for each in candidates if margins.feature_margin(each[0]) > MARGIN)
    calls = module_calls(config, slices[0], np.random.default_rng(0))
    with double_precision():
        parameters, passes = stable_parameters(network, cast(slices, np.float64))
        results = run_calls(calls, parameters, np.float64)
    rounded = network.run(parameters, slices)
    check_agreement(
        [
            *pass_differences(rounded[0], passes[0]),
            *pass_differences(rounded[2], passes[2]),
            *gradient_differences(rounded[2], passes[2]),
            *call_differences(calls, run_calls(calls, parameters, np.float32), results),
        ]
    )

    kept = {"recycle0": passes[0], "recycle2": passes[2]}
    outputs = flat({name: each_pass.outputs for name, each_pass in kept.items()}, "/")
    outputs["recycle1/final_atom_positions"] = passes[1].outputs["final_atom_positions"]
    archives = {
        "params": flat(parameters, "//"),
        "features": jax.tree.map(lambda *arrays: np.stack(arrays), *slices),
        "outputs": outputs,
        "gradients": flat(passes[2].gradients, "//"),
        "modules": flat({name: call.inputs | results[name] for name, call in calls.items()}, "/"),
    }
    documents = {
        "losses": {name: jax.tree.map(float, each_pass.losses) for name, each_pass in kept.items()},
        "modules": {name: describe(call, results[name]) for name, call in calls.items()},
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, arrays in archives.items():
        in_c_order = {key: array.copy("C") for key, array in cast(arrays, np.float32).items()}
        np.savez_compressed(folder / f"{name}.npz", **in_c_order)
    for name, document in documents.items():
        entries = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")


if __name__ == "__main__":
    main()
