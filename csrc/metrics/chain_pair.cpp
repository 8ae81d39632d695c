#include "metrics/chain_pair.h"

#include <map>

#include "base/error.h"

namespace pleat::metrics {
namespace {

/// How two chains' residues correspond, and how alike that makes them.
struct Likeness {
  std::shared_ptr<const ResidueMap> map;
  int matched = 0;
  double identity = 0;  ///< Among the matched residues; 0 if it could be by chance
};

Likeness likeness(const bio::Chain& model, const bio::Chain& native, Match match) {
  Likeness result{std::make_shared<ResidueMap>(match_residues(model, native, match))};
  const ResidueMap& map = *result.map;
  int identical = 0;
  int gaps = 0;
  for (size_t i = 0; i < map.size(); ++i) {
    if (map[i] != kUnmatched) {
      gaps += result.matched > 0 && map[i] != map[i - 1] + 1 ? 1 : 0;
      identical += model.sequence[map[i]] == native.sequence[i] ? 1 : 0;
      ++result.matched;
    }
  }
  // Any two sequences agree over a short stretch, or with enough gaps.
  constexpr double kEnoughResidues = 20;
  constexpr double kEnoughOfAPeptide = 0.7;
  const auto shorter = static_cast<double>(std::min(model.sequence.size(), map.size()));
  if (identical >= std::clamp(kEnoughOfAPeptide * shorter, 1.0, kEnoughResidues) &&
      2 * identical >= result.matched + 2 * gaps) {
    result.identity = static_cast<double>(identical) / result.matched;
  }
  return result;
}

/// For each chain, the first that is the same in all that matching looks at.
std::vector<const bio::Chain*> first_copies(std::span<const bio::Chain> chains, Match match) {
  std::vector<const bio::Chain*> firsts;
  for (const bio::Chain& chain : chains) {
    firsts.push_back(&*std::ranges::find_if(chains, [&](const bio::Chain& other) {
      return other.sequence == chain.sequence && other.residue_index == chain.residue_index &&
             (match == Match::kSequence || other.numbers == chain.numbers);
    }));
  }
  return firsts;
}

/// The likeness of every chain of the model to every chain of the native.
class Likenesses {
 public:
  Likenesses(const bio::Structure& model, const bio::Structure& native, Match match)
      : models_(first_copies(model.chains, match)), natives_(first_copies(native.chains, match)) {
    for (const bio::Chain* m : models_) {
      for (const bio::Chain* n : natives_) {
        if (const auto [entry, is_new] = table_.try_emplace({m, n}); is_new) {
          entry->second = likeness(*m, *n, match);
          model_best_[m] = std::max(model_best_[m], entry->second.identity);
          native_best_[n] = std::max(native_best_[n], entry->second.identity);
        }
      }
    }
  }

  const Likeness& at(size_t m, size_t n) const { return table_.at({models_[m], natives_[n]}); }

  /// Keeps apart variants that each have their own partner, and paralogs of which one has.
  bool are_partners(size_t m, size_t n) const {
    constexpr double kClearlyCloser = 0.2;
    const double identity = at(m, n).identity;
    const auto [lower, higher] =
        std::minmax(model_best_.at(models_[m]), native_best_.at(natives_[n]));
    return identity > 0 && identity >= lower && identity > higher - kClearlyCloser;
  }

 private:
  std::vector<const bio::Chain*> models_;
  std::vector<const bio::Chain*> natives_;
  std::map<std::pair<const bio::Chain*, const bio::Chain*>, Likeness> table_;
  std::map<const bio::Chain*, double> model_best_;  ///< Identity to any chain of the native
  std::map<const bio::Chain*, double> native_best_;
};

/// As in "chain A starts MQIFVKTLTG".
std::string first_residues(const bio::Structure& structure) {
  const bio::Chain& chain = structure.chains.at(0);
  return fmt::format("chain {} starts {}", chain.id, chain.sequence.substr(0, 10));
}

}  // namespace

const bio::ResidueAtoms& ChainPair::counterpart(size_t i) const {
  static constexpr bio::ResidueAtoms kNoAtoms;
  const int place = place_in_model(i);
  return place != kUnmatched ? model->residues[place] : kNoAtoms;
}

std::vector<ResiduePair> residue_pairs(std::span<const ChainPair> chains) {
  std::vector<ResiduePair> pairs;
  for (const ChainPair& chain : chains) {
    const std::vector<bio::Token> native_types = bio::residue_types(chain.native->sequence);
    const std::vector<bio::Token> model_types =
        bio::residue_types(chain.model != nullptr ? chain.model->sequence : "");
    for (size_t i = 0; i < native_types.size(); ++i) {
      const int place = chain.place_in_model(i);
      pairs.push_back({&chain.counterpart(i), &chain.native->residues[i],
                       place != kUnmatched ? model_types[place] : bio::kUnknown, native_types[i]});
    }
  }
  return pairs;
}

Candidates candidate_pairs(const bio::Structure& model, const bio::Structure& native, Match match) {
  const Likenesses likenesses(model, native, match);
  const bool are_alone = model.chains.size() == 1 && native.chains.size() == 1;
  Candidates candidates(native.chains.size());
  for (size_t n = 0; n < native.chains.size(); ++n) {
    for (size_t m = 0; m < model.chains.size(); ++m) {
      const bool is_named = match == Match::kNumber && likenesses.at(m, n).matched > 0 &&
                            (are_alone || model.chains[m].id == native.chains[n].id);
      if (is_named || likenesses.are_partners(m, n)) {
        candidates[n].push_back({&model.chains[m], &native.chains[n], likenesses.at(m, n).map});
      }
    }
  }
  if (std::ranges::all_of(candidates, &std::vector<ChainPair>::empty)) {
    if (match == Match::kNumber) {
      fail("no chains of the same id or sequence share a residue number; try --match sequence");
    }
    fail(
        "the sequences are unrelated (the model's {}, the native's {}); if residues correspond by "
        "their numbers, use --match number",
        first_residues(model), first_residues(native));
  }
  return candidates;
}

}  // namespace pleat::metrics
