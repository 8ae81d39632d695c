#pragma once

// The inner loops of the losses over pairs of points. Coordinates are [3, point], so that points
// lie along the vector. Each function returns its share of the loss and finds the gradient on the
// way.

#include <array>

#include "ops/cpu/simd/matrix.h"

namespace pleat::ops::cpu {

/// A rigid frame, or its gradient.
struct Frame {
  float* rotation;  ///< [3, 3]
  float* translation;
};

struct AlignedPoints {
  Matrix predicted;
  Matrix truth;
  const float* mask;
  float clamp;
  float epsilon;
};

/// The masked sum of the clamped errors of all points in one frame. Fills `frame_gradient` and adds
/// to `point_gradient`.
float aligned_error(Frame frame_gradient, Matrix point_gradient, Frame frame, Frame true_frame,
                    const AlignedPoints& points);

struct Atoms {
  Matrix positions;
  const float* radii;     ///< 0 where there is no atom
  const float* residues;  ///< Residue numbers
  const float* slots;
  float tolerance;
  float epsilon;
};

/// The atoms that one atom may overlap freely: those in `slot` of the residues in a range.
struct Bonded {
  float slot = -1;
  float first_residue = 0;
  float last_residue = 0;
};

/// The sum of one atom's overlaps with the atoms of other residues. Fills its three `gradient`s.
float overlap(float* gradient, int64_t atom, Bonded bonded, const Atoms& atoms);

/// Rows are filled up to whole lines with points of radius 0.
struct LddtPoints {
  Matrix predicted;  ///< [sample × 3, point]
  Matrix truth;
  const float* radii;
  std::array<float, 4> thresholds;
  float epsilon;
};

/// Fills each sample's sum, over the pairs of `point` with those before it and over the thresholds,
/// of sigmoid(error - threshold). A pair counts once for each of its radii that it is within. Adds
/// to `gradient`, which is laid out as the predictions are, and returns the count.
float lost_distances(float* losses, Matrix gradient, int64_t point, const LddtPoints& points);

}  // namespace pleat::ops::cpu
