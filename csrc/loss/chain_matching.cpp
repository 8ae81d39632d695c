#include "loss/chain_matching.h"

#include <map>
#include <set>
#include <tuple>

#include "metrics/superposition.h"

namespace pleat::loss {
namespace {

constexpr double kLeastAnchor = 3;  ///< Points; fewer leave a rotation free

struct TrueChain {
  int64_t start;
  int64_t length;
  int64_t entity;
};

/// A chain of the crop in the place of a true chain.
struct Option {
  int64_t chain;
  int64_t true_chain;
  metrics::Moments moments;
  /// Whether it has under half the resolved columns of the chain's fullest option. A choice must
  /// not gain by having little to compare with.
  bool is_sparse = false;
};

struct Choice {
  std::map<int64_t, int64_t> true_chains;  ///< By chain of the crop
  /// The number of sparse options, and then the RMSD.
  std::pair<int64_t, double> cost{0, 0};
};

std::map<int64_t, TrueChain> find_chains(std::span<const Column> truth) {
  std::map<int64_t, TrueChain> chains;
  for (int64_t index = 0; const Column& column : truth) {
    ++chains.try_emplace(column.chain, TrueChain{index++, 0, column.entity}).first->second.length;
  }
  return chains;
}

std::vector<Option> list_options(std::span<const Column> truth,
                                 const std::map<int64_t, TrueChain>& chains,
                                 std::span<const int64_t> cropped,
                                 std::span<const bio::Vec3> predicted) {
  std::map<int64_t, std::vector<size_t>> places;  // In the crop, by chain
  for (size_t place = 0; place < cropped.size(); ++place) {
    places[truth[cropped[place]].chain].push_back(place);
  }
  std::vector<Option> options;
  for (const auto& [chain, own_places] : places) {
    const TrueChain& own = chains.at(chain);
    const size_t first = options.size();
    double fullest = 0;
    for (const auto& [number, copy] : chains) {
      if (copy.entity != own.entity || copy.length != own.length) {
        continue;
      }
      Option& option = options.emplace_back(Option{chain, number});
      for (const size_t place : own_places) {
        if (const auto& centre = truth[cropped[place] - own.start + copy.start].centre) {
          option.moments.add(predicted[place], *centre);
        }
      }
      fullest = std::max(fullest, option.moments.count());
    }
    for (Option& option : std::span(options).subspan(first)) {
      option.is_sparse = 2 * option.moments.count() < fullest;
    }
  }
  return options;
}

/// Takes the anchor, and then the nearest of the options that are still open.
Choice choose_around(const Option& anchor, std::span<const Option> options) {
  const metrics::Motion motion = anchor.moments.superposition();
  std::vector<std::tuple<bool, double, const Option*>> ranking;
  for (const Option& option : options) {
    ranking.emplace_back(option.is_sparse, &option == &anchor ? -1 : option.moments.rmsd(motion),
                         &option);
  }
  std::ranges::sort(ranking);
  Choice choice;
  std::set<int64_t> taken;
  metrics::Moments all;
  for (const auto& [is_sparse, rmsd, option] : ranking) {
    if (!choice.true_chains.contains(option->chain) && taken.insert(option->true_chain).second) {
      choice.true_chains[option->chain] = option->true_chain;
      choice.cost.first += is_sparse ? 1 : 0;
      all += option->moments;
    }
  }
  choice.cost.second = all.least_rmsd();
  return choice;
}

}  // namespace

std::vector<int64_t> match_chains(std::span<const Column> truth, std::span<const int64_t> cropped,
                                  std::span<const bio::Vec3> predicted) {
  std::vector<int64_t> matched(cropped.begin(), cropped.end());
  const auto is_finite = [](const bio::Vec3& point) {
    return std::isfinite(bio::distance(point, {}));
  };
  if (!std::ranges::all_of(predicted, is_finite)) {  // The loss will show it.
    return matched;
  }
  const std::map<int64_t, TrueChain> chains = find_chains(truth);
  const std::vector<Option> options = list_options(truth, chains, cropped, predicted);
  std::optional<Choice> best;
  for (const Option& anchor : options) {
    if (!anchor.is_sparse && anchor.moments.count() >= kLeastAnchor) {
      if (Choice choice = choose_around(anchor, options); !best || choice.cost < best->cost) {
        best = std::move(choice);
      }
    }
  }
  if (best) {
    for (int64_t& column : matched) {
      const int64_t chain = truth[column].chain;
      column += chains.at(best->true_chains.at(chain)).start - chains.at(chain).start;
    }
  }
  return matched;
}

}  // namespace pleat::loss
