"""Writes a training checkpoint of a narrow, random OpenFold model, and its coordinates."""

import argparse
import re
from pathlib import Path
from typing import Any

import numpy as np
import openfold_model
import torch
from openfold.utils.exponential_moving_average import ExponentialMovingAverage
from openfold.utils.import_weights import convert_deprecated_v1_keys
from openfold_workloads import randomise

STACK = {"no_blocks": 1, "c_hidden_opm": 2, "c_hidden_mul": 3, "c_hidden_pair_att": 2}
SECTIONS = {
    "globals": {"c_z": 6, "c_m": 7, "c_s": 8, "c_t": 5, "c_e": 4},
    "model.evoformer_stack": {
        **STACK,
        "no_blocks": 2,
        "no_heads_msa": 3,
        "c_hidden_msa_att": 2,
        "no_heads_pair": 2,
        "transition_n": 2,
    },
    "model.extra_msa.extra_msa_stack": {
        **STACK,
        "no_heads_msa": 2,
        "c_hidden_msa_att": 3,
        "no_heads_pair": 1,
        "transition_n": 1,
    },
    "model.template.template_pair_stack": {
        "no_blocks": 1,
        "no_heads": 2,
        "c_hidden_tri_att": 2,
        "c_hidden_tri_mul": 3,
    },
    "model.template.template_pointwise_attention": {"no_heads": 2, "c_hidden": 4},
    "model.structure_module": {
        "no_blocks": 3,
        "trans_scale_factor": 5,
        "no_heads_ipa": 2,
        "c_ipa": 3,
        "no_qk_points": 2,
        "no_v_points": 3,
        "c_resnet": 5,
    },
    "model.heads.lddt": {"c_hidden": 3},
}

# Pre-omega and its alternative, which are rounding noise after an absent residue.
PRE_OMEGA_COLUMNS = [22, 23, 36, 37]


def older_name(name: str) -> str:
    name = re.sub(r"(\d)\.(?:pair_stack\.|(?=msa_transition|outer_product))", r"\1.core.", name)
    name = name.removeprefix("template_embedder.").replace("single_embedder", "angle_embedder")
    return name.replace("_points.linear.", "_points.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path, help="tests/parity/fixture/features.npz")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    features = {name: array[0] for name, array in np.load(options.features).items()}
    config = openfold_model.configure(
        {f"{name}.{key}": value for name, keys in SECTIONS.items() for key, value in keys.items()}
    )
    model = openfold_model.build(config)

    def draw(seed: int) -> Any:
        torch.manual_seed(seed)
        randomise(model, "cpu")
        torsions = model.template_embedder.template_single_embedder.linear_1
        torsions.weight.detach()[:, PRE_OMEGA_COLUMNS] = 0
        return openfold_model.positions(model, features)

    averaged = draw(0)
    average = ExponentialMovingAverage(model, decay=0.999)
    raw = draw(1)

    # The raw weights have the older names, and are views of one storage, as under DeepSpeed.
    flat = torch.nn.utils.parameters_to_vector(model.parameters()).detach()
    torch.nn.utils.vector_to_parameters(flat, model.parameters())
    state = {f"model.{older_name(name)}": tensor for name, tensor in model.state_dict().items()}
    assert list(convert_deprecated_v1_keys(state)) == [f"model.{key}" for key in model.state_dict()]

    checkpoint = {
        "global_step": 1,
        "state_dict": state,
        "optimizer_states": [{"state": {0: {"step": torch.tensor(1.0)}}}],
        "hyper_parameters": {"config": config},
        "ema": average.state_dict(),
    }
    options.folder.mkdir(exist_ok=True)
    torch.save(checkpoint, options.folder / "checkpoint.ckpt")
    np.savez_compressed(options.folder / "positions.npz", averaged=averaged, raw=raw)


if __name__ == "__main__":
    main()
