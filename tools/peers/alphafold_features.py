"""Features and labels of a synthetic protein, under AlphaFold's names."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from alphafold.common import residue_constants
from alphafold.model import all_atom, modules, quat_affine, r3
from alphafold.model.tf import data_transforms
from alphafold_model import Arrays

GAP = 21
MASK_TOKEN = 22
MASKED_FRACTION = 0.15

# (phi, psi) in degrees, repeated along the chain: a helix, then a turn.
HELIX_AND_TURN = [(-62, -42)] * 9 + [(-90, 0), (80, 25), (-95, 145), (-70, 150)]
# Bond length in Å and bond angle in degrees that place N, CA and C (Engh and Huber 1991).
BACKBONE_GEOMETRY = [(1.329, 116.2), (1.458, 121.7), (1.525, 111.2)]


def pad(arrays: Arrays, *sizes: int) -> Arrays:
    """Appends zeros until the leading axes have the given sizes."""

    def padded(array: Any) -> Any:
        target = (*sizes, *array.shape[len(sizes) :])[: array.ndim]
        return np.pad(array, [(0, to - size) for size, to in zip(array.shape, target, strict=True)])

    return {name: padded(array) for name, array in arrays.items()}


def backbone(phi_psi: Any) -> Any:
    """N, CA and C of a chain with trans peptide bonds: [residue, 3, xyz]."""
    omega = np.full(len(phi_psi), np.pi)
    dihedrals = np.stack([np.roll(phi_psi[:, 1], 1), omega, phi_psi[:, 0]], axis=1)
    atoms = list(np.eye(3) + 5.0)  # three atoms to start from, clear of the origin
    for index, dihedral in enumerate(dihedrals.ravel()):
        length, degrees = BACKBONE_GEOMETRY[index % 3]
        angle = np.radians(degrees)
        first, second, third = atoms[-3:]
        along = (third - second) / np.linalg.norm(third - second)
        normal = np.cross(second - first, along)
        normal /= np.linalg.norm(normal)
        across = np.cos(dihedral) * np.cross(normal, along) + np.sin(dihedral) * normal
        atoms.append(third + length * (np.sin(angle) * across - np.cos(angle) * along))
    return np.reshape(atoms[3:], (-1, 3, 3))


@jax.jit
def all_atoms(sequence: Arrays, backbone_atoms: Any, torsions: Any) -> Any:
    """Ideal residues on a backbone: [residue, 37, xyz]."""
    rotation, translation = quat_affine.make_transform_from_reference(
        *jnp.unstack(backbone_atoms, axis=1)
    )
    frames = r3.Rigids(r3.rots_from_tensor3x3(rotation), r3.vecs_from_tensor(translation))
    sin_cos = jnp.stack([jnp.sin(torsions), jnp.cos(torsions)], axis=-1)
    groups = all_atom.torsion_angles_to_frames(sequence["aatype"], frames, sin_cos)
    atom14 = all_atom.frames_and_literature_positions_to_atom14_pos(sequence["aatype"], groups)
    return all_atom.atom14_to_atom37(r3.vecs_to_tensor(atom14), sequence)


def random_fold(sequence: Arrays, rng: np.random.Generator) -> Any:
    """Helices and turns with jittered backbone torsions and random side chains."""
    residues = len(sequence["aatype"])
    phi_psi = np.radians(np.resize(HELIX_AND_TURN, (residues, 2)) + rng.normal(0, 8, (residues, 2)))
    torsions = rng.uniform(-np.pi, np.pi, (residues, 7))
    torsions[:, 1:3] = phi_psi
    return np.asarray(all_atoms(sequence, backbone(phi_psi), torsions))


def sequence_features(aatype: Any) -> Arrays:
    aatype = np.asarray(aatype, np.int32)
    features = {
        "aatype": aatype,
        "residue_index": np.arange(len(aatype), dtype=np.int32),
        "seq_mask": np.ones(len(aatype), np.float32),
        "target_feat": np.eye(22, dtype=np.float32)[aatype + 1],
    }
    return dict(data_transforms.make_atom14_masks(features))


@jax.jit
def labels(sequence: Arrays, positions: Any, mask: Any) -> Arrays:
    """What the losses read, from atom37 positions and the mask of resolved atoms."""
    aatype = sequence["aatype"]
    positions = positions * mask[..., None]
    atom14 = all_atom.atom37_to_atom14(positions, sequence)
    atom14_mask = all_atom.atom37_to_atom14(mask, sequence)
    renaming = jnp.asarray(all_atom.RENAMING_MATRICES)[aatype]  # [residue, 14, 14], symmetric
    groups = all_atom.atom37_to_frames(aatype, positions, mask)
    frames = groups["rigidgroups_gt_frames"][:, 0]
    quaternions = quat_affine.rot_to_quat(frames[:, :9].reshape(-1, 3, 3), unstack_inputs=True)
    torsions = all_atom.atom37_to_torsion_angles(aatype[None], positions[None], mask[None])
    chi = torsions["torsion_angles_sin_cos"][0, :, 3:]
    chi_mask = torsions["torsion_angles_mask"][0, :, 3:]
    pseudo_beta, pseudo_beta_mask = modules.pseudo_beta_fn(aatype, positions, mask)
    return {
        **groups,
        "all_atom_positions": positions,
        "all_atom_mask": mask,
        "atom14_gt_positions": atom14,
        "atom14_gt_exists": atom14_mask,
        "atom14_alt_gt_positions": renaming @ atom14,
        "atom14_alt_gt_exists": jnp.einsum("rab,rb->ra", renaming, atom14_mask),
        "atom14_atom_is_ambiguous": 1 - jnp.diagonal(renaming, axis1=1, axis2=2),
        "backbone_affine_tensor": jnp.concatenate([quaternions, frames[:, 9:]], axis=-1),
        "backbone_affine_mask": groups["rigidgroups_gt_exists"][:, 0],
        "chi_angles": jnp.arctan2(chi[..., 0], chi[..., 1]) * chi_mask,
        "chi_mask": chi_mask,
        "pseudo_beta": pseudo_beta,
        "pseudo_beta_mask": pseudo_beta_mask,
    }


def template_features(aatype: Any, positions: Any, mask: Any) -> Arrays:
    """Each argument has a leading template axis. A residue with no atoms becomes a gap."""
    aatype = np.where(mask.any(axis=-1), aatype, GAP).astype(np.int32)
    positions = positions * mask[..., None]
    pseudo_beta, pseudo_beta_mask = modules.pseudo_beta_fn(aatype, positions, mask)
    return {
        "template_mask": np.ones(len(aatype), np.float32),
        "template_aatype": aatype,
        "template_all_atom_positions": positions,
        "template_all_atom_masks": mask,
        "template_pseudo_beta": pseudo_beta,
        "template_pseudo_beta_mask": pseudo_beta_mask,
    }


def random_alignment(aatype: Any, rows: int, rng: np.random.Generator) -> tuple[Any, Any]:
    """Residue types and deletion counts of the query and its mutants: [row, residue]."""
    shape = (rows, len(aatype))
    msa = np.where(rng.random(shape) < 0.4, rng.integers(0, GAP + 1, shape), aatype)
    deletions = rng.integers(1, 6, shape) * (rng.random(shape) < 0.08)
    msa[0], deletions[0] = aatype, 0
    return msa.astype(np.int32), deletions.astype(np.float32)


def msa_features(
    msa: Any, deletions: Any, clusters: int, rng: np.random.Generator
) -> tuple[Arrays, Arrays]:
    """One random split into masked cluster centres and extra rows."""
    order = np.append(0, 1 + rng.permutation(len(msa) - 1)).astype(np.int32)
    centres, extra = order[:clusters], order[clusters:]
    bert_mask = rng.random(msa[centres].shape) < MASKED_FRACTION
    one_hot = np.eye(23, dtype=np.float32)
    masked, others = one_hot[np.where(bert_mask, MASK_TOKEN, msa[centres])], one_hot[msa[extra]]
    agreement = np.tensordot(others[..., :GAP], masked[..., :GAP], axes=((1, 2), (1, 2)))
    members = np.eye(clusters, dtype=np.float32)[agreement.argmax(axis=1)].T  # [centre, extra]
    size = 1 + members.sum(axis=1, keepdims=True)
    profile = (masked + np.tensordot(members, others, axes=1)) / size[..., None]
    deletion_mean = (deletions[centres] + members @ deletions[extra]) / size

    def squashed(counts: Any) -> Any:
        return np.arctan(counts / 3) * (2 / np.pi)

    channels = [np.sign(deletions[centres]), squashed(deletions[centres])]
    return {
        "msa_feat": np.dstack([masked, *channels, profile, squashed(deletion_mean)]),
        "msa_mask": np.ones_like(deletions[centres]),
        "msa_row_mask": np.ones(len(centres), np.float32),
        "msa_row_source": centres,
        "true_msa": msa[centres],
        "bert_mask": bert_mask.astype(np.float32),
    }, {
        "extra_msa": msa[extra],
        "extra_msa_mask": np.ones_like(deletions[extra]),
        "extra_msa_row_mask": np.ones(len(extra), np.float32),
        "extra_msa_row_source": extra,
        "extra_has_deletion": np.sign(deletions[extra]),
        "extra_deletion_value": squashed(deletions[extra]),
    }


def chain_scalars(residues: int) -> Arrays:
    return {"seq_length": np.int32(residues), "resolution": np.float32(2.0)}


def residue_types(letters: str) -> list[int]:
    return [residue_constants.restype_order[letter] for letter in letters]
