#include "metrics/score.h"

#include <charconv>
#include <numeric>

#include "base/error.h"
#include "metrics/atoms.h"
#include "metrics/chain_assignment.h"
#include "metrics/chi_angles.h"
#include "metrics/lddt.h"
#include "metrics/tm_score.h"

namespace pleat::metrics {
namespace {

int64_t resolved_residues(const bio::Structure& structure) {
  int64_t count = 0;
  for (const bio::Chain& chain : structure.chains) {
    count += chain.resolved_residues();
  }
  return count;
}

void require_coordinates(const bio::Structure& structure, std::string_view role) {
  if (resolved_residues(structure) == 0) {
    fail("the {} has no protein chain with alpha carbons", role);
  }
  for (const bio::Chain& chain : structure.chains) {
    for (const bio::ResidueAtoms& atoms : chain.residues) {
      for (const int slot : PresentSlots(atoms)) {
        if (!std::isfinite(squared_distance(atoms.positions[slot], {}))) {
          fail("chain {} of the {} has a position that is not a finite number", chain.id, role);
        }
      }
    }
  }
}

void add_superposition_scores(Comparison& result, std::span<const ResiduePair> residues,
                              const bio::Structure& native) {
  std::vector<bio::Vec3> model_trace;
  std::vector<bio::Vec3> native_trace;
  int64_t length = 0;
  for (const ResiduePair& residue : residues) {
    length += residue.native->present[bio::kCA] ? 1 : 0;
    if (residue.native->present[bio::kCA] && residue.model->present[bio::kCA]) {
      model_trace.push_back(residue.model->positions[bio::kCA]);
      native_trace.push_back(residue.native->positions[bio::kCA]);
    }
  }
  if (model_trace.empty()) {
    fail("no residue has an alpha carbon in both the model and the native");
  }
  const TmScores best = tm_scores(model_trace, native_trace, length);
  result.scores.tm_score = best.tm_score;
  result.scores.gdt_ts = best.gdt_ts;
  result.scores.gdt_ha = best.gdt_ha;
  result.scores.rmsd = Moments(model_trace, native_trace).least_rmsd();
  result.scores.coverage = Tally{std::ssize(model_trace), resolved_residues(native)}.share();
}

void add_lddt(Comparison& result, std::span<const ResiduePair> residues,
              std::span<const ChainPair> pairs, const bio::Structure& model) {
  for (const bio::Chain& chain : model.chains) {
    result.residue_lddt_ca.emplace_back(chain.residues.size());
  }
  const std::vector<Tally> by_residue = residue_lddt_ca(residues);
  auto tally = by_residue.begin();
  for (const ChainPair& pair : pairs) {
    for (size_t i = 0; i < pair.native->residues.size(); ++i, ++tally) {
      if (const int place = pair.place_in_model(i); place != kUnmatched) {
        result.residue_lddt_ca[pair.model - model.chains.data()][place] = tally->share();
      }
    }
  }
  result.scores.lddt_ca = std::reduce(by_residue.begin(), by_residue.end()).share();
  result.scores.lddt_all_atom = lddt_all_atom(residues).share();
}

/// For each native chain, whether the model has neither it nor any copy of it. A crystal often
/// holds more copies than anyone would predict.
std::vector<bool> omitted_chains(std::span<const ChainPair> pairs, const bio::Structure& native) {
  std::vector<bool> is_omitted(pairs.size());
  if (std::ranges::contains(pairs, nullptr, &ChainPair::model)) {
    bio::Structure matched;
    for (const ChainPair& pair : pairs) {
      if (pair.model != nullptr) {
        matched.chains.push_back(*pair.native);
      }
    }
    const Candidates copies = candidate_pairs(matched, native, Match::kSequence);
    for (size_t chain = 0; chain < pairs.size(); ++chain) {
      is_omitted[chain] = pairs[chain].model == nullptr && copies[chain].empty();
    }
  }
  return is_omitted;
}

void add_dockq(Comparison& result, std::span<const Interface> interfaces,
               std::span<const ChainPair> pairs, const std::vector<bool>& is_penalized) {
  const auto counts = [&](int chain) {
    return pairs[chain].model != nullptr || is_penalized[chain];
  };
  double sum = 0;
  double count = 0;
  for (const Interface& interface : interfaces) {
    const ChainPair& receptor = pairs[interface.receptor];
    const ChainPair& ligand = pairs[interface.ligand];
    count += counts(interface.receptor) && counts(interface.ligand) ? 1 : 0;
    if (receptor.model != nullptr && ligand.model != nullptr) {
      const DockQ quality = dockq(interface, Subunit(receptor), Subunit(ligand));
      result.interfaces.push_back({receptor.native->id, ligand.native->id, quality});
      sum += quality.score();
    }
  }
  if (count > 0) {
    result.scores.dockq = sum / count;
  }
  if (!interfaces.empty()) {
    result.scores.dockq_full = sum / static_cast<double>(interfaces.size());
  }
}

/// Whether the author's numbers leave no room before residue `i`: "52A" and "53" both follow "52".
bool is_numbered_next(const bio::Chain& chain, size_t i) {
  const auto number = [&](size_t place) {
    const std::string& label = chain.numbers[place];
    int64_t value = 0;
    std::from_chars(label.data(), label.data() + label.size(), value);
    return value;
  };
  return !chain.numbers.empty() && (number(i) == number(i - 1) || number(i) == number(i - 1) + 1);
}

/// In a file that declares no sequence, a torn peptide bond reads as a gap in the chain. It is none
/// if the native has no residue to put there or, where the native cannot tell, if the numbers go
/// on. `pair` is null for a chain that the native lacks.
bio::Chain without_false_gaps(bio::Chain chain, const ChainPair* pair) {
  std::vector<int> in_native(chain.sequence.size(), kUnmatched);
  for (int i = 0; pair != nullptr && i < std::ssize(pair->native->residues); ++i) {
    if (const int place = pair->place_in_model(i); place != kUnmatched) {
      in_native[place] = i;
    }
  }
  std::vector<int32_t> steps(chain.residue_index.size());
  std::adjacent_difference(chain.residue_index.begin(), chain.residue_index.end(), steps.begin());
  for (size_t i = 1; i < steps.size(); ++i) {
    const bool is_bonded =
        pair == nullptr || in_native[i - 1] == kUnmatched || in_native[i] == kUnmatched
            ? is_numbered_next(chain, i)
            : in_native[i] == in_native[i - 1] + 1 && follows_previous(*pair->native, in_native[i]);
    steps[i] = is_bonded ? 1 : steps[i];
  }
  std::partial_sum(steps.begin(), steps.end(), chain.residue_index.begin());
  return chain;
}

void add_violations(Comparison& result, std::span<const ChainPair> pairs,
                    const bio::Structure& model) {
  std::vector<bio::Chain> chains;
  for (const bio::Chain& chain : model.chains) {
    const auto pair = std::ranges::find(pairs, &chain, &ChainPair::model);
    chains.push_back(without_false_gaps(chain, pair != pairs.end() ? &*pair : nullptr));
  }
  result.violations = find_violations(chains);
  const int64_t residues = resolved_residues(model);
  result.scores.clash_rate = Tally{result.violations.clashing_residues(), residues}.share();
  result.scores.violation_rate = Tally{result.violations.violating_residues(), residues}.share();
}

}  // namespace

Comparison score(const bio::Structure& model, const bio::Structure& native, Match match,
                 Omissions omissions) {
  require_coordinates(model, "model");
  require_coordinates(native, "native");
  const Candidates candidates = candidate_pairs(model, native, match);
  std::vector<Interface> interfaces =
      model.chains.size() > 1 ? find_interfaces(native.chains) : std::vector<Interface>();
  std::vector<ChainPair> pairs = assign_chains(model, native, candidates, interfaces);
  const std::vector<bool> is_penalized = omissions == Omissions::kPenalized
                                             ? omitted_chains(pairs, native)
                                             : std::vector<bool>(pairs.size());

  Comparison result{.is_complex = model.chains.size() > 1};
  if (!result.is_complex && std::ranges::contains(is_penalized, true)) {
    result.is_complex = true;
    interfaces = find_interfaces(native.chains);
  }
  for (const ChainPair& pair : pairs) {
    result.chains.push_back(
        {pair.native->id, pair.model != nullptr ? std::optional(pair.model->id) : std::nullopt});
  }
  add_dockq(result, interfaces, pairs, is_penalized);
  if (!result.is_complex) {
    std::erase_if(pairs, [](const ChainPair& pair) { return pair.model == nullptr; });
  }
  const std::vector<ResiduePair> residues = residue_pairs(pairs);
  add_superposition_scores(result, residues, native);
  add_lddt(result, residues, pairs, model);
  add_violations(result, pairs, model);
  const ChiAccuracy chi = chi_accuracy(residues);
  result.scores.chi1_accuracy = chi.chi1.share();
  result.scores.chi_accuracy = chi.all.share();
  return result;
}

bool has_other_molecules(const bio::Entry& entry) {
  return entry.assembly.molecules.size() > entry.structure.chains.size();
}

Comparison score_files(const Path& model, const Path& native, Match match) {
  const bio::Entry model_entry = bio::read_entry(model);
  const bio::Entry native_entry = bio::read_entry(native);
  try {
    const bool have_others = has_other_molecules(model_entry) && has_other_molecules(native_entry);
    Comparison result = have_others && native_entry.structure.chains.empty()
                            ? Comparison()
                            : score(model_entry.structure, native_entry.structure, match);
    if (have_others) {
      result.lddt_assembly =
          lddt_all_atom(model_entry.assembly, native_entry.assembly, match).share();
    }
    result.ligands = score_ligands(model_entry.assembly, native_entry.assembly, match);
    return result;
  } catch (const InputError& error) {
    fail("{} against {}: {}", model, native, error.what());
  }
}

}  // namespace pleat::metrics
