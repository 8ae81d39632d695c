"""Times DeepMind's JAX modules on a case of `pleat bench`, and prints one JSON object."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import alphafold_features as synthetic
import alphafold_model as model
import cases
import haiku as hk
import jax
import jax.numpy as jnp
import numpy as np
from alphafold.model import folding, modules, prng, utils
from alphafold_model import BLOCK, STRUCTURE, TRUNK, Arrays, Config, Parameters
from cases import Case, Workload

UNCHUNKED = 2**30
ADAM_BETAS = (0.9, 0.999)

# A module's forward function, and the shapes of the inputs that it takes.
Module = tuple[Callable[..., Any], list[tuple[int, ...]]]


def configure(case: Case, chunk: int | None, device: str) -> Config:
    settings = {
        "global_config.bfloat16": device == "cuda",
        "global_config.use_remat": case.recompute,
        "global_config.subbatch_size": chunk or UNCHUNKED,
        f"{TRUNK}.template.subbatch_size": UNCHUNKED,
        f"{TRUNK}.template.enabled": case.templates > 0,
        f"{TRUNK}.evoformer_num_block": case.blocks,
        f"{TRUNK}.extra_msa_stack_num_block": case.extra_blocks,
        f"{TRUNK}.pair_channel": case.pair_width,
        f"{TRUNK}.msa_channel": case.msa_width,
        f"{TRUNK}.seq_channel": case.single_width,
        f"{BLOCK}.outer_product_mean.chunk_size": chunk or case.residues,
        **model.each(
            BLOCK, model.TRIANGLE_MULTIPLICATIONS, num_intermediate_channel=case.pair_width
        ),
        f"{STRUCTURE}.num_channel": case.single_width,
    }
    if case.multimer:
        settings |= {f"{TRUNK}.num_msa": case.rows, f"{TRUNK}.num_extra_msa": case.extra_rows}
        return model.model_config("model_1_multimer_v3", settings)
    settings[f"{STRUCTURE}.compute_in_graph_metrics"] = False
    return model.model_config("model_1", settings)


def ones(like: Any) -> Any:
    """A full mask that XLA cannot fold away, as it could not a real one."""
    return jax.lax.optimization_barrier(jnp.ones(like.shape[:-1], like.dtype))


def pair_layer(kind: Any, name: str, case: Case, config: Config) -> Module:
    def forward(pair: Any) -> Any:
        layer = kind(config[BLOCK][name], config.global_config)
        key = prng.SafeKey(hk.next_rng_key())
        return modules.dropout_wrapper(layer, pair, ones(pair), key, config.global_config)

    return forward, [(case.residues, case.residues, case.pair_width)]


def evoformer_block(case: Case, config: Config) -> Module:
    def forward(msa: Any, pair: Any) -> Any:
        block = modules.EvoformerIteration(config[BLOCK], config.global_config, False, "block")
        return block({"msa": msa, "pair": pair}, {"msa": ones(msa), "pair": ones(pair)})

    msa = (case.rows, case.residues, case.msa_width)
    return forward, [msa, (case.residues, case.residues, case.pair_width)]


def template_block(case: Case, config: Config) -> Module:
    settings = config[model.TEMPLATE_BLOCK]
    settings.num_block = 1

    def forward(pair: Any) -> Any:
        return modules.TemplatePairStack(settings, config.global_config)(pair, ones(pair), True)

    width = settings.triangle_attention_ending_node.value_dim
    return forward, [(case.residues, case.residues, width)]


def structure_module(case: Case, config: Config) -> Module:
    sequence = synthetic.sequence_features(np.arange(case.residues) % 20)

    def forward(single: Any, pair: Any) -> Any:
        inputs = {"single": single.astype(jnp.float32), "pair": pair.astype(jnp.float32)}
        module = folding.StructureModule(config[STRUCTURE], config.global_config)
        result = module(inputs, jax.lax.optimization_barrier(sequence), is_training=True)
        angles = result["sidechains"]["angles_sin_cos"]
        return result["traj"], angles, result["final_atom14_positions"], result["representations"]

    single = (case.residues, case.single_width)
    return forward, [single, (case.residues, case.residues, case.pair_width)]


MODULES: dict[str, Callable[[Case, Config], Module]] = {
    "triangle-attention": partial(
        pair_layer, modules.TriangleAttention, "triangle_attention_starting_node"
    ),
    "triangle-multiplication": partial(
        pair_layer, modules.TriangleMultiplication, "triangle_multiplication_outgoing"
    ),
    "evoformer-block": evoformer_block,
    "template-block": template_block,
    "structure-module": structure_module,
}


def random_parameters(transformed: Any, *inputs: Any) -> Parameters:
    shapes = jax.eval_shape(transformed.init, jax.random.PRNGKey(0), *inputs)
    return dict(jax.device_put(model.random_parameters(shapes, np.random.default_rng(0))))


def module_workload(name: str, case: Case, config: Config) -> Workload:
    forward, shapes = MODULES[name](case, config)
    rng, key = np.random.default_rng(0), jax.random.PRNGKey(0)

    def normal(shape: tuple[int, ...], dtype: Any) -> Any:
        return jnp.asarray(rng.standard_normal(shape, dtype=np.float32), dtype)

    transformed = hk.transform(utils.half_context()(forward))
    inputs = [normal(shape, utils.half_dtype(config.global_config)) for shape in shapes]
    parameters = random_parameters(transformed, *inputs)
    outputs = jax.eval_shape(transformed.apply, parameters, key, *inputs)
    output_gradients = jax.tree.map(lambda output: normal(output.shape, output.dtype), outputs)

    @jax.jit
    def both_ways(parameters: Parameters, key: Any, inputs: Any, output_gradients: Any) -> Any:
        def apply(parameters: Parameters, inputs: Any) -> Any:
            return transformed.apply(parameters, key, *inputs)

        outputs, backward = jax.vjp(apply, parameters, inputs)
        return outputs, backward(output_gradients)

    run = partial(both_ways, parameters, key, inputs, output_gradients)
    return Workload(run, hk.data_structures.tree_size(parameters))


def random_features(case: Case) -> Arrays:
    rng = np.random.default_rng(0)
    query = synthetic.sequence_features(rng.integers(0, 20, case.residues))
    aatype, mask = query["aatype"], query["atom37_atom_exists"]
    alignment = synthetic.random_alignment(aatype, case.rows + case.extra_rows, rng)
    centres, extra = synthetic.msa_features(*alignment, case.rows, rng)
    features = query | centres | extra | synthetic.chain_scalars(case.residues)
    features |= synthetic.labels(query, synthetic.random_fold(query, rng), mask)
    if case.templates:
        templates = [(aatype, synthetic.random_fold(query, rng), mask)] * case.templates
        features |= synthetic.template_features(*map(np.stack, zip(*templates, strict=True)))
    return dict(jax.device_put(features))


def random_dimer(case: Case) -> Arrays:
    rng = np.random.default_rng(0)
    query = synthetic.sequence_features(rng.integers(0, 20, case.residues))
    msa, deletions = synthetic.random_alignment(query["aatype"], case.rows + case.extra_rows, rng)
    template = {
        "template_aatype": query["aatype"],
        "template_all_atom_positions": synthetic.random_fold(query, rng),
        "template_all_atom_mask": query["atom37_atom_exists"],
    }
    features = query | {
        "msa": msa,
        "deletion_matrix": deletions,
        "msa_mask": np.ones_like(deletions),
    }
    features |= {name: np.stack([array] * case.templates) for name, array in template.items()}
    features |= {name: np.array(ids) for name, ids in cases.heterodimer(case.residues).items()}
    features["all_atom_positions"] = np.zeros((case.residues, 37, 3))  # unread, but asked for
    return dict(jax.device_put(features))


def predict_workload(case: Case, config: Config) -> Workload:
    def forward(features: Arrays, previous: Arrays) -> Arrays:
        if case.multimer:
            return model.run_multimer_pass(config, features, previous)
        return model.run_pass(config, features, previous, training=False, losses=False)

    transformed = hk.transform(forward)
    features = random_dimer(case) if case.multimer else random_features(case)
    inputs = features, model.nothing_recycled(config, case.residues)
    parameters = random_parameters(transformed, *inputs)
    run = partial(jax.jit(transformed.apply), parameters, jax.random.PRNGKey(0), *inputs)
    return Workload(run, hk.data_structures.tree_size(parameters))


def optimise(state: Arrays, gradients: Parameters) -> Arrays:
    """Clipping, Adam and the moving average."""

    def blend(decay: float, old: Parameters, new: Parameters) -> Any:
        return jax.tree.map(lambda before, now: decay * before + (1 - decay) * now, old, new)

    norm = jnp.sqrt(sum(jnp.sum(gradient**2) for gradient in jax.tree.leaves(gradients)))
    scale = jnp.minimum(1, cases.GRADIENT_CLIP / norm)
    gradients = jax.tree.map(lambda gradient: scale * gradient, gradients)
    step = state["step"] + 1
    mean = blend(ADAM_BETAS[0], state["mean"], gradients)
    square = blend(ADAM_BETAS[1], state["square"], jax.tree.map(jnp.square, gradients))

    def descend(weight: Any, mean: Any, square: Any) -> Any:
        size = jnp.sqrt(square / (1 - ADAM_BETAS[1] ** step)) + cases.ADAM_EPSILON
        return weight - cases.LEARNING_RATE * mean / (1 - ADAM_BETAS[0] ** step) / size

    weights = jax.tree.map(descend, state["weights"], mean, square)
    average = blend(cases.AVERAGE_DECAY, state["average"], weights)
    return {"weights": weights, "mean": mean, "square": square, "average": average, "step": step}


def step_workload(case: Case, config: Config) -> Workload:
    @hk.transform
    def loss(features: Arrays, previous: Arrays) -> Any:
        return model.run_pass(config, features, previous, training=True, losses=True)["total"]

    @hk.transform
    def early_pass(features: Arrays, previous: Arrays) -> Arrays:
        result = model.run_pass(config, features, previous, training=True, losses=False)
        return model.recycled(result)

    @partial(jax.jit, donate_argnums=0)
    def step(state: Arrays, key: Any, *inputs: Arrays) -> Arrays:
        key = jax.random.fold_in(key, state["step"])
        return optimise(state, jax.grad(loss.apply)(state["weights"], key, *inputs))

    features, nothing = random_features(case), model.nothing_recycled(config, case.residues)
    weights, key = random_parameters(loss, features, nothing), jax.random.PRNGKey(0)
    recycle = jax.jit(early_pass.apply)
    initial = {
        "weights": weights,
        "average": jax.tree.map(np.array, weights),
        "mean": jax.tree.map(np.zeros_like, weights),
        "square": jax.tree.map(np.zeros_like, weights),
        "step": np.int32(0),
    }
    state: Arrays = jax.device_put(initial)

    def run() -> Arrays:
        for recycles in case.recycles:
            previous = nothing
            for _ in range(recycles):
                previous = recycle(state["weights"], key, features, previous)
            state.update(step(state, key, features, previous))
        return state

    return Workload(run, hk.data_structures.tree_size(weights))


def main() -> None:
    names = [name for name in cases.CASES if name != "sample"]
    options = cases.command_line(__doc__, names).parse_args()
    cases.keep_freed_memory()
    # XLA sizes its thread pool by the cores that the process may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    jax.config.update("jax_platforms", options.device)

    case = cases.chosen_case(options)
    predicts = options.case in cases.PREDICTIONS
    config = configure(case, options.chunk if predicts else None, options.device)
    if options.case in MODULES:
        workload = module_workload(options.case, case, config)
    else:
        workload = (predict_workload if predicts else step_workload)(case, config)

    def run() -> None:
        jax.block_until_ready(workload.run())

    cases.compile_first(run)
    seconds = cases.median_seconds(run, options.repeats)
    if options.device == "cuda":
        peak_bytes = jax.devices()[0].memory_stats()["peak_bytes_in_use"]
    else:
        peak_bytes = cases.peak_resident_bytes()
    cases.report(seconds / len(case.recycles), peak_bytes, workload.parameters)


if __name__ == "__main__":
    main()
