#include "predict/distance_potential.h"

namespace pleat {
namespace {

/// Å. Each bin is blurred by a Gaussian this wide, so that even a distogram with all its weight in
/// one bin pulls from any distance.
constexpr double kBlur = 0.75;
/// Å: the limits on the decay length of the density beyond the last edge.
constexpr double kShortestTail = 1;
constexpr double kLongestTail = 20;

/// [residue, knot], for one residue's probabilities [residue, bin] and `distances` [knot].
Tensor density(const Tensor& probabilities, const Tensor& edges, const Tensor& distances) {
  const Tensor width = edges[1] - edges[0];
  const Tensor from_centres = distances - bin_centres(edges).unsqueeze(1);
  const Tensor blur =
      (-0.5 * (from_centres / kBlur).square()).exp() / (kBlur * std::sqrt(2 * std::numbers::pi));

  // The last bin has no end. Its weight decays at the rate that continues the bin before it.
  const Tensor far = probabilities.slice(1, -1);
  const Tensor tail = (far * width / probabilities.slice(1, -2, -1).clamp_min(1e-30))
                          .clamp(kShortestTail, kLongestTail);
  const Tensor beyond = distances - edges[-1];
  const Tensor onset = (-beyond / (kBlur * std::numbers::sqrt2)).erfc() / 2;
  return probabilities.slice(1, 0, -1).matmul(blur) +
         far / tail * (-beyond.relu() / tail).exp() * onset;
}

}  // namespace

Tensor bin_centres(const Tensor& edges) { return edges - (edges[1] - edges[0]) / 2; }

DistancePotential::DistancePotential(const DistanceLogits& distogram) {
  // The tails of the Gaussians need float64.
  const Tensor edges = distogram.edges.to(torch::kFloat64);
  const Tensor distances = torch::arange(-1, edges[-1].item<double>() + 5, edges.options());
  std::vector<Tensor> rows;
  for (const Tensor& logits : distogram.logits.unbind()) {
    const Tensor row = density(logits.softmax(-1, torch::kFloat64), edges, distances);
    rows.push_back(-row.clamp_min(1e-300).log().to(torch::kFloat32));
  }
  knots_ = torch::stack(rows);
}

double DistancePotential::operator()(std::span<const bio::Point> points, int64_t separation,
                                     std::span<bio::Point> gradient) const {
  const auto knots = knots_.accessor<float, 3>();
  const auto last_piece = static_cast<double>(knots.size(2) - 4);
  const int64_t count = std::ssize(points);
  double energy = 0;
  for (int64_t i = 0; i < count; ++i) {
    bio::Point own_gradient;
    for (int64_t j = i + 1; j < std::min(count, i + 1 + separation); ++j) {
      const bio::Point apart = points[i] - points[j];
      const double distance = std::sqrt(apart.length_sq() + 1e-8);
      // A uniform B-spline, which goes on as a straight line after its last piece.
      const auto piece = static_cast<int64_t>(std::min(last_piece, distance));
      const double along = distance - static_cast<double>(piece);
      const double t = std::min(along, 1.);
      const float* knot = &knots[i][j][piece];
      const double constant = (knot[0] + 4. * knot[1] + knot[2]) * (1. / 6);
      const double linear = (0. + knot[2] - knot[0]) / 2;
      const double square = (0. + knot[0] + knot[2]) / 2 - knot[1];
      const double cube = (0. + knot[3] - knot[0]) * (1. / 6) + (0. + knot[1] - knot[2]) / 2;
      const double slope = linear + t * (2 * square + 3 * t * cube);
      energy += constant + t * (linear + t * (square + t * cube)) + slope * (along - t);
      const bio::Point pull = slope / distance * apart;
      own_gradient += pull;
      gradient[j] -= pull;
    }
    gradient[i] += own_gradient;
  }
  return energy;
}

}  // namespace pleat
