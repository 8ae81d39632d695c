// The atom pair representation, in tiles of one query with all its keys. Only the result leaves the
// cache: the backward pass computes the tile again. Windows reach a narrow band of the token pairs,
// and only those are normalised and projected.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

/// An AtomPair with contiguous sides, whose tokens' terms have been computed.
struct Pairs {
  AtomPair::Side query;
  AtomPair::Side key;
  Tensor geometry;
  std::array<Tensor, 3> mlp;
  Tensor token_terms;  ///< [token pair in use, channel], or undefined
  Tensor token_rows;   ///< [window, query, key], int64: each pair's row of `token_terms`
};

/// A tile on its way through the MLP. Each is [key, channel].
struct Activations {
  Scratch features;
  Scratch sum;
  std::array<Scratch, 3> rectified;  ///< The input of each layer
};

/// Queries are numbered through all windows.
class Tiles {
 public:
  explicit Tiles(const Pairs& op)
      : queries(op.query.term.size(1)),
        keys(op.key.term.size(1)),
        geometry({op.geometry}),
        mlp{Dense({op.mlp[0]}), Dense({op.mlp[1]}), Dense({op.mlp[2]})},
        query_(op.query),
        key_(op.key),
        token_terms_(flat_rows(op.token_terms)),
        token_rows_(token_terms_ ? op.token_rows.const_data_ptr<int64_t>() : nullptr) {}

  Span keys_of(int64_t query) const { return {query / queries * keys, keys}; }
  Span pairs_of(int64_t query) const { return {query * keys, keys}; }
  int64_t token_row(int64_t query, int64_t key) const { return token_rows_[query * keys + key]; }

  Activations activations(int64_t query) const {
    Scratch features = geometric_features(query);
    Scratch sum = geometry(features);
    add(sum, sum, key_.term.rows_in(keys_of(query)));
    add(sum, sum, {query_.term.row(query), keys, sum.columns, /*row_stride=*/0});
    for (int64_t key = 0; token_terms_ && key < keys; ++key) {
      accumulate(sum.row(key), token_terms_.row(token_row(query, key)), sum.columns);
    }
    Scratch first = rectify(Scratch::copy_of(sum));
    Scratch second = rectify(mlp[0](first));
    Scratch third = rectify(mlp[1](second));
    return {std::move(features),
            std::move(sum),
            {std::move(first), std::move(second), std::move(third)}};
  }

  /// For one short row, which a call to the vector code would not repay.
  static void accumulate(float* __restrict sums, const float* __restrict terms, int64_t count) {
    std::transform(terms, terms + count, sums, sums, std::plus());
  }

  int64_t queries;
  int64_t keys;
  Dense geometry;
  std::array<Dense, 3> mlp;

 private:
  struct Atoms {
    Matrix position;
    const int64_t* space;
    Matrix term;

    explicit Atoms(const AtomPair::Side& side)
        : position(flat_rows(side.position)),
          space(side.space.const_data_ptr<int64_t>()),
          term(flat_rows(side.term)) {}
  };

  static Scratch rectify(Scratch values) {
    relu(values);
    return values;
  }

  Scratch geometric_features(int64_t query) const {
    Scratch features(keys, kAtomPairFeatures);
    std::fill_n(features.data, keys * features.row_stride, 0.F);
    const int64_t first_key = keys_of(query).first;
    for (int64_t key = 0; key < keys; ++key) {
      if (query_.space[query] != key_.space[first_key + key]) {
        continue;
      }
      float squared_distance = 0;
      for (int64_t axis = 0; axis < 3; ++axis) {
        features(key, axis) = query_.position(query, axis) - key_.position(first_key + key, axis);
        squared_distance += features(key, axis) * features(key, axis);
      }
      features(key, 3) = 1 / (1 + squared_distance);
      features(key, 4) = 1;
    }
    return features;
  }

  Atoms query_;
  Atoms key_;
  Matrix token_terms_;
  const int64_t* token_rows_;
};

Fields fields(Pairs& op) {
  return Fields(op.query.term, op.key.term, op.geometry, op.mlp[0], op.mlp[1], op.mlp[2],
                op.token_terms);
}

