"""Exports weights to a peer, and compares its coordinates with Pleat's after one pass."""

import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import programs
from Bio.PDB.MMCIF2Dict import MMCIF2Dict

TOLERANCE = 1e-3  # Å in each coordinate, of which rounding to three decimals in mmCIF takes half

# Positions [residue, 37, 3], and the index of each atom's name.
Prediction = tuple[Any, dict[str, int]]


def run_openfold(weights: Path, settings: dict[str, Any], features: dict[str, Any]) -> Prediction:
    import openfold_model
    import torch
    from openfold.np.residue_constants import atom_order

    model = openfold_model.build(openfold_model.configure(settings))
    model.load_state_dict(torch.load(weights, weights_only=True))
    return openfold_model.positions(model, features), atom_order


def run_alphafold(weights: Path, settings: dict[str, Any], features: dict[str, Any]) -> Prediction:
    import alphafold_model
    import haiku as hk
    import jax
    from alphafold.common.residue_constants import atom_order
    from alphafold.model import config as presets
    from alphafold.model.utils import flat_params_to_haiku

    config = presets.model_config("model_1_ptm")
    config.update_from_flattened_dict({**settings, "model.global_config.deterministic": True})
    nothing = alphafold_model.nothing_recycled(config.model, len(features["aatype"]))

    def positions(batch: dict[str, Any]) -> Any:
        result = alphafold_model.run_pass(
            config.model, batch, nothing, training=False, losses=False
        )
        return result["structure_module"]["final_atom_positions"]

    parameters = flat_params_to_haiku(np.load(weights))
    apply = jax.jit(hk.transform(positions).apply)
    return np.asarray(apply(parameters, jax.random.PRNGKey(0), features)), atom_order


PEERS = {"openfold": (".pt", run_openfold), "alphafold": (".npz", run_alphafold)}


def differences(model: Path, prediction: Prediction, features: dict[str, Any]) -> Any:
    """[atom, 3], between an mmCIF file and a peer's prediction."""
    positions, atom_order = prediction
    sites = MMCIF2Dict(str(model))
    present = np.flatnonzero(features["seq_mask"])
    residues = present[np.array(sites["_atom_site.label_seq_id"], int) - 1]
    atoms = [atom_order[name] for name in sites["_atom_site.label_atom_id"]]
    ours = np.array([sites[f"_atom_site.Cartn_{axis}"] for axis in "xyz"], float).T
    return ours - positions[residues, atoms]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("weights", help="a run folder or a weights file")
    parser.add_argument("features", type=Path, help="AlphaFold's processed features, as .npz")
    programs.add_pleat_option(parser)
    options = parser.parse_args()
    extension, run_peer = PEERS[options.peer]
    features = {name: array[0] for name, array in np.load(options.features).items()}
    pleat = partial(programs.run, options.pleat)

    with tempfile.TemporaryDirectory() as folder:
        exported, models = Path(folder, f"weights{extension}"), Path(folder, "models")
        pleat("export", options.weights, "--format", options.peer, "--out", exported)
        one_pass = ("--recycles", "0", "device=cpu")
        pleat("predict", options.features, "--weights", options.weights, "--out", models, *one_pass)
        settings = json.loads(Path(f"{exported}.json").read_text())
        prediction = run_peer(exported, settings, features)
        errors = differences(next(models.glob("*/model.cif")), prediction, features)

    largest = float(np.abs(errors).max())
    print(json.dumps({"peer": options.peer, "atoms": len(errors), "largest_difference": largest}))
    sys.exit(0 if largest <= TOLERANCE else 1)


if __name__ == "__main__":
    main()
