"""Times a peer on `pleat bench diffusion` or `diffusion-sampling`, and prints one JSON object."""

import argparse
import math
import sys
from contextlib import redirect_stdout
from typing import Any
from unittest import mock

import atom_peers
import cases
import diffusion_peers
import numpy as np
import torch
import torch_timing
from atom_peers import Inputs
from diffusion_peers import DATA_DEVIATION, Sizes
from torch import Tensor

TOKEN_SPACING = 5.2  # Å
SAMPLES = {"diffusion": 4, "diffusion-sampling": 5}
SAMPLER_STEPS = 4


def compact_structure(inputs: Inputs) -> Inputs:
    """Atoms scattered about tokens that fill a cube as densely as a protein's residues do."""
    token, tokens = inputs["token"], len(inputs["chain"])
    side = math.ceil(math.cbrt(tokens))
    cell = torch.stack([token % side, token // side % side, token // side**2], 1)
    return {
        "positions": TOKEN_SPACING * cell + inputs["position"],
        "mask": inputs["mask"],
        "is_nucleotide": torch.zeros(tokens),
        "is_ligand": torch.zeros(tokens),
        "token_bonds": torch.zeros(tokens, tokens),
    }


class Protenix(diffusion_peers.Protenix):
    """With its caches, fused biases and in-place sampling, and all samples in one chunk."""

    def __init__(self, sizes: Sizes, inputs: Inputs) -> None:
        from protenix.model.loss import compute_lddt_mask

        super().__init__(sizes, inputs)
        self.truth = compact_structure(inputs)
        self.no_atom = torch.zeros_like(inputs["mask"])
        distances = torch.cdist(self.truth["positions"], self.truth["positions"])
        self.near = compute_lddt_mask(distances, torch.ones_like(distances), self.no_atom)

    def loss(self, samples: int) -> Any:
        from protenix.model.generator import TrainingNoiseSampler, sample_diffusion_training
        from protenix.model.loss import MSELoss, SmoothLDDTLoss

        positions, mask = self.truth["positions"], self.truth["mask"]
        labels = {"coordinate": positions, "coordinate_mask": mask}
        _, denoised, levels = sample_diffusion_training(
            TrainingNoiseSampler(), self.module, labels, N_sample=samples, **self.arguments()
        )
        weights = levels**-2 + DATA_DEVIATION**-2
        error = MSELoss()(denoised, positions, mask, *3 * [self.no_atom], per_sample_scale=weights)
        return error + SmoothLDDTLoss().sparse_forward(denoised, positions, self.near)

    def sample(self, samples: int, steps: int) -> Any:
        from protenix.model.generator import InferenceNoiseScheduler, sample_diffusion

        return sample_diffusion(
            self.module,
            noise_schedule=InferenceNoiseScheduler()(steps, self.no_atom.device),
            N_sample=samples,
            inplace_safe=True,
            **self.arguments(in_place=True),
        )


def with_two_axes(tensors: dict[str, Any]) -> dict[str, Any]:
    """One for the batch and one for the samples."""
    return {
        name: with_two_axes(x) if isinstance(x, dict) else x[None, None]
        for name, x in tensors.items()
    }


class OpenFold3:
    """Without chunks or recomputation. It has no caches."""

    def __init__(self, sizes: Sizes, inputs: Inputs) -> None:
        self.module, self.config = diffusion_peers.openfold3(sizes)
        batch = diffusion_peers.openfold3_labels(inputs, compact_structure(inputs))
        batch |= diffusion_peers.places(inputs)
        batch["loss_weights"] = {
            name: torch.tensor(float(name != "bond")) for name in ("mse", "bond", "smooth_lddt")
        }
        named = {"si_input": "single_inputs", "si_trunk": "trunk_single", "zij_trunk": "trunk_pair"}
        self.inputs = {"batch": batch} | {theirs: inputs[ours] for theirs, ours in named.items()}

    def arguments(self) -> dict[str, Any]:
        return {**with_two_axes(self.inputs), "use_conditioning": True}

    def loss(self, samples: int) -> Any:
        from openfold3.core.loss.diffusion import diffusion_loss
        from openfold3.core.model.structure.augmentation import centre_random_augmentation

        arguments = self.arguments()
        batch = arguments["batch"]
        mask = batch["atom_mask"]
        copies = batch["ground_truth"]["atom_positions"].expand(1, samples, -1, -1)
        levels: Tensor = DATA_DEVIATION * (1.5 * mask.new_empty(1, samples).normal_() - 1.2).exp()
        noise = levels[..., None, None] * torch.randn_like(copies)
        noisy = centre_random_augmentation(copies, mask) + noise
        denoised = self.module(
            xl_noisy=noisy, token_mask=batch["token_mask"], atom_mask=mask, t=levels, **arguments
        )
        return diffusion_loss(batch, denoised, levels, DATA_DEVIATION)[0]

    def sample(self, samples: int, steps: int) -> Any:
        from openfold3.core.model.structure import diffusion_module

        arguments = self.arguments()
        device = arguments["si_input"].device
        schedule = diffusion_module.create_noise_schedule(
            steps, **self.config.noise_schedule, dtype=torch.float32, device=device
        )
        sampler = diffusion_module.SampleDiffusion(
            **self.config.sample_diffusion, diffusion_module=self.module
        )
        return sampler(noise_schedule=schedule, no_rollout_samples=samples, **arguments)


PEERS: dict[str, type[OpenFold3 | Protenix]] = {"openfold3": OpenFold3, "protenix": Protenix}


def command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=list(SAMPLES))
    parser.add_argument("--peer", choices=list(PEERS), default="protenix")
    parser.add_argument("--atoms", type=cases.positive, default=1024)
    parser.add_argument("--blocks", type=cases.positive, default=Sizes.blocks, help="of tokens")
    parser.add_argument("--samples", type=cases.positive)
    parser.add_argument("--steps", type=cases.positive, help="of the sampler")
    cases.add_clock_options(parser)
    torch_timing.add_compile_option(parser)
    return parser.parse_args()


def main() -> None:
    options = command_line()
    cases.refuse_unread_sizes(options, options.case)
    torch_timing.start(options.threads)
    torch.set_default_device(options.device)
    training = options.case == "diffusion"
    samples = options.samples or SAMPLES[options.case]
    steps = options.steps or SAMPLER_STEPS
    sizes = Sizes(blocks=options.blocks)
    token = torch.arange(options.atoms) // cases.ATOMS_PER_TOKEN
    inputs = diffusion_peers.random_inputs(sizes, token, token, samples)
    # Both peers take longer to draw their first weights, which are replaced, than to run.
    no_draws = mock.patch("scipy.stats.truncnorm.rvs", lambda size, **_: np.zeros(size, np.float32))
    with no_draws, redirect_stdout(sys.stderr):
        peer = PEERS[options.peer](sizes, inputs)
    module = peer.module.train(training)
    atom_peers.randomize(module)
    if options.compile:
        module.compile()
    parameters = [x for x in module.parameters() if x.requires_grad]
    trunk = [inputs[name] for name in ("single_inputs", "trunk_single", "trunk_pair")]

    def run() -> None:
        with (
            redirect_stdout(sys.stderr),
            torch.set_grad_enabled(training),
            torch_timing.mixed_precision(options.device),
        ):
            result = peer.loss(samples) if training else peer.sample(samples, steps)
        if training:
            torch.autograd.grad(result, parameters + trunk)

    torch_timing.report(options, cases.Workload(run, sum(x.numel() for x in parameters)))


if __name__ == "__main__":
    main()
