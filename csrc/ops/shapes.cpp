#include "ops/shapes.h"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/ranges.h>

namespace pleat::ops {
namespace {

using Shape = torch::IntArrayRef;

constexpr int64_t kAny = -1;

std::string describe(Shape shape) {
  std::vector<std::string> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(),
                         [](int64_t size) { return size == kAny ? "any" : std::to_string(size); });
  return fmt::format("[{}]", fmt::join(sizes, ", "));
}

/// Checks the arguments of one operation. Those that return a size take it from the argument.
struct Expect {
  const char* operation;

  Shape operator()(const char* name, const Tensor& tensor, Shape shape,
                   const char* part = "") const {
    const auto fits = [](int64_t size, int64_t wanted) { return wanted == kAny || size == wanted; };
    TORCH_CHECK(tensor.defined() && std::ranges::equal(tensor.sizes(), shape, fits), operation,
                ": ", name, part, " must be ", describe(shape), ", not ",
                tensor.defined() ? describe(tensor.sizes()) : "undefined");
    return tensor.sizes();
  }

  void if_defined(const char* name, const Tensor& tensor, Shape shape,
                  const char* part = "") const {
    if (tensor.defined()) {
      (*this)(name, tensor, shape, part);
    }
  }

  void norm(const char* name, const Affine& parameters, int64_t channels) const {
    (*this)(name, parameters.weight, {channels}, ".weight");
    (*this)(name, parameters.bias, {channels}, ".bias");
  }

  /// Returns the number of outputs.
  int64_t layer(const char* name, const Affine& parameters, int64_t outputs, int64_t inputs) const {
    outputs = (*this)(name, parameters.weight, {outputs, inputs}, ".weight")[0];
    if_defined(name, parameters.bias, {outputs}, ".bias");
    return outputs;
  }

  /// Returns the number of outputs.
  int64_t linear(const Linear& op) const {
    const int64_t channels = op.input.size(-1);
    if (op.norm.weight.defined()) {
      norm("norm", op.norm, channels);
    }
    return op.projection.weight.defined() ? layer("projection", op.projection, kAny, channels)
                                          : channels;
  }
};

/// Whether `part` is the last axes of `whole`, but for leading ones.
bool is_suffix(Shape part, Shape whole) {
  while (!part.empty() && part.front() == 1) {
    part = part.slice(1);
  }
  return part.size() <= whole.size() && part == whole.slice(whole.size() - part.size());
}

}  // namespace

void check_shapes(const AtomPair& op) {
  const Expect expect{"AtomPair"};
  const int64_t windows = op.query.term.size(0);
  const int64_t channels = op.query.term.size(-1);
  for (const auto& [name, side] : {std::pair("query", &op.query), std::pair("key", &op.key)}) {
    const int64_t atoms = expect(name, side->term, {windows, kAny, channels}, ".term")[1];
    expect(name, side->position, {windows, atoms, 3}, ".position");
    expect(name, side->space, {windows, atoms}, ".space");
    if (op.token_pair.input.defined()) {
      expect(name, side->token, {windows, atoms}, ".token");
    }
  }
  expect("geometry", op.geometry, {channels, kAtomPairFeatures});
  for (const Tensor& weight : op.mlp) {
    expect("mlp", weight, {channels, channels});
  }
  if (op.token_pair.input.defined()) {
    expect("token_pair", op.token_pair.input, {kAny, kAny, kAny}, ".input");
    TORCH_CHECK(expect.linear(op.token_pair) == channels, "AtomPair: token_pair must give ",
                channels, " channels");
  }
}

void check_shapes(const Attention& op) {
  const Expect expect{"Attention"};
  const Shape query = expect("query", op.query, {kAny, kAny, kAny, kAny});
  const Shape key = expect("key", op.key, {query[0], kAny, query[2], query[3]});
  expect("value", op.value, key);
  expect("key_mask", op.key_mask, {key[0], key[1]});
  if (op.bias.defined()) {
    expect("bias", op.bias, {op.bias.size(0) == 1 ? 1 : query[0], query[2], query[1], key[1]});
  }
}

void check_shapes(const AxialAttention& op) {
  const Expect expect{"AxialAttention"};
  const int64_t length = op.input.size(op.axis == Axis::kRows ? 1 : 0);
  const int64_t side = op.bias_projection.defined() ? length : kAny;
  const Shape input = expect("input", op.input, {side, side, kAny});
  const int64_t channels = input[2];
  expect("mask", op.mask, {input[0], input[1]});
  expect.norm("norm", op.norm, channels);
  const int64_t width = expect("query", op.query, {kAny, channels})[0];
  TORCH_CHECK(op.heads > 0 && width % op.heads == 0, "AxialAttention: ", op.heads,
              " heads cannot share ", width, " channels");
  expect("key", op.key, {width, channels});
  expect("value", op.value, {width, channels});
  expect.layer("gate", op.gate, width, channels);
  expect.layer("output", op.output, channels, width);
  expect.if_defined("bias", op.bias, {op.heads, length, length});
  expect.if_defined("bias_projection", op.bias_projection, {op.heads, channels});
  expect.if_defined("dropout", op.dropout, {length, channels});
}

