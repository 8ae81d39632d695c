"""The cases of `pleat bench`, built from OpenFold's own modules, losses and feature pipeline."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import cases
import numpy as np
import torch
from cases import Case, Workload
from openfold.config import model_config
from openfold.data.feature_pipeline import np_example_to_features
from openfold.model.evoformer import EvoformerStack
from openfold.model.model import AlphaFold
from openfold.model.structure_module import StructureModule
from openfold.model.template import TemplatePairStackBlock
from openfold.np import residue_constants
from openfold.utils.loss import AlphaFoldLoss
from torch import Tensor, nn
from torch_timing import mixed_precision

Config = Any  # OpenFold's ConfigDict
MSA_HEADS, PAIR_HEADS = 8, 4

# A module, a function of its inputs that calls it, and the shapes of those inputs.
Module = tuple[nn.Module, Callable[..., list[Tensor]], list[tuple[int, ...]]]


def configure(case: Case, chunk: int | None) -> Config:
    config = model_config("model_1_multimer_v3" if case.multimer else "initial_training")
    config.globals.update(c_z=case.pair_width, c_m=case.msa_width, c_s=case.single_width)
    config.globals.update(chunk_size=chunk, blocks_per_ckpt=1 if case.recompute else None)
    evoformer, extra = config.model.evoformer_stack, config.model.extra_msa.extra_msa_stack
    evoformer.update(no_blocks=case.blocks, c_hidden_msa_att=case.msa_width // MSA_HEADS)
    extra.update(no_blocks=case.extra_blocks, ckpt=case.recompute)
    for stack in (evoformer, extra):
        stack.update(c_hidden_mul=case.pair_width, c_hidden_pair_att=case.pair_width // PAIR_HEADS)
    evoformer.tune_chunk_size = False  # shared by every stack; it would override `chunk`
    config.model.template.enabled = case.templates > 0
    config.loss.violation.weight = 1.0
    config.loss.experimentally_resolved.weight = 0.01
    config.data.common.max_recycling_iters = max(case.recycles)
    config.data.train.update(
        crop_size=case.residues,
        max_msa_clusters=case.rows,
        max_extra_msa=case.extra_rows,
        max_templates=case.templates,
        subsample_templates=False,
        block_delete_msa=False,
    )
    if case.multimer:
        config.model.template.c_z = config.model.template.template_pair_embedder.c_in = (
            case.pair_width
        )
        config.data.predict.update(
            max_msa_clusters=case.rows, max_extra_msa=case.extra_rows, crop_size=case.residues
        )
    del config.data.train.max_distillation_msa_clusters
    return config


def parsed_chain(residues: int, rows: int, templates: int) -> dict[str, Any]:
    """What OpenFold's parsers would give for a random walk and an alignment of its mutants."""
    rng = np.random.default_rng(0)
    aatype = rng.integers(0, 20, residues)
    one_hot = np.eye(21, dtype=np.float32)[aatype]
    to_hhblits = np.argsort(residue_constants.MAP_HHBLITS_AATYPE_TO_OUR_AATYPE)
    mutated = rng.random((rows, residues)) < 0.4
    mutated[0] = False
    mask = residue_constants.restype_atom37_mask[aatype]

    def atoms() -> Any:
        trace = np.cumsum(rng.normal(0, 2.2, (residues, 1, 3)), axis=0)
        return np.float32((trace + rng.normal(size=(residues, 37, 3))) * mask[..., None])

    def tiled(array: Any) -> Any:
        return np.repeat(array[None], templates, axis=0)

    return {
        "aatype": one_hot,
        "residue_index": np.arange(residues),
        "seq_length": np.full(residues, residues),
        "between_segment_residues": np.zeros(residues, np.int32),
        "msa": to_hhblits[np.where(mutated, rng.integers(0, 22, mutated.shape), aatype)],
        "deletion_matrix": np.float32(mutated & (rng.random(mutated.shape) < 0.2)),
        "num_alignments": np.full(residues, rows),
        "all_atom_positions": atoms(),
        "all_atom_mask": mask,
        "resolution": np.float32([2.0]),
        "is_distillation": np.float32(0),
        "template_aatype": tiled(np.eye(22, dtype=np.float32)[to_hhblits[aatype]]),
        "template_all_atom_positions": tiled(atoms()),
        "template_all_atom_mask": tiled(mask),
        "template_sum_probs": np.ones((templates, 1), np.float32),
    }


def sample_workload(case: Case, config: Config) -> Workload:
    config.data.train.crop_size = cases.SAMPLE_CROP
    chain = parsed_chain(case.residues, cases.SAMPLE_ALIGNMENT_ROWS, case.templates)
    return Workload(partial(np_example_to_features, chain, config.data, "train"), parameters=0)


def merged_dimer(chain: dict[str, Any]) -> dict[str, Any]:
    """What the multimer's pipeline would give, if `chain` were two."""
    dimer = cases.heterodimer(len(chain["aatype"]))
    return {
        **chain,
        **{name: np.array(values) for name, values in dimer.items()},
        "aatype": chain["aatype"].argmax(-1),
        "template_aatype": chain["template_aatype"].argmax(-1),
        **{name: chain[name][0] for name in ("seq_length", "num_alignments")},
        "seq_mask": np.ones(len(chain["aatype"]), np.float32),
        "msa_mask": np.ones(chain["msa"].shape, np.float32),
    }


