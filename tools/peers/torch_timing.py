"""The settings and the clock of the scripts that time a peer in PyTorch."""

import argparse

import cases
import torch
from cases import Workload


def add_compile_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--compile", action="store_true", help="use torch.compile")


def start(threads: int) -> None:
    cases.keep_freed_memory()
    torch.set_flush_denormal(True)
    torch.set_num_threads(threads)
    torch.manual_seed(0)


def mixed_precision(device: str) -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, enabled=device == "cuda")


def report(options: argparse.Namespace, workload: Workload, steps: int = 1) -> None:
    """Prints the time of one of the `steps` that a run takes."""
    torch.set_default_device(None)  # while set, it slows every call
    on_gpu = options.device == "cuda"

    def run_to_end() -> None:
        workload.run()
        if on_gpu:
            torch.cuda.synchronize()

    if options.compile:
        cases.compile_first(run_to_end)
    seconds = cases.median_seconds(run_to_end, options.repeats)
    peak_bytes = torch.cuda.max_memory_allocated() if on_gpu else cases.peak_resident_bytes()
    cases.report(seconds / steps, peak_bytes, workload.parameters)