void check_shapes(const BatchedProduct& op) {
  const Expect expect{"BatchedProduct"};
  const Shape left = expect("left", op.left, {kAny, kAny, kAny});
  expect("right", op.right, {left[0], left[2], kAny});
}

void check_shapes(const Clash& op) {
  const Expect expect{"Clash"};
  const Shape positions = expect("positions", op.positions, {kAny, kAny, 3});
  expect("radii", op.radii, {positions[0], positions[1]});
  expect("residue_index", op.residue_index, {positions[0]});
}

void check_shapes(const DropoutFactors& op) { Expect{"dropout"}("seed", op.seed, {}); }

void check_shapes(const FrameAlignedError& op) {
  const Expect expect{"FrameAlignedError"};
  const Shape rotations = expect("rotations", op.rotations, {kAny, kAny, 3, 3});
  const int64_t layers = rotations[0];
  const int64_t frames = rotations[1];
  const int64_t points = expect("points", op.points, {layers, kAny, 3})[1];
  expect("translations", op.translations, {layers, frames, 3});
  expect("true_rotations", op.true_rotations, {frames, 3, 3});
  expect("true_translations", op.true_translations, {frames, 3});
  expect("true_points", op.true_points, {points, 3});
  expect("frame_mask", op.frame_mask, {frames});
  expect("point_mask", op.point_mask, {points});
}

void check_shapes(const Gating& op) {
  const Shape values = op.values.sizes();
  TORCH_CHECK(is_suffix(op.logits.sizes(), values), "Gating: logits must be the last axes of ",
              describe(values), ", not ", describe(op.logits.sizes()));
  if (const Tensor& addend = op.addend; addend.defined()) {
    TORCH_CHECK(is_suffix(addend.sizes(), values) &&
                    (addend.numel() == op.logits.numel() || addend.numel() == op.values.numel()),
                "Gating: addend must be ", describe(op.logits.sizes()), " or ", describe(values),
                ", not ", describe(addend.sizes()));
  }
}

void check_shapes(const Linear& op) { Expect{"Linear"}.linear(op); }

void check_shapes(const OuterProductMean& op) {
  const Expect expect{"OuterProductMean"};
  const Shape input = expect("input", op.input, {kAny, kAny, kAny});
  const Shape pair = expect("pair", op.pair, {input[1], input[1], kAny});
  expect("mask", op.mask, {input[0], input[1]});
  expect.norm("norm", op.norm, input[2]);
  const int64_t left = expect.layer("left", op.left, kAny, input[2]);
  const int64_t right = expect.layer("right", op.right, kAny, input[2]);
  expect.layer("output", op.output, pair[2], left * right);
}

void check_shapes(const SmoothLddt& op) {
  const Expect expect{"SmoothLddt"};
  const int64_t points = expect("points", op.points, {kAny, kAny, 3})[1];
  expect("true_points", op.true_points, {points, 3});
  expect("radii", op.radii, {points});
}

void check_shapes(const Transition& op) {
  const Expect expect{"Transition"};
  const int64_t channels = op.input.size(-1);
  expect.norm("norm", op.norm, channels);
  const int64_t hidden = expect.layer("expand", op.expand, kAny, channels);
  expect.layer("contract", op.contract, channels, hidden);
}

void check_shapes(const TriangleMultiplication& op) {
  const Expect expect{"TriangleMultiplication"};
  const int64_t residues = op.input.size(0);
  const int64_t channels = expect("input", op.input, {residues, residues, kAny})[2];
  expect("mask", op.mask, {residues, residues});
  expect.norm("norm", op.norm, channels);
  const int64_t hidden = expect.layer("left", op.left, kAny, channels);
  expect.layer("left_gate", op.left_gate, hidden, channels);
  expect.layer("right", op.right, hidden, channels);
  expect.layer("right_gate", op.right_gate, hidden, channels);
  expect.norm("product_norm", op.product_norm, hidden);
  expect.layer("output", op.output, channels, hidden);
  expect.layer("output_gate", op.output_gate, channels, channels);
  expect.if_defined("dropout", op.dropout, {residues, channels});
}

void check_shapes(const WindowAttention& op) {
  const Expect expect{"WindowAttention"};
  const Shape query = expect("query", op.query, {kAny, kAny, kAny, kAny});
  expect("key", op.key, query);
  expect("value", op.value, query);
  const int64_t queries = std::max<int64_t>(1, op.bias.size(2));
  const int64_t windows = (query[1] + queries - 1) / queries;
  const int64_t keys = expect("bias", op.bias, {windows, query[2], queries, kAny})[3];
  expect("key_atoms", op.key_atoms, {windows, keys});
  expect("key_mask", op.key_mask, {windows, keys});
}

}  // namespace pleat::ops