def random_batch(case: Case, config: Config, device: str) -> dict[str, Tensor]:
    """One sample, with a leading batch axis and a trailing axis of passes."""
    chain = parsed_chain(case.residues, case.rows + case.extra_rows, case.templates)
    if case.multimer:
        features = np_example_to_features(merged_dimer(chain), config.data, "predict", True)
    else:
        features = np_example_to_features(chain, config.data, "train")
    return {name: tensor[None].to(device) for name, tensor in features.items()}


@torch.no_grad()
def randomise(module: nn.Module, device: str) -> int:
    """Replaces the initial weights, many of them zero, and returns their count."""
    for name, weight in module.named_parameters():
        if weight.dim() > 1:
            weight.normal_(0, 1 / math.sqrt(weight.shape[1]))
        else:
            weight.normal_(1 if name.endswith("weight") else 0, 0.2)
    module.to(device)
    return sum(weight.numel() for weight in module.parameters())


def ones(like: Tensor) -> Tensor:
    return like.new_ones(like.shape[:-1])


def one_block(config: Config) -> Any:
    return EvoformerStack(**{**config.model.evoformer_stack, "no_blocks": 1}).blocks[0]


def pair_layer(name: str, case: Case, config: Config) -> Module:
    stack = one_block(config).pair_stack
    layer = stack.get_submodule(name)

    def forward(pair: Tensor) -> list[Tensor]:
        return [pair + stack.ps_dropout_row_layer(layer(pair, mask=ones(pair)))]

    return layer, forward, [(case.residues, case.residues, case.pair_width)]


def evoformer_block(case: Case, config: Config) -> Module:
    block = one_block(config)

    def forward(msa: Tensor, pair: Tensor) -> list[Tensor]:
        return list(block(msa, pair, ones(msa), ones(pair), _mask_trans=False))

    msa = (case.rows, case.residues, case.msa_width)
    return block, forward, [msa, (case.residues, case.residues, case.pair_width)]


def template_block(case: Case, config: Config) -> Module:
    block = TemplatePairStackBlock(**config.model.template.template_pair_stack)

    def forward(pair: Tensor) -> list[Tensor]:
        return [block(pair, ones(pair), _mask_trans=False)]

    return block, forward, [(1, case.residues, case.residues, config.globals.c_t)]


def structure_module(case: Case, config: Config) -> Module:
    module = StructureModule(**config.model.structure_module)

    def forward(single: Tensor, pair: Tensor) -> list[Tensor]:
        aatype = torch.arange(case.residues, device=single.device) % 20
        result = module({"single": single, "pair": pair}, aatype, ones(single))
        return [result["frames"], result["angles"], result["positions"][-1], result["single"]]

    single = (case.residues, case.single_width)
    return module, forward, [single, (case.residues, case.residues, case.pair_width)]


MODULES: dict[str, Callable[[Case, Config], Module]] = {
    "triangle-attention": partial(pair_layer, "tri_att_start"),
    "triangle-multiplication": partial(pair_layer, "tri_mul_out"),
    "evoformer-block": evoformer_block,
    "template-block": template_block,
    "structure-module": structure_module,
}


def module_workload(name: str, case: Case, config: Config, device: str, compiled: bool) -> Workload:
    module, forward, shapes = MODULES[name](case, config)
    parameters = randomise(module, device)
    forward = mixed_precision(device)(torch.compile(forward) if compiled else forward)
    dtype = torch.bfloat16 if device == "cuda" else torch.float32
    inputs = [
        torch.randn(shape, device=device, dtype=dtype, requires_grad=True) for shape in shapes
    ]
    output_gradients = [torch.randn_like(output) for output in forward(*inputs)]
    sources = [*inputs, *module.parameters()]
    return Workload(
        lambda: torch.autograd.grad(forward(*inputs), sources, output_gradients), parameters
    )


def whole_model(config: Config, compiled: bool) -> Any:
    """Compiles block by block, so that blocks of one kind share their code."""
    network = AlphaFold(config)
    if compiled:
        stacks = [module for module in network.modules() if hasattr(module, "blocks")]
        for block in [block for stack in stacks for block in stack.blocks]:
            block.compile()
        network.structure_module.compile()
    return network


def predict_workload(case: Case, config: Config, device: str, compiled: bool) -> Workload:
    network = whole_model(config, compiled).eval()
    parameters = randomise(network, device)
    predict = torch.no_grad()(mixed_precision(device)(network.forward))
    return Workload(partial(predict, random_batch(case, config, device)), parameters)


def step_workload(case: Case, config: Config, device: str, compiled: bool) -> Workload:
    network, criterion = whole_model(config, compiled), AlphaFoldLoss(config.loss)
    parameters = randomise(network, device)
    weights = list(network.parameters())
    average = [weight.detach().clone() for weight in weights]
    update_average = torch.optim.swa_utils.get_ema_multi_avg_fn(cases.AVERAGE_DECAY)
    optimiser = torch.optim.Adam(weights, cases.LEARNING_RATE, eps=cases.ADAM_EPSILON, fused=True)
    batch = random_batch(case, config, device)

    def run() -> None:
        for recycles in case.recycles:
            with mixed_precision(device):
                result = network({name: each[..., : recycles + 1] for name, each in batch.items()})
                loss = criterion(
                    result, {name: each[..., recycles] for name, each in batch.items()}
                )
            loss.backward()
            nn.utils.clip_grad_norm_(weights, cases.GRADIENT_CLIP, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            update_average(average, weights, None)

    return Workload(run, parameters)
