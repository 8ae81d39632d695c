#include "loss/violation.h"

#include "metrics/violations.h"
#include "tests/metrics/chains.h"
#include "tests/torch_support/tensors.h"

namespace pleat::testing {
namespace {

using Flags = std::vector<uint8_t>;

/// For each residue, whether `term` pushes any of its atoms.
Flags pushed_by(const Tensor& term, const Tensor& positions) {
  const Tensor gradient = torch::autograd::grad({term}, {positions}, {}, /*retain_graph=*/true)[0];
  const Tensor is_pushed = (gradient != 0).flatten(1).any(1).to(torch::kUInt8);
  const uint8_t* first = is_pushed.const_data_ptr<uint8_t>();
  return {first, first + is_pushed.numel()};
}

TEST(ViolationLoss, PushesExactlyTheResiduesThatTheCheckerFlags) {
  Random random(Seed(1));
  const bio::Chain chain = moved(moved(ubiquitin(), turn(25), 50), noise(0.08, random));
  const Batch batch =
      make_batch({.alignment = bio::single_sequence(chain.sequence), .structure = chain}, {}, {});
  const Atoms atom14 = batch.labels.value().atom14;
  const Tensor positions = atom14.positions.clone().requires_grad_();
  const loss::Violations terms =
      loss::violations({positions, atom14.mask}, batch.residues, Kernels::kReference);

  using Found = metrics::ResidueViolations;
  const std::vector<Found> found = metrics::find_violations({&chain, 1}).residues.at(0);
  for (const auto& [kind, term] : {std::pair{&Found::peptide_bond, terms.bond_c_n},
                                   {&Found::peptide_angle, terms.angle_ca_c_n + terms.angle_c_n_ca},
                                   {&Found::clash, terms.clash_between},
                                   {&Found::within_residue, terms.within_residue}}) {
    Flags flagged(found.size());
    std::ranges::transform(found, flagged.begin(), kind);
    EXPECT_THAT(flagged, ::testing::IsSupersetOf({0, 1}));
    EXPECT_EQ(pushed_by(term, positions), flagged);
  }
}

}  // namespace
}  // namespace pleat::testing
