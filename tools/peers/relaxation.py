"""Runs OpenMM's own set-up or AlphaFold's relaxation on a PDB file, and prints one JSON object."""

import argparse
import json
from pathlib import Path


def amber_energy(file: Path) -> dict[str, float]:
    """kcal/mol in float64, as the file stands. Bonds to hydrogen are constrained."""
    import openmm
    from openmm import app, unit

    pdb = app.PDBFile(str(file))
    system = app.ForceField("amber99sb.xml").createSystem(pdb.topology, constraints=app.HBonds)
    platform = openmm.Platform.getPlatformByName("Reference")
    context = openmm.Context(system, openmm.VerletIntegrator(0), platform)
    context.setPositions(pdb.positions)
    energy = context.getState(getEnergy=True).getPotentialEnergy()
    return {"energy": energy.value_in_unit(unit.kilocalories_per_mole)}


def alphafold_relaxation(file: Path, out: Path) -> dict[str, float]:
    """With the settings of run_alphafold.py. The RMSD is over heavy atoms, as Pleat's."""
    import numpy as np
    from alphafold.common import protein
    from alphafold.relax import relax

    model = protein.from_pdb_string(file.read_text())
    relaxer = relax.AmberRelaxation(
        max_iterations=0,
        tolerance=2.39,
        stiffness=10.0,
        exclude_residues=[],
        max_outer_iterations=3,
        use_gpu=False,
    )
    text, _, violations = relaxer.process(prot=model)
    out.write_text(text)
    moves = protein.from_pdb_string(text).atom_positions - model.atom_positions
    squares = np.square(moves).sum(-1)[model.atom_mask > 0]
    return {"rmsd": float(np.sqrt(squares.mean())), "violations_after": sum(violations)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--out", type=Path, help="relax into this file, instead of giving the energy"
    )
    options = parser.parse_args()
    if options.out:
        print(json.dumps(alphafold_relaxation(options.file, options.out)))
    else:
        print(json.dumps(amber_energy(options.file)))


if __name__ == "__main__":
    main()
