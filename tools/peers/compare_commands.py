"""Times each subcommand on a small input and on one ten times as large, beside a peer's program.

Prints a Markdown table of processor seconds on one thread, with start-up, reading and writing.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import programs
from command_inputs import Inputs

HERE = Path(__file__).parent
Command = list[str | Path]

# The model and the features of `pleat bench step-small`.
STEP_SMALL = """
data: {crop_size: 64, msa_rows: 32, extra_rows: 64}
train: {max_recycles: 0}
model:
  pair_channels: 64
  single_channels: 128
  templates: {enabled: false}
  heads: {pae: false}
  structure_module: {channels: 128}
  extra_msa:
    blocks: 1
    triangle_attention: {head_channels: 16}
    triangle_multiplication: {channels: 64}
  evoformer:
    blocks: 4
    msa_channels: 64
    row_attention: {head_channels: 8}
    column_attention: {head_channels: 8}
    triangle_attention: {head_channels: 16}
    triangle_multiplication: {channels: 64}
"""


@dataclass
class Race:
    ours: Command  # The words after `pleat`; it runs in a new folder.
    peer: str = ""
    theirs: list[Command] = field(default_factory=list)
    # If not 0, the peer's time is so many times what its timing script reports: the model alone.
    model_runs: int = 0


class Races:
    """A method for each case, which makes inputs of that size."""

    def __init__(self, options: argparse.Namespace, inputs: Inputs) -> None:
        self.pleat, self.inputs = options.pleat, inputs
        self.torch, self.jax = options.torch_python, options.jax_python
        self.jobs = HERE / "peer_jobs.py"

    def weights(self, blocks: int) -> Path:
        """Of the official model, with that many Evoformer blocks, in AlphaFold's format."""
        run, file = self.inputs.folder / "run", self.inputs.folder / "params.npz"
        data = self.inputs.data_folder(self.inputs.chains(1))
        config = self.inputs.text("official.yaml", ["train: {steps: 1, max_recycles: 0}"])
        settings = [f"model.evoformer.blocks={blocks}", f"data.root={data}", "data.crop_size=8"]
        programs.run(self.pleat, "train", config, *settings, "--out", run)
        programs.run(self.pleat, "export", run, "--format", "alphafold", "--out", file)
        return file

    def train(self, steps: int) -> Race:
        config = self.inputs.text("model.yaml", [STEP_SMALL])
        data = self.inputs.data_folder(self.inputs.chains(20))
        ours: Command = ["train", config, f"data.root={data}", f"train.steps={steps}", "--out", "o"]
        theirs = [self.torch, HERE / "time_openfold.py", "step-small", "--threads", "1"]
        return Race(ours, "OpenFold's steps", [theirs], model_runs=steps)

    def prepare(self, chains: int) -> Race:
        data = self.inputs.data_folder(self.inputs.chains(chains))
        theirs = [self.torch, self.jobs, "openfold_features", data]
        return Race(["prepare", data], "OpenFold's parsers", [theirs])

    def predict(self, residues: int) -> Race:
        name = self.inputs.chain_near(residues)
        template = self.inputs.save(self.inputs.structure(name), "own.pdb")
        ours: Command = ["predict", self.inputs.alignment(name, 2000), "--weights", self.weights(2)]
        ours += [f"--template={template}"] * 4
        ours += ["predict.extra_rows=1024", "--recycles=0", "--out", "o"]
        theirs = [self.jax, HERE / "time_jax.py", "predict", "--blocks=2", "--chunk=8"]
        theirs += [f"--residues={self.inputs.lengths()[name]}", "--threads=1", "--repeats=1"]
        return Race(ours, "JAX's pass", [theirs], model_runs=1)

    def eval_weights(self, chains: int) -> Race:
        data, run = self.inputs.data_folder(self.inputs.chains(chains)), self.inputs.folder / "run"
        programs.run(
            self.pleat, "train", "small", f"data.root={data}", "train.steps=1", "--out", run
        )
        return Race(["eval", "--weights", run, "--data", data, "--out", "o"])

    def eval_predictions(self, pairs: int) -> Race:
        files = [
            self.inputs.pair(self.inputs.structure(name), f"chain{i}")
            for i, name in enumerate(self.inputs.chains(pairs))
        ]
        models, natives = (file.parent for file in files[0])
        ours: Command = ["eval", "--predictions", models, "--natives", natives, "--out", "o"]
        return Race(ours, "TMscore", [["TMscore", *pair] for pair in files])

    def score_chain(self, residues: int) -> Race:
        names = [self.inputs.chain_near(130)] * round(residues / 130)
        pair = self.inputs.pair(self.inputs.row_of(names, joined=True))
        return Race(["score", *pair], "TMscore", [["TMscore", *pair]])

    def score_complex(self, chains: int) -> Race:
        pair = self.inputs.pair(self.inputs.row_of(self.inputs.chains(chains)))
        return Race(
            ["score", *pair], "DockQ", [[sys.executable, "-m", "DockQ", *pair, "--n_cpu", "1"]]
        )

    def relax(self, residues: int) -> Race:
        model = self.inputs.save(self.inputs.structure(self.inputs.chain_near(residues)), "in.pdb")
        theirs = [self.jax, HERE / "relaxation.py", model, "--out", self.inputs.folder / "out.pdb"]
        return Race(["relax", model, "--out", "o.pdb"], "AlphaFold", [theirs])

    def export(self, blocks: int) -> Race:
        file, out = self.weights(blocks), self.inputs.folder / "out.pt"
        theirs = [self.torch, self.jobs, "openfold_import", str(blocks), file, out]
        return Race(["export", file, "--format", "openfold", "--out", "o.pt"], "OpenFold", [theirs])

    def inspect_structure(self, chains: int) -> Race:
        file = self.inputs.save(self.inputs.row_of(self.inputs.chains(chains)), "entry.cif")
        return Race(
            ["inspect", file], "gemmi", [[sys.executable, self.jobs, "gemmi_sequences", file]]
        )

    def inspect_alignment(self, rows: int) -> Race:
        file = self.inputs.alignment(self.inputs.chain_near(270), rows)
        theirs = [self.jax, self.jobs, "alphafold_alignment", file]
        return Race(["inspect", file], "AlphaFold's parser", [theirs])

    def beside_vienna(self, command: str, job: str, file: Path) -> Race:
        return Race(["rna", command, file], "ViennaRNA", [[sys.executable, self.jobs, job, file]])

    def rna_fold(self, bases: int) -> Race:
        return self.beside_vienna("fold", "vienna_fold", self.inputs.rna_sequence(bases))

    def rna_eval(self, structures: int) -> Race:
        return self.beside_vienna("eval", "vienna_fold", self.inputs.rna_structures(structures))

    def rna_energy(self, structures: int) -> Race:
        return self.beside_vienna("energy", "vienna_energy", self.inputs.rna_structures(structures))

    def rna_train(self, structures: int) -> Race:
        data = f"data.structures={self.inputs.rna_structures(structures)}"
        return Race(["rna", "train", "rna_likelihood", data, "likelihood.epochs=1", "--out", "o"])


