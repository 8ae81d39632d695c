#include <limits>

#include <fmt/format.h>

#include "ops/operations.h"
#include "ops/random_arguments.h"

namespace pleat::ops {
namespace {

enum class Bias { kNone, kShared, kPerBatch, kProjected };

KernelCheck attention(int64_t batch, int64_t queries, int64_t keys, int64_t heads, int64_t width,
                      Bias bias) {
  return {fmt::format("attention_{}x{}x{}_heads{}x{}", batch, queries, keys, heads, width),
          [=](RandomArguments& random, Kernels kernels) {
            Attention op{.query = random.activation({batch, queries, heads, width}),
                         .key = random.activation({keys, batch, heads, width}).transpose(0, 1),
                         .value = random.activation({batch, keys, width, heads}).transpose(2, 3),
                         .key_mask = random.mask({keys, batch}).t()};
            if (bias != Bias::kNone) {
              op.bias =
                  random.activation({bias == Bias::kShared ? 1 : batch, heads, queries, keys});
            }
            return run(op, kernels);
          }};
}

/// Keys and values are overlapping windows of one sequence, and the bias has its heads last.
KernelCheck overlapping_attention(int64_t windows) {
  return {"attention_windows", [=](RandomArguments& random, Kernels kernels) {
            const auto overlapping = [&] {
              const Tensor atoms = random.activation({32 * windows + 96, 4, 32});
              return atoms.unfold(0, 128, 32).permute({0, 3, 1, 2});
            };
            return run(
                Attention{.query = random.activation({windows, 32, 4, 32}),
                          .key = overlapping(),
                          .value = overlapping(),
                          .bias = random.activation({windows, 32, 128, 4}).permute({0, 3, 1, 2}),
                          .key_mask = random.mask({windows, 128})},
                kernels);
          }};
}

/// Keys overhang both ends, and the last window need not be full.
KernelCheck window_attention(int64_t samples, int64_t atoms, int64_t queries, int64_t keys,
                             int64_t heads, int64_t width) {
  return {fmt::format("window_attention_{}x{}_{}x{}_heads{}x{}", samples, atoms, queries, keys,
                      heads, width),
          [=](RandomArguments& random, Kernels kernels) {
            const auto side = [&] { return random.activation({samples, atoms, heads, width}); };
            WindowAttention op{.query = side(), .key = side(), .value = side()};
            const auto integers = op.query.options().dtype(torch::kInt64);
            const Tensor first = torch::arange(0, atoms, queries, integers) - (keys - queries) / 2;
            op.key_atoms = (first.unsqueeze(1) + torch::arange(keys, integers)).clamp(0, atoms - 1);
            op.key_mask = random.mask(op.key_atoms.sizes());
            op.bias = random.activation({heads, first.size(0), queries, keys}).transpose(0, 1);
            return run(op, kernels);
          }};
}

KernelCheck axial_attention(Axis axis, int64_t lines, int64_t length, int64_t channels,
                            int64_t heads, int64_t width, Bias bias) {
  const bool by_rows = axis == Axis::kRows;
  return {fmt::format("axial_attention_{}{}x{}x{}_heads{}x{}", by_rows ? "rows" : "columns", lines,
                      length, channels, heads, width),
          [=](RandomArguments& random, Kernels kernels) {
            const int64_t rows = by_rows ? lines : length;
            const int64_t columns = by_rows ? length : lines;
            AxialAttention op{.input = random.activation({rows, columns, channels}),
                              .mask = random.mask({rows, columns}),
                              .axis = axis,
                              .heads = heads,
                              .norm = random.norm(channels),
                              .query = random.weight(heads * width, channels),
                              .key = random.weight(heads * width, channels),
                              .value = random.weight(heads * width, channels),
                              .gate = random.linear(heads * width, channels),
                              .output = random.linear(channels, heads * width)};
            if (bias == Bias::kShared) {
              op.bias = random.activation({length, length, heads}).permute({2, 0, 1});
            } else if (bias == Bias::kProjected) {
              op.bias_projection = random.weight(heads, channels);
            }
            if (bias != Bias::kNone) {
              op.dropout = random.dropout({length, channels});
            }
            return run(op, kernels);
          }};
}

KernelCheck triangle_multiplication(Edges edges, int64_t residues, int64_t channels, int64_t hidden,
                                    bool dropout) {
  return {
      fmt::format("triangle_multiplication_{}{}x{}_hidden{}",
                  edges == Edges::kOutgoing ? "outgoing" : "incoming", residues, channels, hidden),
      [=](RandomArguments& random, Kernels kernels) {
        return run(
            TriangleMultiplication{
                .input = random.activation({residues, residues, channels}),
                .mask = random.mask({residues, residues}),
                .edges = edges,
                .norm = random.norm(channels),
                .left = random.linear(hidden, channels),
                .left_gate = random.linear(hidden, channels),
                .right = random.linear(hidden, channels),
                .right_gate = random.linear(hidden, channels),
                .product_norm = random.norm(hidden),
                .output = random.linear(channels, hidden),
                .output_gate = random.linear(channels, channels),
                .dropout = dropout ? random.dropout({residues, channels}) : Tensor()},
            kernels);
      }};
}

KernelCheck dropout_factors(int64_t rows, int64_t columns) {
  return {fmt::format("dropout_{}_rows", rows), [=](RandomArguments& random, Kernels kernels) {
            const Tensor input = random.activation({rows, columns});
            const Tensor seed = seed_tensor(Seed(1)).to(input.device());
            return dropout("check", 0.5, input, {.kernels = kernels, .dropout_seed = seed});
          }};
}

enum class Layers { kNorm, kWeight, kAffine, kNormAndWeight, kNormAndAffine };

/// The input is a slice of a wider tensor when `rows` is odd.
KernelCheck linear(int64_t rows, int64_t inputs, int64_t outputs, Layers layers) {
  return {
      fmt::format("linear_{}x{}_to{}", rows, inputs, outputs),
      [=](RandomArguments& random, Kernels kernels) {
        Linear op{.input = random.activation({1, rows, inputs + rows % 2}).narrow(2, 0, inputs)};
        if (layers != Layers::kWeight && layers != Layers::kAffine) {
          op.norm = random.norm(inputs);
        }
        if (layers == Layers::kAffine || layers == Layers::kNormAndAffine) {
          op.projection = random.linear(outputs, inputs);
        } else if (layers != Layers::kNorm) {
          op.projection.weight = random.weight(outputs, inputs);
        }
        return run(op, kernels);
      }};
}

/// bfloat16 turns the sign of a few inputs of the ReLU, and with it the whole of their gradient.
KernelCheck transition(int64_t rows, int64_t columns, int64_t channels, int64_t hidden) {
  return {fmt::format("transition_{}x{}x{}_hidden{}", rows, columns, channels, hidden),
          [=](RandomArguments& random, Kernels kernels) {
            return run(
                Transition{.input = random.activation({columns, rows, channels}).transpose(0, 1),
                           .norm = random.norm(channels),
                           .expand = random.linear(hidden, channels),
                           .contract = random.linear(channels, hidden)},
                kernels);
          },
          /*bfloat16_tolerance=*/0.07};
}

enum class Addend { kNone, kShared, kPerSample };

/// The samples share the logits.
KernelCheck gating(int64_t samples, int64_t rows, int64_t channels, Addend addend,
                   Activation activation) {
  return {fmt::format("gating_{}x{}x{}", samples, rows, channels),
          [=](RandomArguments& random, Kernels kernels) {
            Gating op{.logits = random.activation({channels, rows}).t(),
                      .values = random.activation({samples, rows, channels}),
                      .activation = activation};
            if (addend != Addend::kNone) {
              op.addend =
                  random.activation((addend == Addend::kShared ? op.logits : op.values).sizes());
            }
            return run(op, kernels);
          }};
}

/// Tokens and reference spaces are runs of a few atoms. `trunk_channels` may be 0.
/// In bfloat16 each of its ReLUs adds the error of a transition's.
KernelCheck atom_pair(int64_t windows, int64_t queries, int64_t keys, int64_t channels,
                      int64_t trunk_channels) {
  return {fmt::format("atom_pair_{}x{}x{}x{}_trunk{}", windows, queries, keys, channels,
                      trunk_channels),
          [=](RandomArguments& random, Kernels kernels) {
            const auto side = [&](int64_t atoms) -> AtomPair::Side {
              const Tensor position = random.true_geometry({windows, atoms, 3}, 2);
              const auto integers = position.options().dtype(torch::kInt64);
              const Tensor atom =
                  torch::arange(windows, integers).unsqueeze(1) + torch::arange(atoms, integers);
              return {position, atom.floor_divide(7), atom.floor_divide(3),
                      random.activation({windows, atoms, channels})};
            };
            const auto layer = [&] { return random.weight(channels, channels); };
            AtomPair op{.query = side(queries),
                        .key = side(keys),
                        .geometry = random.weight(channels, kAtomPairFeatures),
                        .mlp = {layer(), layer(), layer()}};
            if (trunk_channels > 0) {
              const int64_t tokens = (windows + keys) / 3 + 1;
              op.token_pair = {random.activation({tokens, tokens, trunk_channels}),
                               random.norm(trunk_channels),
                               {random.weight(channels, trunk_channels)}};
            }
            return run(op, kernels);
          },
          /*bfloat16_tolerance=*/0.14};
}

KernelCheck outer_product_mean(int64_t sequences, int64_t residues, int64_t channels, int64_t outer,
                               int64_t pair) {
  return {fmt::format("outer_product_mean_{}x{}x{}_outer{}", sequences, residues, channels, outer),
          [=](RandomArguments& random, Kernels kernels) {
            return run(OuterProductMean{.input = random.activation({sequences, residues, channels}),
                                        .mask = random.mask({sequences, residues}),
                                        .pair = random.activation({residues, residues, pair}),
                                        .norm = random.norm(channels),
                                        .left = random.linear(outer, channels),
                                        .right = random.linear(outer, channels),
                                        .output = random.linear(pair, outer * outer)},
                       kernels);
          }};
}

KernelCheck batched_product(int64_t batch, int64_t rows, int64_t inner, int64_t columns) {
  return {fmt::format("batched_product_{}x{}x{}x{}", batch, rows, inner, columns),
          [=](RandomArguments& random, Kernels kernels) {
            return run(BatchedProduct{random.geometry({rows, batch, inner}, 1).transpose(0, 1),
                                      random.geometry({batch, columns, inner}, 1).mT()},
                       kernels);
          }};
}

KernelCheck frame_aligned_error(int64_t layers, int64_t frames, int64_t points, double clamp) {
  return {fmt::format("frame_aligned_error_{}x{}x{}", layers, frames, points),
          [=](RandomArguments& random, Kernels kernels) {
            FrameAlignedError op{.rotations = random.geometry({layers, frames, 3, 3}, 0.6),
                                 .translations = random.geometry({layers, frames, 3}, 3),
                                 .points = random.geometry({layers, 3, points}, 3).transpose(1, 2),
                                 .true_rotations = random.true_geometry({frames, 3, 3}, 0.6),
                                 .true_translations = random.true_geometry({frames, 3}, 3),
                                 .true_points = random.true_geometry({points, 3}, 3)};
            op.frame_mask = random.mask({frames}).to(op.points.scalar_type());
            op.point_mask = random.mask({points}).to(op.points.scalar_type());
            op.clamp = torch::full({}, clamp, op.true_points.options());
            return run(op, kernels);
          }};
}

/// Residue numbers have gaps and repeats, and are not in order.
KernelCheck clash(int64_t residues) {
  return {fmt::format("clash_{}", residues), [=](RandomArguments& random, Kernels kernels) {
            const Tensor positions = random.geometry({residues, 14, 3}, 3);
            const Tensor sizes = 1.5 + random.true_geometry({residues, 14}, 0.2).abs();
            const Tensor order = torch::arange(residues, positions.device());
            return run(Clash{.positions = positions,
                             .radii = sizes * random.mask({residues, 14}),
                             .residue_index = (order + order.floor_divide(5)) % 29,
                             .tolerance = 1.5},
                       kernels);
          }};
}

/// The points drift along a line, so that many pairs are out of reach, and their radii differ.
KernelCheck smooth_lddt(int64_t samples, int64_t points) {
  return {fmt::format("smooth_lddt_{}x{}", samples, points),
          [=](RandomArguments& random, Kernels kernels) {
            const Tensor scatter = random.true_geometry({points, 3}, 3);
            const Tensor order = torch::arange(points, scatter.options());
            const Tensor truth = scatter + order.unsqueeze(1) / 4;
            const SmoothLddt op{.points = truth + random.geometry({samples, points, 3}, 2),
                                .true_points = truth,
                                .radii = (9 + 5 * (order % 3)) * random.mask({points}),
                                .thresholds = {0.5, 1, 2, 4}};
            return run(op, kernels) * points;  // Or the gradients would be too small to judge.
          }};
}

}  // namespace

std::vector<KernelCheck> kernel_checks() {
  return {
      attention(1, 1, 1, 1, 1, Bias::kNone),
      attention(3, 70, 37, 3, 17, Bias::kShared),
      attention(4, 5, 131, 2, 3, Bias::kPerBatch),
      attention(5, 64, 64, 4, 32, Bias::kShared),
      attention(150, 1, 4, 4, 16, Bias::kNone),
      attention(37, 1, 3, 3, 9, Bias::kPerBatch),
      attention(6, 8, 700, 1, 8, Bias::kNone),
      attention(3, 70, 66, 2, 16, Bias::kPerBatch),
      attention(2, 37, 70, 2, 48, Bias::kShared),
      overlapping_attention(3),

      window_attention(1, 1, 1, 1, 1, 1),
      window_attention(3, 200, 32, 128, 4, 8),
      window_attention(2, 33, 8, 21, 3, 17),
      window_attention(2, 150, 70, 90, 1, 32),

      axial_attention(Axis::kRows, 1, 1, 5, 1, 3, Bias::kProjected),
      axial_attention(Axis::kRows, 37, 37, 128, 4, 32, Bias::kProjected),
      axial_attention(Axis::kColumns, 64, 64, 64, 4, 16, Bias::kProjected),
      axial_attention(Axis::kColumns, 19, 19, 17, 3, 9, Bias::kProjected),
      axial_attention(Axis::kRows, 5, 100, 256, 8, 32, Bias::kShared),
      axial_attention(Axis::kRows, 7, 150, 64, 8, 8, Bias::kShared),
      axial_attention(Axis::kColumns, 9, 32, 64, 8, 8, Bias::kNone),
      axial_attention(Axis::kColumns, 4, 71, 9, 2, 3, Bias::kShared),
      axial_attention(Axis::kRows, 6, 21, 40, 3, 24, Bias::kShared),

      triangle_multiplication(Edges::kOutgoing, 1, 5, 3, false),
      triangle_multiplication(Edges::kOutgoing, 37, 128, 128, true),
      triangle_multiplication(Edges::kIncoming, 64, 64, 64, true),
      triangle_multiplication(Edges::kOutgoing, 16, 32, 32, false),
      triangle_multiplication(Edges::kOutgoing, 70, 9, 17, false),
      triangle_multiplication(Edges::kIncoming, 133, 17, 9, true),

      dropout_factors(1, 1),
      dropout_factors(37, 129),

      linear(1, 1, 1, Layers::kAffine),
      linear(301, 17, 17, Layers::kNorm),
      linear(64, 2112, 128, Layers::kAffine),
      linear(37, 384, 200, Layers::kNormAndAffine),
      linear(1369, 128, 4, Layers::kNormAndWeight),
      linear(700, 25, 64, Layers::kAffine),
      linear(2100, 3, 16, Layers::kWeight),
      linear(515, 16, 13, Layers::kNormAndAffine),

      transition(1, 1, 3, 5),
      transition(13, 37, 17, 35),
      transition(5, 50, 128, 512),
      transition(20, 20, 64, 128),

      gating(1, 1, 1, Addend::kShared, Activation::kSigmoid),
      gating(3, 70, 128, Addend::kShared, Activation::kSigmoid),
      gating(4, 131, 19, Addend::kPerSample, Activation::kSigmoid),
      gating(1, 37, 200, Addend::kNone, Activation::kSwish),
      gating(2, 5, 3, Addend::kPerSample, Activation::kSwish),

      atom_pair(1, 1, 1, 3, 0),
      atom_pair(2, 32, 128, 16, 128),
      atom_pair(5, 3, 11, 19, 7),

      outer_product_mean(1, 1, 5, 3, 2),
      outer_product_mean(7, 70, 17, 9, 19),
      outer_product_mean(32, 37, 64, 32, 128),
      outer_product_mean(5, 16, 32, 8, 16),
      outer_product_mean(300, 10, 256, 32, 64),

      batched_product(1, 1, 1, 1),
      batched_product(5, 101, 29, 70),

      frame_aligned_error(1, 1, 1, 10),
      frame_aligned_error(8, 37, 37, 10),
      frame_aligned_error(1, 150, 259, std::numeric_limits<double>::infinity()),

      clash(1),
      clash(37),

      smooth_lddt(1, 1),
      smooth_lddt(3, 150),
  };
}

}  // namespace pleat::ops
