"""One pass of OpenFold's model over AlphaFold's processed features."""

from typing import Any

import openfold_softmax
import torch

openfold_softmax.install("cpu")

from openfold.config import model_config  # noqa: E402
from openfold.data import data_transforms  # noqa: E402
from openfold.model.model import AlphaFold  # noqa: E402


def configure(settings: dict[str, Any]) -> Any:
    """As `--config_preset model_1_ptm --experiment_config_json` does, without chunking."""
    config = model_config("model_1_ptm")
    config.update_from_flattened_dict({**settings, "globals.chunk_size": None})
    return config


def build(config: Any) -> Any:
    return AlphaFold(config).eval()


@torch.no_grad()
def positions(model: Any, features: dict[str, Any]) -> Any:
    """[residue, 37, 3], in Å."""
    batch = {name: torch.tensor(array) for name, array in features.items()}
    batch = {
        name: tensor.long() if tensor.dtype == torch.int32 else tensor
        for name, tensor in batch.items()
    }
    if model.config.template.enabled:
        batch["template_all_atom_mask"] = batch.pop("template_all_atom_masks")
        batch = data_transforms.atom37_to_torsion_angles("template_")(batch)
    one_pass = {name: tensor[..., None] for name, tensor in batch.items()}
    return model(one_pass)["final_atom_positions"].numpy()
