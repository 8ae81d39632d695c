#include "ops/check.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <ATen/CPUGeneratorImpl.h>
#include <fmt/format.h>
#include <torch/autograd.h>

#include "ops/operations.h"

namespace pleat::ops {

/// Draws the same values for every device and type, and remembers which need a gradient.
class RandomArguments {
 public:
  /// Values are rounded to `precision`, so that the reference starts from the same numbers.
  RandomArguments(torch::TensorOptions options, torch::Dtype precision, Gradients gradients)
      : options_(options), precision_(precision), gradients_(gradients) {}

  Tensor constant(torch::IntArrayRef shape, double scale = 1) {
    return rounded(scale * torch::randn(shape, generator_)).to(options_);
  }

  Tensor activation(torch::IntArrayRef shape) {
    return track(constant(shape), Gradients::kActivations);
  }

  Tensor weight(int64_t outputs, int64_t inputs) {
    return parameter({outputs, inputs}, 1 / std::sqrt(inputs));
  }

  Affine linear(int64_t outputs, int64_t inputs) {
    return {weight(outputs, inputs), parameter({outputs}, 0.5)};
  }

  Affine norm(int64_t channels) { return {parameter({channels}, 1), parameter({channels}, 0.5)}; }

  /// Has holes, and a second row and column that are empty unless they are the last.
  Tensor mask(torch::IntArrayRef shape) {
    const Tensor kept = torch::rand(shape, generator_) < 0.8;
    for (int64_t axis = 0; axis < kept.dim(); ++axis) {
      kept.slice(axis, 1, std::min<int64_t>(2, kept.size(axis) - 1)).zero_();
    }
    return kept.to(options_);
  }

  Tensor dropout(torch::IntArrayRef shape) { return 2 * mask(shape); }

  /// Geometry keeps the type of the weights.
  Tensor true_geometry(torch::IntArrayRef shape, double scale) {
    return widened(constant(shape, scale));
  }

  Tensor geometry(torch::IntArrayRef shape, double scale) {
    return track(true_geometry(shape, scale), Gradients::kActivations);
  }

  const std::vector<Tensor>& variables() const { return variables_; }

 private:
  Tensor rounded(const Tensor& values) const { return values.to(precision_); }

  static Tensor widened(const Tensor& values) {
    return values.to(torch::promote_types(values.scalar_type(), torch::kFloat32));
  }

  Tensor parameter(torch::IntArrayRef shape, double scale) {
    return track(widened(constant(shape, scale)), Gradients::kWeights);
  }

  Tensor track(Tensor values, Gradients kind) {
    if (gradients_ == Gradients::kAll || gradients_ == kind) {
      variables_.push_back(values.requires_grad_());
    }
    return values;
  }

  torch::TensorOptions options_;
  torch::Dtype precision_;
  Gradients gradients_;
  at::Generator generator_ = at::detail::createCPUGenerator(/*seed_val=*/1);
  std::vector<Tensor> variables_;
};

namespace {

/// Keeps the relative error finite where the true result is zero.
constexpr double kSmallestSize = 0.05;

/// The result of a check's operation, then its gradients.
std::vector<Tensor> evaluate(const KernelCheck& check, RandomArguments random, Kernels kernels) {
  const Tensor result = check.run(random, kernels);
  std::vector<Tensor> results;
  if (!random.variables().empty()) {
    const Tensor upstream = random.constant(result.sizes()).to(result.scalar_type());
    results = torch::autograd::grad({result}, random.variables(), {upstream});
  }
  results.insert(results.begin(), result.detach());
  return results;
}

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
KernelCheck window_attention(int64_t windows) {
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

}  // namespace

double KernelCheck::relative_error(torch::Device device, torch::Dtype dtype,
                                   Gradients gradients) const {
  const torch::AutoGradMode recording(true);
  const auto expected = evaluate(*this, {torch::kFloat64, dtype, gradients}, Kernels::kReference);
  const auto actual =
      evaluate(*this, {torch::device(device).dtype(dtype), dtype, gradients}, Kernels::kFused);

  const auto size = [](const Tensor& values) {
    return values.square().mean().sqrt().item<double>();
  };
  double worst = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = size(actual[i].cpu() - expected[i]) / (size(expected[i]) + kSmallestSize);
    if (std::isnan(error) || actual[i].sizes() != expected[i].sizes()) {
      return std::numeric_limits<double>::infinity();
    }
    worst = std::max(worst, error);
  }
  return worst;
}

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
      window_attention(3),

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

      atom_pair(1, 1, 1, 3, 0),
      atom_pair(2, 32, 128, 16, 128),
      atom_pair(5, 3, 11, 19, 7),

      outer_product_mean(1, 1, 5, 3, 2),
      outer_product_mean(7, 70, 17, 9, 19),
      outer_product_mean(32, 37, 64, 32, 128),
      outer_product_mean(300, 10, 256, 32, 64),

      batched_product(1, 1, 1, 1),
      batched_product(5, 101, 29, 70),

      frame_aligned_error(1, 1, 1, 10),
      frame_aligned_error(8, 37, 37, 10),
      frame_aligned_error(1, 150, 259, std::numeric_limits<double>::infinity()),

      clash(1),
      clash(37),
  };
}

}  // namespace pleat::ops