Tensor forward(const Pairs& op, Saved& /*saved*/) {
  const Tiles tiles(op);
  const int64_t windows = op.query.term.size(0);
  Tensor result = allocate({windows, tiles.queries, tiles.keys, op.geometry.size(0)});
  const Matrix pairs = flat_rows(result);
  parallel_indices(windows * tiles.queries, [&](int64_t query) {
    const Activations tile = tiles.activations(query);
    add(pairs.rows_in(tiles.pairs_of(query)), tile.sum, tiles.mlp[2](tile.rectified[2]));
  });
  return result;
}

/// Turns `tile.sum` into its gradient.
void backward_through_mlp(Tiles& tiles, const Activations& tile, Matrix upstream) {
  const Matrix& gradient = tile.sum;
  Matrix slopes = upstream;
  const Scratch hidden(gradient.rows, gradient.columns);
  for (int layer = 2; layer >= 0; --layer) {
    const Matrix below = layer == 1 ? static_cast<const Matrix&>(hidden) : gradient;
    tiles.mlp[layer].backward(below, slopes, tile.rectified[layer]);
    relu_backward(below, tile.rectified[layer]);
    slopes = below;
  }
  add(gradient, gradient, upstream);
}

Pairs backward(const Pairs& op, Saved& /*saved*/, const Tensor& upstream) {
  Tiles tiles(op);
  const Tensor query_sums = torch::zeros_like(op.query.term);
  const Tensor key_sums = torch::zeros_like(op.key.term);
  Sum token_sums(op.token_terms.defined() ? op.token_terms.sizes() : torch::IntArrayRef());
  parallel_indices(upstream.size(0), [&](int64_t window) {
    const Matrix of_keys = flat_rows(key_sums).rows_in({window * tiles.keys, tiles.keys});
    const Matrix of_tokens = needs_gradient(op.token_terms) ? token_sums.part() : Matrix{};
    for (int64_t query = window * tiles.queries; query < (window + 1) * tiles.queries; ++query) {
      const Activations tile = tiles.activations(query);
      backward_through_mlp(tiles, tile, flat_rows(upstream).rows_in(tiles.pairs_of(query)));
      const Matrix& slopes = tile.sum;
      tiles.geometry.backward({}, slopes, tile.features);
      add_rows(flat_rows(query_sums).row(query), slopes);
      add(of_keys, of_keys, slopes);
      for (int64_t key = 0; of_tokens && key < tiles.keys; ++key) {
        Tiles::accumulate(of_tokens.row(tiles.token_row(query, key)), slopes.row(key),
                          slopes.columns);
      }
    }
  });
  const auto of = [](Dense& layer) { return layer.gradient().weight; };
  return {.query = {.term = query_sums},
          .key = {.term = key_sums},
          .geometry = of(tiles.geometry),
          .mlp = {of(tiles.mlp[0]), of(tiles.mlp[1]), of(tiles.mlp[2])},
          .token_terms = token_sums.total()};
}

/// Returns the distinct `places`, all below `count`, and replaces each by its index among them.
Tensor renumber(const Tensor& places, int64_t count) {
  std::vector<int64_t> distinct;
  std::vector<int32_t> indices(count, -1);
  for (int64_t& place : std::span(places.data_ptr<int64_t>(), places.numel())) {
    int32_t& index = indices.at(place);
    if (index < 0) {
      index = static_cast<int32_t>(distinct.size());
      distinct.push_back(place);
    }
    place = index;
  }
  return torch::tensor(distinct);
}

AtomPair::Side contiguous(const AtomPair::Side& side) {
  return {dense_floats(side.position), side.space.contiguous(), {}, side.term.contiguous()};
}

}  // namespace

Tensor run(const AtomPair& op) {
  Pairs pairs{contiguous(op.query), contiguous(op.key), op.geometry, op.mlp};
  if (op.token_pair.input.defined()) {
    const auto& [input, norm, projection] = op.token_pair;
    pairs.token_rows = token_pair_places(op).contiguous();
    const Tensor used = renumber(pairs.token_rows, input.size(0) * input.size(1));
    pairs.token_terms =
        cpu::run(Linear{input.flatten(0, 1).index_select(0, used), norm, projection});
  }
  return run_kernel(pairs, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
