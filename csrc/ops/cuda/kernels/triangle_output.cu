// The last stage of triangle multiplication: from the product's planes to the output.

#include "ops/cuda/kernels/triangle_tiles.h"

namespace pleat::ops::cuda::kernels {
namespace {

/// Fewer than in the first stage, because a warp keeps two strips of inputs.
constexpr int kWarps = 4;
using OutputBlock = TokenBlock<kWarps>;

template <int Width>
struct OutputShared {
  WeightTiles<Width> stages[2];
  Tile<Width, OutputBlock::kTokens> product;
  Staging staging[kWarps];

  PLEAT_DEVICE Operand<Width> own_product() const {
    return load<Width, As::kTransposed>(product, OutputBlock::strip_in_block(), 0);
  }
};

template <int Width>
PLEAT_DEVICE Operand<Width> normalize_product(const TriangleUpdate& task,
                                              OutputShared<Width>& shared) {
  fetch(shared.product, OutputBlock::planes<Width>(task.product, 0), OutputBlock::team());
  wait_for_copies();
  sync_block();
  return normalize(shared.own_product(), task.norm);
}

PLEAT_DEVICE Operand<kChunk> load_dropout(const Matrix& factors, int channel) {
  if (!factors.data) {
    return make_operand<kChunk>([](int) { return 1.0F; });
  }
  const int residue = OutputBlock::first_token() % factors.rows;
  return load<kChunk>(factors.part<kStripRows, kChunk>(residue, channel));
}

/// Calls `use` with the weights of each chunk of output channels, and the first of these.
template <int Width, typename Use>
PLEAT_DEVICE void walk_chunks(const TriangleUpdate& task, OutputShared<Width>& shared, Use use) {
  pipeline(
      shared.stages, Width / kChunk,
      [&](WeightTiles<Width>& weights, int step) {
        weights.fetch_at(task.weights, chunk_of<Width>(kOutput, kOutputGate, step),
                         OutputBlock::team());
      },
      [&](const WeightTiles<Width>& weights, int step) {
        use(weights, chunk_of<Width>(kOutput, kOutputGate, step), step * kChunk);
      });
}

template <int Width>
struct OutputKernel : OutputBlock {
  static constexpr int kResidentBlocks = 3;
  using Shared = OutputShared<Width>;

  TriangleOutput task;

  PLEAT_DEVICE void operator()(Shared& shared) const {
    const TriangleUpdate& update = task.update;
    const Operand<Width> product = normalize_product(update, shared);
    const Operand<Width> normed = load<Width>(strip<Width>(update.normed, 0));
    walk_chunks(update, shared, [&](const WeightTiles<Width>& weights, Chunk chunk, int channel) {
      const Operand<kChunk> input = load<kChunk>(strip<kChunk>(task.input, channel));
      const Operand<kChunk> dropout = load_dropout(update.dropout, channel);
      const Gated gated = weights.project(product, normed, update.weights.bias, chunk);
      const Operand<kChunk> output = make_operand<kChunk>([&](int index) {
        return input[index] + dropout[index] * gated.gate[index] * gated.value[index];
      });
      store(output, strip<kChunk>(task.output, channel), shared.staging[warp_index()]);
    });
  }
};

template <int Width>
struct OutputBackwardKernel : OutputBlock {
  static constexpr int kResidentBlocks = 2;
  using Shared = OutputShared<Width>;

  TriangleOutputBackward task;

  /// From the gradient of the normalised product to that of the product.
  PLEAT_DEVICE Operand<Width> through_norm(Strip<Width>& gradient, const Shared& shared) const {
    const Norm& norm = task.update.norm;
    const Standardized<Width> product(shared.own_product(), norm.epsilon);
    float* norm_sums = sums<Width>(task.gradients) + kProjections * Width;
    store_column_sums<Width>(norm_sums,
                             [&](int index) { return gradient[index] * product[index]; });
    store_column_sums<Width>(norm_sums + Width, [&](int index) { return gradient[index]; });

    float mean[2] = {};
    float alignment[2] = {};
    for_values<Width>([&](int index) {
      gradient[index] *= norm.scale[column_of(index)];
      mean[half_of(index)] += gradient[index];
      alignment[half_of(index)] += gradient[index] * product[index];
    });
    repeat<2>([&](int half) {
      mean[half] = sum_row(mean[half]) / Width;
      alignment[half] = sum_row(alignment[half]) / Width;
    });
    return make_operand<Width>([&](int index) {
      const int half = half_of(index);
      return product.factor[half] *
             (gradient[index] - mean[half] - product[index] * alignment[half]);
    });
  }

  PLEAT_DEVICE void operator()(Shared& shared) const {
    const TriangleUpdate& update = task.update;
    Staging& staging = shared.staging[warp_index()];
    const Operand<Width> normed = load<Width>(strip<Width>(update.normed, 0));
    const Operand<Width> product = normalize_product(update, shared);
    store(product, strip<Width>(task.normed_product, 0), staging);

    Strip<Width> normed_gradient;
    walk_chunks(update, shared, [&](const WeightTiles<Width>& weights, Chunk chunk, int channel) {
      const Operand<kChunk> gradient = load<kChunk>(strip<kChunk>(task.output_gradient, channel));
      const Operand<kChunk> dropout = load_dropout(update.dropout, channel);
      Gated gated = weights.project(product, normed, update.weights.bias, chunk);
      const Operand<kChunk> value_gradient = differentiate<OutputBlock, Width>(
          gated, chunk, [&](int index) { return dropout[index] * gradient[index]; }, task.gradients,
          staging);
      multiply<As::kStored>(normed_gradient, value_gradient, weights.value);
    });

    // The gradient takes the place of the warp's own part of the product.
    const Operand<Width> product_gradient = through_norm(normed_gradient, shared);
    sync_warp();
    put_transposed(shared.product, strip_in_block(), product_gradient);
    sync_block();
    flush(shared.product, planes<Width>(task.product_gradient, 0), team());
  }
};

}  // namespace

void launch(const TriangleOutput& arguments) {
  launch_tokens<OutputKernel>(arguments, arguments.update.normed);
}

void launch(const TriangleOutputBackward& arguments) {
  launch_tokens<OutputBackwardKernel>(arguments, arguments.update.normed);
}

}  // namespace pleat::ops::cuda::kernels
