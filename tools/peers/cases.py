"""The cases of `pleat bench`, and the command line and clock that the peers' scripts share."""

import argparse
import ctypes
import json
import os
import resource
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

GRADIENT_CLIP = 0.1
LEARNING_RATE = 1e-3
ADAM_EPSILON = 1e-6
AVERAGE_DECAY = 0.999

ATOMS_PER_TOKEN = 8

SAMPLE_CROP = 256
SAMPLE_ALIGNMENT_ROWS = 2048

# Options of mallopt, from glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8


@dataclass(frozen=True)
class Case:
    """Sizes of a case. The defaults, and every width not named here, are AlphaFold's."""

    residues: int = 256
    rows: int = 128
    extra_rows: int = 1024
    templates: int = 4
    blocks: int = 48
    extra_blocks: int = 4
    pair_width: int = 128  # also that of the triangle multiplications
    msa_width: int = 256
    single_width: int = 384  # also that of the structure module
    recycles: tuple[int, ...] = (0,)  # a timed run takes one step for each; the mean is reported
    recompute: bool = False
    multimer: bool = False  # with two chains


CASES = {
    "triangle-attention": Case(),
    "triangle-multiplication": Case(),
    "evoformer-block": Case(),
    "template-block": Case(),
    "structure-module": Case(),
    "step-small": Case(
        residues=64,
        rows=32,
        extra_rows=64,
        templates=0,
        blocks=4,
        extra_blocks=1,
        pair_width=64,
        msa_width=64,
        single_width=128,
    ),
    "step-wide": Case(residues=128, extra_rows=512, blocks=4, extra_blocks=1),
    "predict": Case(rows=512),
    "predict-complex": Case(rows=508, extra_rows=2048, multimer=True),
    "step-full": Case(rows=124, recycles=(0, 1, 2, 3), recompute=True),
    "sample": Case(residues=300, rows=124, templates=0, recycles=(3,)),
}
PREDICTIONS = frozenset(["predict", "predict-complex"])

# The options that change each case's size, as in tools/bench/cases.cpp.
SIZE_OPTIONS = {
    "triangle-attention": ("residues", "width"),
    "triangle-multiplication": ("residues", "width"),
    "evoformer-block": ("residues", "width"),
    "template-block": ("residues",),
    "structure-module": ("residues", "width"),
    "atom-encoder": ("atoms", "no_trunk"),
    "diffusion": ("atoms", "blocks", "samples"),
    "diffusion-sampling": ("atoms", "blocks", "samples", "steps"),
    "step-small": ("residues", "width", "blocks"),
    "step-wide": ("residues", "width", "blocks"),
    "step-full": ("residues", "width", "blocks"),
    "predict": ("residues", "width", "blocks"),
    "predict-complex": ("residues", "width", "blocks"),
    "sample": ("residues",),
}


@dataclass(frozen=True)
class Workload:
    run: Callable[[], object]
    parameters: int


def heterodimer(residues: int) -> dict[str, list[int]]:
    """The multimer's features that cut so many residues into two different chains."""
    first, second = residues // 2, residues - residues // 2
    chain = [1] * first + [2] * second
    index = [*range(first), *range(second)]
    return {"residue_index": index, "asym_id": chain, "entity_id": chain, "sym_id": [1] * residues}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_clock_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=positive, default=3, help="timed runs after warm-up")


def command_line(description: str | None, names: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("case", choices=list(names))
    parser.add_argument("--residues", type=positive)
    parser.add_argument("--blocks", type=positive, help="depth of the Evoformer")
    parser.add_argument("--width", type=positive, help="pair channels; the others follow")
    add_clock_options(parser)
    parser.add_argument("--recompute", action="store_true", help="in steps, to save memory")
    parser.add_argument("--chunk", type=positive, help="rows that a prediction takes at a time")
    return parser


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def refuse_unread_sizes(options: argparse.Namespace, *chosen: str) -> None:
    """Ends the script if a size is given that none of the chosen cases has."""
    every = {name for names in SIZE_OPTIONS.values() for name in names}
    for name in sorted(every.difference(*(SIZE_OPTIONS[case] for case in chosen))):
        if vars(options).get(name):
            raise SystemExit(f"{flag(name)} is no option of {' or '.join(chosen)}")


def chosen_case(options: argparse.Namespace) -> Case:
    refuse_unread_sizes(options, options.case)
    case = CASES[options.case]
    if width := options.width:
        case = replace(case, pair_width=width, msa_width=2 * width, single_width=3 * width)
    return replace(
        case,
        residues=options.residues or case.residues,
        blocks=options.blocks or case.blocks,
        recompute=options.recompute or case.recompute,
    )


def keep_freed_memory() -> None:
    """By default glibc unmaps each large tensor, and the next one faults its pages in again."""
    libc = ctypes.CDLL("libc.so.6")
    libc.mallopt(M_TRIM_THRESHOLD, -1)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_ARENA_MAX, 1)  # other threads' arenas map whatever exceeds 64 MiB


def compile_first(run: Callable[[], object]) -> None:
    """Runs once, then forgets the compiler's memory, which is no part of the case's peak."""
    run()
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak resident size; see proc(5)


def median_seconds(run: Callable[[], object], repeats: int) -> float:
    """`run` must wait for its result. A first, untimed call warms up."""
    run()
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def peak_resident_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def report(seconds: float, peak_bytes: int, parameters: int) -> None:
    figures = {"seconds": seconds, "peak_mib": peak_bytes / 2**20}
    print(json.dumps({**figures, "parameters": parameters}))
