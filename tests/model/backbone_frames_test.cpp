#include <numbers>

#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

constexpr int64_t kCount = 10;

/// Five residues, a break, three more, and two of padding.
Residues broken_chain(torch::Dtype dtype = torch::kFloat32) {
  return {.type = torch::arange(kCount),
          .index = torch::tensor({3, 4, 5, 6, 7, 20, 21, 22, 23, 24}),
          .mask = (torch::arange(kCount) < 8).to(dtype)};
}

/// [residue, residue, 12]: each frame as seen from each.
Tensor relative_frames(const Rigid& frames) {
  const Rigid pairs = frames.inverse().unsqueeze(1) * frames.unsqueeze(0);
  return torch::cat({pairs.rotation.flatten(-2), pairs.translation}, -1);
}

Tensor flatten(const Rigid& frames) {
  return torch::cat({frames.rotation.flatten(), frames.translation.flatten()});
}

class FrameOptions
    : public ::testing::TestWithParam<std::tuple<const char*, const char*, const char*, int64_t>> {
 protected:
  FrameOptions() { torch::manual_seed(0); }

  /// motions: [residue, 2 + group_size, 6], two layers' updates and then the offsets.
  Rigid after_two_layers(const Rigid& start, const Tensor& motions) const {
    BackboneFrames frames(config, broken_chain(), start, motions.slice(1, 2));
    frames.update(motions.select(1, 0));
    frames.update(motions.select(1, 1));
    return frames.current();
  }

  const FramesConfig config = std::make_from_tuple<FramesConfig>(GetParam());
};

TEST_P(FrameOptions, TheModuleGivesProperRotationsAndIgnoresPadding) {
  StructureModuleConfig module_config = tiny_config().structure_module;
  module_config.frames = config;
  StructureModule module(module_config, 6, 4);
  bench::randomize(*module, Seed());
  const Tensor single = torch::randn({kCount, 6});
  const Tensor pair = torch::randn({kCount, kCount, 4});
  const Residues residues = broken_chain();
  const Rigid frames = module(single, pair, residues, Context()).backbones;
  EXPECT_TRUE(near(frames.rotation.matmul(frames.rotation.mT()),
                   torch::eye(3).expand_as(frames.rotation), 1e-5));
  EXPECT_TRUE(near(frames.rotation.det(), torch::ones({3, kCount}), 1e-5));

  const auto real = [](const Tensor& values) { return values.slice(0, 0, 8); };
  const Fold unpadded =
      module(real(single), real(pair).slice(1, 0, 8),
             Residues{real(residues.type), real(residues.index), real(residues.mask)}, Context());
  EXPECT_TRUE(near(unpadded.backbones.translation, frames.translation.slice(1, 0, 8), 1e-3));
}

TEST_P(FrameOptions, GradientsMatchFiniteDifferencesAtZeroAndAwayFromIt) {
  const Rigid start = starting_frames(config, broken_chain(torch::kFloat64));
  const Tensor weights = torch::randn({12 * kCount}, torch::kFloat64);
  const auto loss = [&](const Tensor& motions) {
    return flatten(after_two_layers(start, motions)).dot(weights);
  };
  for (const double scale : {0., 1.}) {
    const Tensor direction = torch::randn({kCount, 2 + config.group_size, 6}, torch::kFloat64);
    const Tensor motions = (scale * torch::randn_like(direction)).requires_grad_();
    const Tensor gradient = torch::autograd::grad({loss(motions)}, {motions})[0];
    const Tensor step = 1e-6 * direction;
    EXPECT_TRUE(near((gradient * direction).sum(),
                     (loss(motions + step) - loss(motions - step)) / 2e-6, 1e-6));
  }
}

TEST_P(FrameOptions, OnlyLocalIncrementsAreEquivariantUnderRotationButAllUnderTranslation) {
  const Rigid start = starting_frames(config, broken_chain());
  const Tensor motions = torch::randn({kCount, 2 + config.group_size, 6});
  const auto commutes_with = [&](const Rigid& motion) {
    return static_cast<bool>(near(flatten(after_two_layers(motion * start, motions)),
                                  flatten(motion * after_two_layers(start, motions)), 1e-4));
  };
  EXPECT_EQ(commutes_with(some_motion()), config.increments == "local");
  EXPECT_TRUE(commutes_with({torch::eye(3), some_motion().translation}));
}

TEST_P(FrameOptions, AGroupIsRigidAndEndsAtABreak) {
  const Residues residues = broken_chain();
  BackboneFrames frames(config, residues, starting_frames(config, residues),
                        torch::randn({kCount, config.group_size, 6}));
  const Tensor before = relative_frames(frames.current());
  frames.update(torch::randn({kCount, 6}));
  const Tensor kept = (relative_frames(frames.current()) - before).abs().amax(-1) < 1e-4;
  const Tensor group = config.group_size == 1 ? torch::arange(kCount)
                                              : torch::tensor({0, 0, 0, 1, 1, 2, 2, 2, 3, 3});
  EXPECT_TRUE(kept.equal(group.unsqueeze(1) == group));
}

TEST_P(FrameOptions, ZeroMotionsLeaveTheStart) {
  const Rigid start = starting_frames(config, broken_chain());
  const Rigid frames = after_two_layers(start, torch::zeros({kCount, 2 + config.group_size, 6}));
  EXPECT_TRUE(near(flatten(frames), flatten(start), 1e-5));
  EXPECT_EQ(start.translation.any().item<bool>(), config.start == "extended");
}

INSTANTIATE_TEST_SUITE_P(All, FrameOptions,
                         ::testing::Combine(::testing::Values("quaternion", "exponential"),
                                            ::testing::Values("local", "global"),
                                            ::testing::Values("origin", "extended"),
                                            ::testing::Values(1, 3)));

TEST(BackboneFrames, AGlobalIncrementTurnsAboutTheResidueAndShiftsAlongTheGlobalAxes) {
  const Rigid start = some_motion() * Rigid::identity(kCount, {});
  BackboneFrames frames({.rotation = "exponential", .increments = "global"}, broken_chain(), start,
                        {});
  frames.update(torch::tensor({0., 0., std::numbers::pi / 2, 1., 2., 3.}, torch::kFloat32)
                    .expand({kCount, 6}));
  const std::vector<Tensor> rows = start.rotation.unbind(1);
  EXPECT_TRUE(near(frames.current().rotation, torch::stack({-rows[1], rows[0], rows[2]}, 1), 1e-6));
  EXPECT_TRUE(near(frames.current().translation, start.translation + torch::arange(1, 4), 1e-6));
}

}  // namespace
}  // namespace pleat::testing
