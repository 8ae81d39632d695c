"""Checks `pleat score` against DockQ, and times `pleat eval` against TMscore and OpenStructure."""

import argparse
import json
import math
import random
import shutil
import sys
import tempfile
from pathlib import Path

import gemmi
from programs import add_pleat_option, run, run_timed


def cpu_milliseconds(*command: str | Path) -> float:
    return 1e3 * run_timed(*command)[1]


def protein_chains(path: Path) -> gemmi.Structure:
    structure = gemmi.read_structure(str(path))
    structure.setup_entities()
    structure.remove_ligands_and_waters()
    for chain in structure[0]:
        if chain.get_polymer().check_polymer_type() != gemmi.PolymerType.PeptideL:
            del chain[:]
    structure.remove_empty_chains()
    return structure


def perturbed(native: gemmi.Structure, size: float, draw: random.Random) -> gemmi.Structure:
    """Each chain trimmed, turned, shifted by about `size` Å, shaken, shuffled and renamed."""

    def offset(deviation: float) -> gemmi.Position:
        return gemmi.Position(*(draw.gauss(0, deviation) for _ in range(3)))

    model = gemmi.Model(1)
    for name, original in zip(
        "ZYXWVUTS", draw.sample(list(native[0]), len(native[0])), strict=False
    ):
        chain = model.add_chain(original)
        chain.name = name
        del chain[: draw.randrange(6)]
        center = chain.calculate_center_of_mass()
        axis = offset(1).normalized()
        angle = draw.gauss(0, size / 10)
        shift = offset(size / 2)
        for atom in (atom for residue in chain for atom in residue):
            sideways = axis.cross(atom.pos - center)  # Rodrigues' formula
            turn = sideways * math.sin(angle) + axis.cross(sideways) * (1 - math.cos(angle))
            atom.pos += gemmi.Position(turn) + shift + offset(0.2)
    structure = gemmi.Structure()
    structure.add_model(model)
    return structure


def check_dockq(pleat: str, complexes: list[Path], scratch: Path) -> None:
    model, native, result = scratch / "model.pdb", scratch / "native.pdb", scratch / "dockq.json"
    draw = random.Random(0)
    print("| complex | shift, Å | DockQ | Pleat | difference |\n|---|---|---|---|---|")
    for path in complexes:
        structure = protein_chains(path)
        structure.write_minimal_pdb(str(native))
        for size in (0.5, 1, 2, 4, 10):
            perturbed(structure, size, draw).write_minimal_pdb(str(model))
            run(sys.executable, "-m", "DockQ", model, native, "--n_cpu", "1", "--json", result)
            theirs = json.loads(result.read_text())["GlobalDockQ"]
            ours = json.loads(run(pleat, "score", model, native, "--json"))["dockq"]
            print(f"| {path.name} | {size} | {theirs:.4f} | {ours:.4f} | {ours - theirs:.1e} |")


def time_folder(pleat: str, folder: Path, copies: int, scratch: Path) -> None:
    models, natives = scratch / "models", scratch / "natives"
    models.mkdir()
    natives.mkdir()
    pairs = [
        (model, model.with_name(model.name.replace(".model.", ".native.")))
        for model in sorted(folder.glob("*.model.pdb"))
    ]
    for i, (model, native) in enumerate(pairs * copies):
        shutil.copy(model, models / f"{i}.pdb")
        shutil.copy(native, natives / f"{i}.pdb")
    folders = ("--predictions", models, "--natives", natives, "--out", scratch / "scores")
    times = {
        "pleat eval": cpu_milliseconds(pleat, "eval", *folders, "threads=1") / copies,
        "TMscore": sum(cpu_milliseconds("TMscore", *pair) for pair in pairs * copies) / copies,
        "lddt": sum(cpu_milliseconds("lddt", "-x", *pair) for pair in pairs),
    }
    print("| program | CPU time a pair, ms |\n|---|---|")
    for program, total in times.items():
        print(f"| `{program}` | {total / len(pairs):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_pleat_option(parser)
    parser.add_argument("--dockq", type=Path, nargs="+", metavar="COMPLEX", help="natives to spoil")
    parser.add_argument("--time", type=Path, metavar="FOLDER", help="of ID.{model,native}.pdb")
    parser.add_argument("--copies", type=int, default=50, help="of each pair in the timed folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.dockq:
            check_dockq(arguments.pleat, arguments.dockq, Path(scratch))
        if arguments.time:
            time_folder(arguments.pleat, arguments.time, arguments.copies, Path(scratch))


if __name__ == "__main__":
    main()
