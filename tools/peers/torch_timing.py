"""The options and the clock of the scripts that time OpenFold3 and Protenix."""

import argparse
import os
from collections.abc import Callable, Iterable

import cases
import torch


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--compile", action="store_true", help="use torch.compile")
    parser.add_argument("--threads", type=cases.positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=cases.positive, default=3, help="timed runs")


def start(options: argparse.Namespace) -> None:
    """Tensors are made on the chosen device from here until `report`."""
    cases.keep_freed_memory()
    torch.set_flush_denormal(True)
    torch.set_num_threads(options.threads)
    torch.set_default_device(options.device)
    torch.manual_seed(0)


def mixed_precision(options: argparse.Namespace) -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, enabled=options.device == "cuda")


def report(
    options: argparse.Namespace, run: Callable[[], None], parameters: Iterable[torch.Tensor]
) -> None:
    torch.set_default_device(None)  # while set, it slows every call
    on_gpu = options.device == "cuda"

    def run_to_end() -> None:
        run()
        if on_gpu:
            torch.cuda.synchronize()

    if options.compile:
        cases.compile_first(run_to_end)
    seconds = cases.median_seconds(run_to_end, options.repeats)
    peak_bytes = torch.cuda.max_memory_allocated() if on_gpu else cases.peak_resident_bytes()
    cases.report(cases.Case(), seconds, peak_bytes, sum(x.numel() for x in parameters))
