#include "geometry/augmentation.h"

#include <algorithm>

namespace pleat {

Tensor random_normal(torch::IntArrayRef shape, Seed seed) {
  Tensor values = torch::empty(shape, torch::kFloat32);
  std::generate_n(values.data_ptr<float>(), values.numel(), [random = Random(seed)]() mutable {
    return static_cast<float>(random.normal());
  });
  return values;
}

Rigid random_frames(int64_t count, Seed seed) {
  const Tensor normal = random_normal({count, 3, 3}, seed);
  return Rigid::from_vectors(normal.select(1, 0), normal.select(1, 1), normal.select(1, 2));
}

Tensor centre_and_move(const Tensor& points, const Tensor& mask, int64_t samples, Seed seed) {
  const Tensor present = mask.unsqueeze(1);
  const Tensor centre = (points * present).sum(1, /*keepdim=*/true) / mask.sum().clamp_min(1);
  const Rigid frames =
      random_frames(samples, seed).map([&](const Tensor& part) { return part.to(points); });
  return frames.to_global(points - centre) * present;
}

}  // namespace pleat
