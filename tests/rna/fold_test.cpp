#include "rna/fold.h"

#include <map>

#include <hwy/targets.h>

#include "base/text.h"
#include "tests/rna/support.h"

namespace pleat::rna {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using Boltzmann = Weights<SumProduct<double>>;

/// Every entry has its own value near 0, so that every kind of loop is likely.
Model flat_model(Dangles dangles, Seed seed) {
  Model model = turner(dangles);
  model.parameters.add_special_hairpin("GAAAC", 0);
  model.parameters.add_special_hairpin("GGAAACUC", 0);
  Random random(seed);
  for (double& value : model.parameters.values) {
    value = value == kForbidden ? value : static_cast<double>(random.below(121) - 70);
  }
  model.parameters.values[kAsymmetry] = 10;
  model.parameters.values[kLargestAsymmetry] = 35;
  return model;
}

/// Calls `visit` with every way to pair the bases from i on.
void enumerate(const Sequence& sequence, Structure& structure, int i,
               const std::function<void()>& visit) {
  if (i == sequence.size()) {
    visit();
    return;
  }
  enumerate(sequence, structure, i + 1, visit);
  for (int j = i; j < sequence.size() && structure[j] == kUnpaired; ++j) {
    const std::string pair{sequence.letters[i], sequence.letters[j]};
    if (j - i > 3 && std::string_view("AU UA CG GC GU UG").contains(pair)) {
      structure[i] = j;
      structure[j] = i;
      enumerate(sequence, structure, i + 1, visit);
      structure[i] = structure[j] = kUnpaired;
    }
  }
}

void expect_enumeration(const Sequence& sequence, const Model& model, const Margin& margin = {}) {
  double least = 1e9;
  double total = 0;
  std::vector<double> counts(model.parameters.values.size());
  std::map<std::pair<int, int>, double> pairs;
  Structure structure(sequence.size(), kUnpaired);
  enumerate(sequence, structure, 0, [&] {
    const double energy = free_energy(sequence, structure, model) - margin.loss(structure);
    const double weight = std::exp(-energy / kThermalEnergy);
    least = std::min(least, energy);
    total += weight;
    for (const auto [entry, count] : count_features(sequence, structure, model)) {
      counts[entry] += weight * count;
    }
    for (int i = 0; i < sequence.size(); ++i) {
      if (structure[i] > i) {
        pairs[{i, structure[i]}] += weight;
      }
    }
  });
  for (double& count : counts) {
    count /= total;
  }

  SCOPED_TRACE(sequence.letters);
  EXPECT_NEAR(fold(sequence, Weights<MinPlus>(model), margin).energy, least, 1e-9);
  const Ensemble result = ensemble(sequence, Boltzmann(model), {0.0, true, margin});
  EXPECT_NEAR(result.energy, -kThermalEnergy * std::log(total), 1e-9);
  EXPECT_THAT(result.counts, Pointwise(DoubleNear(1e-9), counts));
  EXPECT_EQ(result.pairs.size(), pairs.size());
  for (const auto [i, j, probability] : result.pairs) {
    EXPECT_NEAR(probability, (pairs[{i, j}] / total), 1e-9);
  }
}

TEST(Folding, EqualsEnumerationOnShortSequences) {
  for (const Dangles dangles : {Dangles::kNone, Dangles::kBoth}) {
    for (int length = 1; length <= 25; ++length) {
      const Seed seed = Seed(static_cast<int>(dangles)).at(length);
      expect_enumeration(random_sequence(length, seed), flat_model(dangles, seed));
    }
    expect_enumeration({"GGGAAACUCNGGGGACUCNC"}, flat_model(dangles, Seed(1)));
    expect_enumeration({"GGCGAAAGCAGCUUCGGCCC"}, turner(dangles));
  }
}

TEST(Folding, EqualsEnumerationWithAMargin) {
  const Sequence sequence{"GGCGAAAGCAGCUUCGGCCC"};
  const Structure known = parse_structure("(((....)).((....)).)", sequence, "test");
  expect_enumeration(sequence, flat_model(Dangles::kBoth, Seed(2)), {&known, 0.25, 0.5});
}

TEST(Folding, GivesTheSameOnEveryInstructionSet) {
  const Model model = turner();
  const Sequence sequence = random_sequence(150, Seed(3));
  const Folding folding = fold(sequence, Weights<MinPlus>(model));
  const Ensemble expected = ensemble(sequence, Boltzmann(model), {.counts = true});
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(fold(sequence, Weights<MinPlus>(model)).structure, folding.structure);
    EXPECT_THAT(ensemble(sequence, Boltzmann(model), {.counts = true}).counts,
                Pointwise(DoubleNear(1e-9), expected.counts));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Ensemble, CountsAreTheSlopeOfItsEnergy) {
  // The longer sequence is scaled.
  for (const int length : {120, 810}) {
    const Model model = flat_model(Dangles::kBoth, Seed(4));
    const Sequence sequence = random_sequence(length, Seed(5));
    const Ensemble result = ensemble(sequence, Boltzmann(model), {.counts = true});
    constexpr double kStep = 1e-3;
    Model up = model;
    Model down = model;
    double slope = 0;
    Random random(Seed(6));
    for (size_t entry = 0; entry < result.counts.size(); ++entry) {
      const double direction = random.normal();
      up.parameters.values[entry] += kStep * direction;
      down.parameters.values[entry] -= kStep * direction;
      slope += direction * result.counts[entry];
    }
    const double rise =
        ensemble(sequence, Boltzmann(up)).energy - ensemble(sequence, Boltzmann(down)).energy;
    EXPECT_NEAR(rise * kPerKcal / (2 * kStep), slope, 1e-5);
  }
}

TEST(Ensemble, SurvivesWeightsBeyondTheRangeOfADouble) {
  // Without dangles, a tail that cannot pair changes nothing. The helix weighs about e^1000.
  const Model model = turner(Dangles::kNone);
  const std::string helix = std::string(190, 'G') + "AAAA" + std::string(190, 'C');
  const Ensemble alone = ensemble({helix}, Boltzmann(model), {0.5});
  const Ensemble tailed = ensemble({helix + std::string(450, 'A')}, Boltzmann(model), {0.5});
  EXPECT_NEAR(alone.energy, 189 * -3.3 + 5.6 - 1.1, 0.5);  // Stacks, hairpin and its mismatch.
  EXPECT_NEAR(tailed.energy, alone.energy, 1e-8);
  ASSERT_EQ(tailed.pairs.size(), 190);
  EXPECT_NEAR(tailed.pairs[100].probability, alone.pairs.at(100).probability, 1e-9);
}

TEST(Folding, RefusesDuplexesAndVeryLongSequences) {
  const std::vector<Record> duplex{{"a", "here", {"GGCC", 2}}};
  EXPECT_THAT([&] { require_foldable(duplex); }, FailsWith("here", "two strands"));
  const std::vector<Record> long_one{{"a", "here", {std::string(10'001, 'A')}}};
  EXPECT_THAT([&] { require_foldable(long_one); }, FailsWith("here", "10001", "limit of 10000"));
}

TEST(SharedFolding, AgreesWithViennaRna) {
  const std::string table = read_text(shared_file("data/rna/mfe_expected.tsv"));
  const std::vector<std::string_view> rows = lines(trim(table));
  ASSERT_EQ(rows.size(), 601);
  std::map<std::string_view, Parameters> files;
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> fields = split(row, '\t');
    SCOPED_TRACE(fmt::format("{} {} {}", fields[0], fields[1], fields[2]));
    if (!files.contains(fields[1])) {
      files[fields[1]] = load_parameters(shared_file("data/rna/params") / fields[1]);
    }
    const Model model{files[fields[1]], fields[2] == "0" ? Dangles::kNone : Dangles::kBoth};
    const Sequence sequence = parse_sequence(fields[3], "test");
    const double least = parse_number<double>(fields[5]).value();
    EXPECT_NEAR(energy_of(fields[3], fields[4], model), least, 1e-9);
    EXPECT_NEAR(fold(sequence, Weights<MinPlus>(model)).energy, least, 1e-9);
    // ViennaRNA returns a float, which the table rounds to four decimals.
    EXPECT_NEAR(ensemble(sequence, Boltzmann(model)).energy,
                parse_number<double>(fields[6]).value(), 1e-4);
  }
}

}  // namespace
}  // namespace pleat::rna
