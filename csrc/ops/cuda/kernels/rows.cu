// A thread keeps to one vector of columns and walks down the rows of its block's group, so its
// parameters and column sums stay in registers. Up to a warp lies across a row, and a wider matrix
// is cut into slabs.

#include <bit>

#include "ops/cuda/kernels/arithmetic.h"
#include "ops/cuda/kernels/rows.h"

namespace pleat::ops::cuda::kernels {
namespace {

constexpr int kBlockThreads = 256;

struct Vector {
  float values[kVectorSize] = {};

  PLEAT_DEVICE float operator[](int index) const { return values[index]; }
};

/// The vector whose elements `element` gives for their indices.
template <typename Element>
PLEAT_DEVICE Vector make_vector(Element element) {
  Vector vector;
  repeat<kVectorSize>([&](int index) { vector.values[index] = element(index); });
  return vector;
}

PLEAT_DEVICE Vector operator+(const Vector& left, const Vector& right) {
  return make_vector([&](int index) { return left[index] + right[index]; });
}

PLEAT_DEVICE Vector operator*(const Vector& left, const Vector& right) {
  return make_vector([&](int index) { return left[index] * right[index]; });
}

PLEAT_DEVICE Vector sigmoids(const Vector& vector) {
  return make_vector([&](int index) { return sigmoid(vector[index]); });
}

struct Layout {
  int rows;
  int columns;
  int lanes;  ///< Threads across a row: a power of two
  int groups;
};

/// One thread's share of the work. Outside the matrix it reads zeros and writes nothing.
class Walker {
 public:
  PLEAT_DEVICE Walker(const Layout& layout, Vector* exchange)
      : layout_(layout),
        exchange_(exchange),
        group_(block_index() % layout.groups),
        column_((block_index() / layout.groups * layout.lanes + thread_index() % layout.lanes) *
                kVectorSize) {}

  /// Calls `body` with each of this thread's rows, equally often in all threads of the block.
  template <typename Body>
  PLEAT_DEVICE void walk(Body body) const {
    const int at_once = kBlockThreads / layout_.lanes;
    const int own = thread_index() / layout_.lanes;
    for (int first = group_ * at_once; first < layout_.rows; first += layout_.groups * at_once) {
      body(first + own);
    }
  }

  PLEAT_DEVICE bool inside() const { return column_ < layout_.columns; }

  PLEAT_DEVICE Vector load(const float* parameters) const {
    return make_vector([&](int index) { return inside() ? parameters[column_ + index] : 0; });
  }

  PLEAT_DEVICE Vector load(const Matrix& matrix, int row) const {
    const Pairs loaded =
        matrix.holds(row, column_) ? read<Pairs>(matrix.at(row, column_)) : Pairs{};
    return make_vector([&](int index) { return unpack(loaded.pairs, index); });
  }

  PLEAT_DEVICE void store(const Matrix& matrix, int row, const Vector& vector) const {
    Pairs packed;
    repeat<4>([&](int pair) { packed.pairs[pair] = pack(vector[2 * pair], vector[2 * pair + 1]); });
    if (matrix.holds(row, column_)) {
      write(matrix.at(row, column_), packed);
    }
  }

  PLEAT_DEVICE Vector drop(const Vector& vector, const Dropout& dropout, int row) const {
    const Matrix& factors = dropout.factors;
    return factors.data ? vector * load(factors, row / dropout.run % factors.rows) : vector;
  }

  /// The mean over a row that is no wider than a slab.
  PLEAT_DEVICE float mean(const Vector& vector) const {
    float sum = 0;
    repeat<kVectorSize>([&](int index) { sum += vector[index]; });
    return sum_lanes(sum, 1, layout_.lanes) * fast_reciprocal(static_cast<float>(layout_.columns));
  }

  /// Adds up the threads' column sums in a fixed order, into sums[plane, group, :].
  PLEAT_DEVICE void store_sums(float* sums, int plane, Vector own) const {
    sync_block();
    exchange_[thread_index()] = own;
    sync_block();
    if (thread_index() < layout_.lanes && inside()) {
      for (int other = thread_index() + layout_.lanes; other < kBlockThreads;
           other += layout_.lanes) {
        own = own + exchange_[other];
      }
      float* row = sums + int64_t{plane * layout_.groups + group_} * layout_.columns;
      repeat<kVectorSize>([&](int index) { row[column_ + index] = own[index]; });
    }
  }

