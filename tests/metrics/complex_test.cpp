#include "metrics/neighbors.h"
#include "metrics/score.h"
#include "tests/metrics/chains.h"

namespace pleat::metrics {
namespace {

using namespace pleat::testing;

/// Copies of ubiquitin along a helix, `rise` Å apart and named by their numbers. By default each
/// touches the next.
bio::Structure filament(int copies, float rise = 24) {
  const bio::Chain unit = ubiquitin();
  const bio::Vec3 pivot = bounding_sphere(alpha_carbons(unit)).centre;
  bio::Structure structure;
  for (int i = 0; i < copies; ++i) {
    const bio::Chain turned = moved(unit, turn(100.0 * i, pivot));
    structure.chains.push_back(
        named(moved(turned, shift({0, 0, rise * static_cast<float>(i)})), std::to_string(i)));
  }
  return structure;
}

/// With each chain a little out of place.
bio::Structure shaken(bio::Structure structure, double deviation, Random& random) {
  for (bio::Chain& chain : structure.chains) {
    chain = moved(chain, shift(noise(deviation, random)({})));
  }
  return structure;
}

TEST(Complex, DockQFollowsItsFormulaWhenTheLigandIsPulledAway) {
  const bio::Structure native = filament(2);
  bio::Structure model = native;
  model.chains[0] = moved(model.chains[0], shift({0, 0, -34}));
  const auto [receptor, ligand, dockq] = score(model, native).interfaces.at(0);
  EXPECT_EQ(receptor, "1");
  EXPECT_EQ(dockq.fnat, 0);
  EXPECT_NEAR(dockq.ligand_rmsd, 34, 1e-3);
  EXPECT_NEAR(dockq.interface_rmsd, 17, 1);  // Each half moves half of the way.
  EXPECT_NEAR(dockq.score(), (0 + 1 / (1 + std::pow(17 / 1.5, 2)) + 1.0 / 17) / 3, 1e-3);
}

TEST(Complex, CopiesAreFoundWhateverTheirOrder) {
  Random random(Seed(4));
  for (const int copies : {3, 8, 40}) {
    const bio::Structure native = filament(copies);
    bio::Structure model = shaken(native, 0.5, random);
    random.shuffle(model.chains);
    const Comparison comparison = score(model, native);
    EXPECT_TRUE(std::ranges::all_of(comparison.chains,
                                    [](const auto& chain) { return chain.model == chain.native; }));
    EXPECT_GT(comparison.scores.dockq, 0.8);
    EXPECT_GT(comparison.scores.tm_score, 0.98);
  }
}

TEST(Complex, ALatticeOfCopiesIsFoundInRegister) {
  Random random(Seed(8));
  const bio::Chain unit = ubiquitin();
  bio::Structure native;
  for (const float x : {0.F, 26.F, 52.F}) {
    for (const float y : {0.F, 27.F, 54.F}) {
      for (const float z : {0.F, 26.F, 52.F}) {
        native.chains.push_back(moved(unit, shift({x, y, z})));
      }
    }
  }
  // With shifts of 5 Å along each axis, few interfaces say anything. The shape of the whole does.
  bio::Structure model = shaken(native, 5, random);
  random.shuffle(model.chains);
  EXPECT_NEAR(score(model, native).scores.rmsd.value(), 5 * std::sqrt(3), 1.5);
}

TEST(Complex, NoOtherAssignmentOfAPoorModelHasAHigherDockQ) {
  Random random(Seed(5));
  const bio::Structure native = filament(5);
  const bio::Structure model = shaken(native, 15, random);
  const std::vector<Interface> interfaces = find_interfaces(native.chains);
  const Candidates pairs = candidate_pairs(model, native, Match::kSequence);
  std::array order{0, 1, 2, 3, 4};
  double best = 0;
  do {
    const auto subunit = [&](int chain) { return Subunit(pairs[chain][order[chain]]); };
    double sum = 0;
    for (const Interface& each : interfaces) {
      sum += dockq(each, subunit(each.receptor), subunit(each.ligand)).score();
    }
    best = std::max(best, sum / static_cast<double>(interfaces.size()));
  } while (std::ranges::next_permutation(order).found);
  EXPECT_NEAR(score(model, native).scores.dockq.value(), best, 1e-9);
}

TEST(Complex, CopiesThatDoNotTouchAreToldApartBySuperposition) {
  Random random(Seed(7));
  const bio::Structure native = filament(12, 60);
  bio::Structure model = native;
  random.shuffle(model.chains);
  const Scores scores = score(model, native).scores;
  EXPECT_EQ(scores.dockq, std::nullopt);
  EXPECT_NEAR(scores.rmsd.value(), 0, 1e-4);
}

TEST(Complex, VariantsKeepTheirOwnPartnersThoughTheModelHasThemExchanged) {
  bio::Structure native = filament(2);
  bio::Structure model = native;
  native.chains[0].sequence[0] = model.chains[1].sequence[0] = 'A';
  EXPECT_EQ(score(model, native).chains[0].model, "1");
}

TEST(Complex, AMissingChainLowersScoresButLeavesDockQToTheInterfacesThatRemain) {
  const bio::Structure native = filament(4);
  const Comparison comparison = score(filament(3), native);
  EXPECT_EQ(comparison.scores.coverage, 0.75);
  EXPECT_EQ(comparison.scores.gdt_ts, 0.75);
  EXPECT_NEAR(comparison.scores.dockq.value(), 1, 1e-6);
  EXPECT_NEAR(comparison.scores.dockq_full.value(), 2.0 / 3, 1e-6);
  EXPECT_EQ(std::ranges::count_if(comparison.chains, [](const auto& each) { return !each.model; }),
            1);
}

TEST(Complex, ALoneChainIsScoredAgainstTheCopyThatItFitsBest) {
  Random random(Seed(6));
  bio::Structure native = filament(3);
  native.chains[0] = moved(native.chains[0], noise(1, random));
  native.chains[2] = without(native.chains[2], 60, 76);
  const Comparison comparison = score({{ubiquitin()}}, native);
  EXPECT_EQ(comparison.chains[1].model, "A");
  EXPECT_EQ(comparison.scores.lddt_all_atom, 1);
  EXPECT_EQ(comparison.scores.coverage, 76.0 / (76 + 76 + 60));
  EXPECT_EQ(comparison.scores.dockq, std::nullopt);
}

TEST(Complex, AnOmittedProteinCanBePenalizedThoughASpareCopyIsNot) {
  const auto strictly = [](const bio::Structure& model, const bio::Structure& native) {
    return score(model, native, Match::kSequence, Omissions::kPenalized).scores;
  };
  bio::Structure native = filament(3);
  EXPECT_NEAR(strictly(filament(2), native).dockq.value(), 1, 1e-6);
  EXPECT_EQ(strictly(filament(1), native).gdt_ts, 1);
  EXPECT_EQ(strictly(filament(1), native).dockq, std::nullopt);

  std::ranges::reverse(native.chains[2].sequence);
  ASSERT_EQ(find_interfaces(native.chains).size(), 2);
  EXPECT_NEAR(strictly(filament(2), native).dockq.value(), 0.5, 1e-6);
  EXPECT_NEAR(score(filament(2), native).scores.dockq.value(), 1, 1e-6);

  native.chains.erase(native.chains.begin());
  EXPECT_EQ(strictly(filament(1), native).gdt_ts, 0.5);
  EXPECT_EQ(strictly(filament(1), native).dockq, 0);
  EXPECT_EQ(score(filament(1), native).scores.gdt_ts, 1);
}

TEST(SharedComplex, MatchesTheDockQProgram) {
  struct Case {
    const char* entry;
    size_t chain;  ///< Turned about z at its last alpha carbon, then shifted along x
    double degrees;
    float angstroms;
    double dockq;  ///< From DockQ 2.1.3, for the protein chains
  };
  for (const auto& [entry, chain, degrees, angstroms, expected] : {Case{"1k6p", 0, 5, 1, 0.7794},
                                                                   {"1k6p", 1, 40, 6, 0.1467},
                                                                   {"2q2k", 1, 10, 2, 0.7579},
                                                                   {"3l4q", 0, 8, -2, 0.8047},
                                                                   {"3l4q", 3, 60, 10, 0.6553},
                                                                   {"4i6p", 0, 15, 0, 0.6018},
                                                                   {"5zng", 1, 3, 0.5, 0.9874},
                                                                   {"5zng", 0, 25, -4, 0.3877},
                                                                   {"7pzb", 1, 6, 3, 0.6987}}) {
    const bio::Structure native = bio::read_structure(shared_file("data/complexes/structures") /
                                                      fmt::format("{}.cif.gz", entry));
    bio::Structure model = native;
    bio::Chain& ligand = model.chains.at(chain);
    const auto last = std::find_if(ligand.residues.rbegin(), ligand.residues.rend(),
                                   [](const auto& atoms) { return atoms.present[bio::kCA]; });
    ligand =
        moved(moved(ligand, turn(degrees, last->positions[bio::kCA])), shift({angstroms, 0, 0}));
    std::ranges::reverse(model.chains);
    EXPECT_NEAR(score(model, native).scores.dockq.value(), expected, 0.01) << entry;
  }
}

}  // namespace
}  // namespace pleat::metrics
