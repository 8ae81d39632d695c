"""Compares `pleat rna` with ViennaRNA: energies under exported parameters, and folding speed."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import programs
import RNA

# Length, and how many random sequences have it.
CASES = [(100, 1000), (500, 40), (3000, 1)]


def compound(sequence: str, dangles: int = 2) -> Any:
    return RNA.fold_compound(sequence, RNA.md(dangles=dangles))


def compare_energies(options: argparse.Namespace, file: Path) -> None:
    for dangles in (0, 2):
        settings = ["--params", options.params, "--dangles", str(dangles), "--json"]
        records = json.loads(programs.run(options.pleat, "rna", "energy", file, *settings))[
            "records"
        ]
        finite = [record for record in records if record["energy"] is not None]
        equal = 0
        for record in finite:
            structure = record["structure"].replace("&", "")
            energy = compound(record["sequence"], dangles).eval_structure(structure)
            equal += abs(energy - record["energy"]) < 0.005
        print(f"{file.name}, dangles {dangles}: {equal} of {len(finite)} energies are equal")


def time_vienna(sequences: list[str], with_pairs: bool) -> tuple[list[float], float]:
    energies = []
    start = time.process_time()
    for sequence in sequences:
        folding = compound(sequence)
        energies.append(folding.mfe()[1])
        if with_pairs:
            folding.exp_params_rescale(energies[-1])
            folding.pf()
    return energies, time.process_time() - start


def compare_speed(options: argparse.Namespace, folder: Path) -> None:
    def fold(sequences: list[str], *flags: str) -> tuple[list[float], float]:
        file = folder / "random.fasta"
        file.write_text("".join(f">{i}\n{letters}\n" for i, letters in enumerate(sequences)))
        settings = ["--params", options.params, "--threads", "1", "--json", *flags]
        output, seconds = programs.run_timed(options.pleat, "rna", "fold", file, *settings)
        return [record["energy"] for record in json.loads(output)["records"]], seconds

    print("| result | length | ViennaRNA, ms | Pleat, ms | ratio |\n|---|---|---|---|---|")
    generator = random.Random(0)
    for result, flags in (("least energy", []), ("with pair probabilities", ["--pairs", "0.1"])):
        for length, count in CASES:
            sequences = ["".join(generator.choices("ACGU", k=length)) for _ in range(count)]
            expected, theirs = time_vienna(sequences, bool(flags))
            energies, ours = fold(sequences, *flags)
            if any(abs(a - b) > 0.005 for a, b in zip(energies, expected, strict=True)):
                raise SystemExit(f"the least energies differ at length {length}")
            times = f"{1e3 * theirs / count:.2f} | {1e3 * ours / count:.2f} | {theirs / ours:.1f}"
            print(f"| {result} | {length} | {times} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("structures", nargs="*", type=Path, help="files to compare energies on")
    programs.add_pleat_option(parser)
    parser.add_argument("--params", default="turner1999")
    parser.add_argument("--speed", action="store_true", help="time both on random sequences")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        exported = Path(folder, "exported.par")
        programs.run(options.pleat, "rna", "export", "--params", options.params, "--out", exported)
        if not RNA.params_load(str(exported)):
            raise SystemExit("ViennaRNA refuses the exported file")
        for file in options.structures:
            compare_energies(options, file)
        if options.speed:
            compare_speed(options, Path(folder))


if __name__ == "__main__":
    main()