 private:
  Layout layout_;
  Vector* exchange_;
  int group_;
  int column_;
};

/// A row with zero mean and unit variance, and the factor that gave it that variance.
struct Standardized {
  Vector values;
  float factor;
};

PLEAT_DEVICE Standardized standardize(const Walker& walker, const Vector& input, float epsilon) {
  const float mean = walker.mean(input);
  const Vector centered =
      make_vector([&](int index) { return walker.inside() ? input[index] - mean : 0; });
  const float factor = fast_reciprocal_root(walker.mean(centered * centered) + epsilon);
  return {make_vector([&](int index) { return centered[index] * factor; }), factor};
}

PLEAT_DEVICE void run(const Normalize& task, const Walker& walker) {
  const Vector scale = walker.load(task.norm.scale);
  const Vector offset = walker.load(task.norm.offset);
  walker.walk([&](int row) {
    const Standardized input = standardize(walker, walker.load(task.input, row), task.norm.epsilon);
    walker.store(task.output, row, input.values * scale + offset);
  });
}

PLEAT_DEVICE void run(const NormalizeBackward& task, const Walker& walker) {
  const Vector scale = walker.load(task.norm.scale);
  Vector scale_gradient;
  Vector offset_gradient;
  walker.walk([&](int row) {
    const Vector gradient = walker.load(task.output_gradient, row);
    const Vector skip = walker.load(task.skip_gradient, row);
    const Standardized input = standardize(walker, walker.load(task.input, row), task.norm.epsilon);
    scale_gradient = scale_gradient + gradient * input.values;
    offset_gradient = offset_gradient + gradient;

    const Vector scaled = gradient * scale;
    const float mean = walker.mean(scaled);
    const float alignment = walker.mean(scaled * input.values);
    const Vector through_norm = make_vector([&](int index) {
      return input.factor * (scaled[index] - mean - input.values[index] * alignment);
    });
    walker.store(task.input_gradient, row, skip + through_norm);
  });
  walker.store_sums(task.sums, 0, scale_gradient);
  walker.store_sums(task.sums, 1, offset_gradient);
}

PLEAT_DEVICE void run(const Gate& task, const Walker& walker) {
  const Vector bias = walker.load(task.bias);
  walker.walk([&](int row) {
    const Vector value = walker.load(task.value, row);
    walker.store(task.output, row, sigmoids(walker.load(task.gate, row) + bias) * value);
  });
}

PLEAT_DEVICE void run(const GateBackward& task, const Walker& walker) {
  const Vector bias = walker.load(task.bias);
  Vector bias_gradient;
  walker.walk([&](int row) {
    const Vector value = walker.load(task.value, row);
    const Vector gradient = walker.load(task.output_gradient, row);
    const Vector gate = sigmoids(walker.load(task.gate, row) + bias);
    const Vector value_gradient = gradient * gate;
    const Vector gate_gradient = make_vector(
        [&](int index) { return value_gradient[index] * value[index] * (1 - gate[index]); });
    walker.store(task.value_gradient, row, value_gradient);
    walker.store(task.gate_gradient, row, gate_gradient);
    bias_gradient = bias_gradient + gate_gradient;
  });
  walker.store_sums(task.sums, 0, bias_gradient);
}

PLEAT_DEVICE void run(const Residual& task, const Walker& walker) {
  const Vector bias = walker.load(task.bias);
  walker.walk([&](int row) {
    const Vector input = walker.load(task.input, row);
    const Vector update = walker.drop(walker.load(task.update, row) + bias, task.dropout, row);
    walker.store(task.output, row, input + update);
  });
}

PLEAT_DEVICE void run(const ResidualBackward& task, const Walker& walker) {
  Vector bias_gradient;
  walker.walk([&](int row) {
    const Vector gradient = walker.drop(walker.load(task.output_gradient, row), task.dropout, row);
    if (task.dropout.factors.data) {
      walker.store(task.update_gradient, row, gradient);
    }
    bias_gradient = bias_gradient + gradient;
  });
  walker.store_sums(task.sums, 0, bias_gradient);
}

PLEAT_DEVICE void run(const ReluBackward& task, const Walker& walker) {
  Vector bias_gradient;
  walker.walk([&](int row) {
    const Vector output = walker.load(task.output, row);
    const Vector incoming = walker.load(task.output_gradient, row);
    const Vector gradient =
        make_vector([&](int index) { return output[index] > 0 ? incoming[index] : 0; });
    walker.store(task.input_gradient, row, gradient);
    bias_gradient = bias_gradient + gradient;
  });
  walker.store_sums(task.sums, 0, bias_gradient);
}

template <typename Task>
struct RowKernel {
  static constexpr int kThreads = kBlockThreads;
  static constexpr int kResidentBlocks = 3;
  struct Shared {
    Vector exchange[kThreads];
  };

  Task task;
  Layout layout;

  PLEAT_DEVICE void operator()(Shared& shared) const { run(task, Walker(layout, shared.exchange)); }
};

template <typename Task>
void launch_rows(const Task& task, const Matrix& shape) {
  static_assert(kWidestNorm == kWarpSize * kVectorSize);
  const int vectors = shape.columns / kVectorSize;
  const int lanes = static_cast<int>(std::bit_ceil<unsigned>(std::min(vectors, int{kWarpSize})));
  const Layout layout{shape.rows, shape.columns, lanes, row_groups(shape.rows)};
  launch_kernel(RowKernel<Task>{task, layout}, int64_t{layout.groups} * divide_up(vectors, lanes));
}

}  // namespace

void launch(const Normalize& arguments) { launch_rows(arguments, arguments.input); }
void launch(const NormalizeBackward& arguments) { launch_rows(arguments, arguments.input); }
void launch(const Gate& arguments) { launch_rows(arguments, arguments.value); }
void launch(const GateBackward& arguments) { launch_rows(arguments, arguments.value); }
void launch(const Residual& arguments) { launch_rows(arguments, arguments.input); }
void launch(const ReluBackward& arguments) { launch_rows(arguments, arguments.output); }
void launch(const ResidualBackward& arguments) {
  launch_rows(arguments, arguments.output_gradient);
}

}  // namespace pleat::ops::cuda::kernels
