"""Times a peer on `pleat bench atom-encoder`, and prints one JSON object."""

import argparse

import atom_peers
import cases
import torch
import torch_timing


def command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=list(atom_peers.PEERS), default="openfold3")
    parser.add_argument("--atoms", type=cases.positive, default=4096)
    parser.add_argument("--no-trunk", action="store_true", help="no trunk or noisy positions")
    cases.add_clock_options(parser)
    torch_timing.add_compile_option(parser)
    return parser.parse_args()


def main() -> None:
    options = command_line()
    torch_timing.start(options.threads)
    torch.set_default_device(options.device)
    sizes = atom_peers.Sizes(False, token_channels=384) if options.no_trunk else atom_peers.Sizes()
    token = torch.arange(options.atoms) // cases.ATOMS_PER_TOKEN
    inputs = atom_peers.random_inputs(sizes, token, space=token)
    encoder, arguments = atom_peers.PEERS[options.peer](sizes, inputs)
    atom_peers.randomize(encoder)
    forward = torch.compile(encoder) if options.compile else encoder
    variables = [*encoder.parameters(), *(x for x in inputs.values() if x.requires_grad)]

    def run() -> None:
        with torch_timing.mixed_precision(options.device):
            tokens = forward(**arguments)[0]
        torch.autograd.grad(tokens, variables, torch.ones_like(tokens))

    torch_timing.report(options, cases.Workload(run, sum(x.numel() for x in encoder.parameters())))


if __name__ == "__main__":
    main()
