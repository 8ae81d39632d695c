"""Times `pleat bench` and every importable peer in turns, and prints a Markdown table."""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cases
import programs

FOLDER = Path(__file__).parent
PLEAT = "Pleat"
ATOM_ENCODER = "atom-encoder"

Figures = dict[str, float]  # seconds, peak_mib and parameters


@dataclass(frozen=True)
class Peer:
    title: str
    interpreter: str  # the option that names its Python
    package: str  # what that Python must be able to import
    script: str
    cases: frozenset[str]
    flags: tuple[str, ...] = ()


MODEL_CASES = frozenset(cases.CASES) - {"sample"}
ATOM_CASES = frozenset([ATOM_ENCODER])
DIFFUSION_CASES = frozenset(["diffusion", "diffusion-sampling"])
# Whether chunks that fit the cache beat whole tensors depends on the machine, so both are timed.
CHUNKED = (cases.PREDICTIONS, ("--chunk=8",))
OPENFOLD = ("torch_python", "openfold", "time_openfold.py")
JAX = ("jax_python", "alphafold.model.modules", "time_jax.py")
ATOMS = ("torch_python", "openfold3", "atom_encoder.py")
OPENFOLD3 = ("torch_python", "openfold3", "time_diffusion.py", DIFFUSION_CASES)
PROTENIX = ("torch_python", "protenix, rdkit", "time_diffusion.py", DIFFUSION_CASES)
PEERS = {
    "openfold": Peer("OpenFold", *OPENFOLD, frozenset(cases.CASES)),
    "openfold-compiled": Peer("OpenFold, compiled", *OPENFOLD, MODEL_CASES, ("--compile",)),
    "openfold-chunked": Peer("OpenFold, chunked", *OPENFOLD, *CHUNKED),
    "jax": Peer("JAX", *JAX, MODEL_CASES),
    "jax-chunked": Peer("JAX, chunked", *JAX, *CHUNKED),
    "openfold3": Peer("OpenFold3", *ATOMS, ATOM_CASES),
    "openfold3-compiled": Peer("OpenFold3, compiled", *ATOMS, ATOM_CASES, ("--compile",)),
    "openfold3-diffusion": Peer("OpenFold3", *OPENFOLD3, ("--peer=openfold3",)),
    "protenix": Peer("Protenix", *PROTENIX, ("--peer=protenix",)),
}


def command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=list(cases.SIZE_OPTIONS), metavar="CASE")
    programs.add_pleat_option(parser)
    parser.add_argument("--torch-python", default=sys.executable, help="for the peers in PyTorch")
    parser.add_argument("--jax-python", default=sys.executable, help="for DeepMind's code")
    parser.add_argument("--peers", nargs="+", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--rounds", type=cases.positive, default=3, help="processes for each")
    parser.add_argument("--peer-options", default="", help="for example --peer-options=--recompute")
    passed_on = parser.add_argument_group("passed on, for the cases that have them")
    for name in ("residues", "blocks", "width", "atoms", "samples", "steps", "threads", "repeats"):
        passed_on.add_argument(f"--{name}", type=cases.positive)
    passed_on.add_argument("--device", choices=["cpu", "cuda"])
    passed_on.add_argument("--no-trunk", action="store_true")
    return parser.parse_args()


def case_options(case: str, options: argparse.Namespace) -> list[str]:
    names = (*cases.SIZE_OPTIONS[case], "threads", "device", "repeats")
    given = {cases.flag(name): value for name in names if (value := vars(options)[name])}
    return [flag if value is True else f"{flag}={value}" for flag, value in given.items()]


def commands(case: str, options: argparse.Namespace) -> dict[str, list[str]]:
    """The command of each contender, by title."""
    shared = case_options(case, options)
    # As the peers: by itself Pleat predicts in float32.
    precision = ["--precision=bfloat16"] if options.device == "cuda" else []
    found = {PLEAT: [options.pleat, "bench", case, "--json", *precision, *shared]}
    for peer in (PEERS[name] for name in options.peers if case in PEERS[name].cases):
        python = vars(options)[peer.interpreter]
        if subprocess.run([python, "-c", f"import {peer.package}"], capture_output=True).returncode:
            print(f"{peer.title} is left out: {python} cannot import it", file=sys.stderr)
            continue
        own = [] if case == ATOM_ENCODER else [case]
        own += shlex.split(options.peer_options) if case in cases.CASES else []
        found[peer.title] = [python, str(FOLDER / peer.script), *peer.flags, *own, *shared]
    return found


def measure(case: str, options: argparse.Namespace) -> dict[str, Figures]:
    """Medians over the rounds. Taking turns spreads the machine's drift over all contenders."""
    contenders = commands(case, options)
    runs: dict[str, list[Figures]] = {title: [] for title in contenders}
    for _ in range(options.rounds):
        for title, command in contenders.items():
            runs[title].append(json.loads(programs.run(*command)))
            print(f"{case}, {title}: {runs[title][-1]['seconds']:.3g} s", file=sys.stderr)
    names = ("seconds", "peak_mib", "parameters")
    return {
        title: {name: statistics.median(run[name] for run in rounds) for name in names}
        for title, rounds in runs.items()
    }


def table_rows(case: str, results: dict[str, Figures]) -> list[str]:
    peers = [figures["seconds"] for title, figures in results.items() if title != PLEAT]
    rows = []
    for title, figures in results.items():
        cells = (
            f"`{case}`",
            title,
            f"{figures['seconds']:.3g}",
            f"{figures['peak_mib']:,.0f}",
            f"{figures['parameters']:,.0f}",
            f"{min(peers) / figures['seconds']:.2f}×" if peers else "no peer",
        )
        rows.append(f"| {' | '.join(cells)} |")
    return rows


def main() -> None:
    options = command_line()
    cases.refuse_unread_sizes(options, *options.cases)
    print("| case | engine | seconds | peak MiB | parameters | speed over the fastest peer |")
    print("|---|---|--:|--:|--:|--:|", flush=True)
    for case in options.cases:
        print(*table_rows(case, measure(case, options)), sep="\n", flush=True)


if __name__ == "__main__":
    main()