# The small size, and what it counts.
CASES: dict[Callable[[Races, int], Race], tuple[int, str]] = {
    Races.train: (7, "steps"),
    Races.prepare: (23, "chains"),
    Races.predict: (40, "residues"),
    Races.eval_weights: (3, "chains"),
    Races.eval_predictions: (31, "pairs"),
    Races.score_chain: (130, "residues"),
    Races.score_complex: (2, "chains"),
    Races.relax: (40, "residues"),
    Races.export: (5, "blocks"),
    Races.inspect_structure: (2, "chains"),
    Races.inspect_alignment: (7000, "rows"),
    Races.rna_fold: (170, "bases"),
    Races.rna_eval: (19, "structures"),
    Races.rna_energy: (230, "structures"),
    Races.rna_train: (50, "structures"),
}


def typical_seconds(run: Callable[[], float]) -> float:
    """The median of as many runs as take a second, up to nine."""
    seconds = [run()]
    while sum(seconds) < 1 and len(seconds) < 9:
        seconds.append(run())
    return statistics.median(seconds)


def time_pleat(pleat: str, race: Race) -> tuple[float, float]:
    """Seconds and peak MiB, each time with an empty cache. GNU time adds no memory of Python's."""
    with tempfile.TemporaryDirectory() as scratch:
        peak = Path(scratch, "peak")

        def run() -> float:
            folder = tempfile.mkdtemp(dir=scratch)
            place = ["env", "-C", folder, f"PLEAT_CACHE={folder}/cache"]
            return programs.run_timed(*place, "time", "-f", "%M", "-o", peak, pleat, *race.ours)[1]

        return typical_seconds(run), int(peak.read_text()) / 1024


def time_peer(race: Race) -> float:
    if race.model_runs:
        return race.model_runs * float(json.loads(programs.run(*race.theirs[0]))["seconds"])
    return typical_seconds(lambda: sum(programs.run_timed(*command)[1] for command in race.theirs))


def main() -> None:
    by_name = {case.__name__.replace("_", "-"): case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path, help="the folder with proteins/ and rna/")
    parser.add_argument("--cases", nargs="+", choices=by_name, default=list(by_name))
    parser.add_argument("--seed", type=int, default=0, help="another draws other inputs")
    parser.add_argument("--no-peers", action="store_true")
    programs.add_pleat_option(parser)
    parser.add_argument("--torch-python", default=sys.executable, help="with OpenFold")
    parser.add_argument("--jax-python", default=sys.executable, help="with AlphaFold and OpenMM")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENMM_CPU_THREADS="1")

    print("| command | size | Pleat, s | MiB | peer | s | gain |\n|---|--:|--:|--:|---|--:|--:|")
    for name in options.cases:
        small, unit = CASES[by_name[name]]
        for size in (small, 10 * small):
            with tempfile.TemporaryDirectory() as folder:
                inputs = Inputs(
                    options.reference.resolve(), Path(folder), random.Random(options.seed)
                )
                race = by_name[name](Races(options, inputs), size)
                seconds, mib = time_pleat(options.pleat, race)
                row = f"| `{name}` | {size:,} {unit} | {seconds:.3g} | {mib:,.0f} |"
                if race.theirs and not options.no_peers:
                    theirs = time_peer(race)
                    row += f" {race.peer} | {theirs:.3g} | {theirs / seconds:.1f}× |"
                print(row, flush=True)


if __name__ == "__main__":
    main()
