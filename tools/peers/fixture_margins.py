"""How far binned quantities lie from their bin edges, where rounding could flip them."""

from typing import Any

import numpy as np
from alphafold.model import lddt, modules
from alphafold_model import Arrays
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

# In Å (Jumper et al. 2021, supplement 1.2.9, 1.9.6 to 1.9.8 and 1.10).
RECYCLING_EDGES = np.linspace(3.25, 20.75, 15)
TEMPLATE_EDGES = np.linspace(3.25, 50.75, 39)
DISTOGRAM_EDGES = np.linspace(2.3125, 21.6875, 63)
ALIGNED_ERROR_EDGES = np.linspace(0, 31, 63)
LDDT_THRESHOLDS = [0.5, 1, 2, 4]
LDDT_CUTOFF = 15.0
LDDT_BINS = 50
CA = 1


def margin(values: Any, edges: Any) -> float:
    return float(np.abs(np.subtract.outer(values, edges)).min())


def feature_margin(features: Arrays) -> float:
    resolved = features["all_atom_mask"][:, CA] > 0
    return min(
        margin(pdist(features["pseudo_beta"][features["pseudo_beta_mask"] > 0]), DISTOGRAM_EDGES),
        margin(pdist(features["all_atom_positions"][resolved, CA]), LDDT_CUTOFF),
        *(margin(pdist(atoms), TEMPLATE_EDGES) for atoms in features["template_pseudo_beta"]),
    )


def recycling_margin(features: Arrays, outputs: Arrays) -> float:
    atoms = modules.pseudo_beta_fn(features["aatype"], outputs["final_atom_positions"], None)
    return margin(pdist(np.asarray(atoms)[features["seq_mask"] > 0]), RECYCLING_EDGES)


def local_points(frames: Any) -> Any:
    """Every frame's origin as seen from every frame: [frame, point, xyz]."""
    rotations = Rotation.from_quat(frames[:, :4], scalar_first=True).as_matrix()
    return (frames[None, :, 4:] - frames[:, None, 4:]) @ rotations


def target_margin(features: Arrays, outputs: Arrays) -> float:
    """Covers the targets of the PAE and pLDDT heads; the latter also in units of one bin."""
    resolved = features["backbone_affine_mask"] > 0
    predicted, true = outputs["frames"][-1, resolved], features["backbone_affine_tensor"][resolved]
    errors = np.linalg.norm(local_points(predicted) - local_points(true), axis=-1)
    predicted, true = predicted[:, 4:], true[:, 4:]
    mask = np.ones((1, len(true), 1))
    scores = np.asarray(lddt.lddt(predicted[None], true[None], mask, per_residue=True))
    return min(
        margin(errors[~np.eye(len(true), dtype=bool)], ALIGNED_ERROR_EDGES),
        margin(np.abs(pdist(predicted) - pdist(true)), LDDT_THRESHOLDS),
        margin(scores * LDDT_BINS, np.arange(1, LDDT_BINS)),
    )
