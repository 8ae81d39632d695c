"""Times a peer on `pleat bench atom-encoder`, and prints one JSON object."""

import argparse
import os

import atom_peers
import cases
import torch

ATOMS_PER_TOKEN = 8


def command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=list(atom_peers.PEERS), default="openfold3")
    parser.add_argument("--atoms", type=cases.positive, default=4096)
    parser.add_argument("--no-trunk", action="store_true", help="no trunk or noisy positions")
    parser.add_argument("--compile", action="store_true", help="use torch.compile")
    parser.add_argument("--threads", type=cases.positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=cases.positive, default=3, help="timed runs")
    return parser.parse_args()


def main() -> None:
    options = command_line()
    cases.keep_freed_memory()
    torch.set_flush_denormal(True)
    torch.set_num_threads(options.threads)
    torch.set_default_device(options.device)
    torch.manual_seed(0)

    on_gpu = options.device == "cuda"
    sizes = atom_peers.Sizes(False, token_channels=384) if options.no_trunk else atom_peers.Sizes()
    token = torch.arange(options.atoms) // ATOMS_PER_TOKEN
    inputs = atom_peers.random_inputs(sizes, token, space=token)
    encoder, arguments = atom_peers.PEERS[options.peer](sizes, inputs)
    atom_peers.randomize(encoder)
    torch.set_default_device(None)  # while set, it slows every call
    forward = torch.compile(encoder) if options.compile else encoder
    variables = [*encoder.parameters(), *(x for x in inputs.values() if x.requires_grad)]

    def run() -> None:
        with torch.autocast("cuda", torch.bfloat16, enabled=on_gpu):
            tokens = forward(**arguments)[0]
        torch.autograd.grad(tokens, variables, torch.ones_like(tokens))
        if on_gpu:
            torch.cuda.synchronize()

    if options.compile:
        cases.compile_first(run)
    seconds = cases.median_seconds(run, options.repeats)
    peak_bytes = torch.cuda.max_memory_allocated() if on_gpu else cases.peak_resident_bytes()
    cases.report(cases.Case(), seconds, peak_bytes, sum(x.numel() for x in encoder.parameters()))


if __name__ == "__main__":
    main()
