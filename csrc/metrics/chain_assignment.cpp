#include "metrics/chain_assignment.h"

#include <map>

#include "metrics/neighbors.h"

namespace pleat::metrics {
namespace {

/// A native chain tries this many chains of the model: those nearest to where it should be.
constexpr size_t kChoices = 8;
/// The partial assignments kept, over all steps. With few copies they share their DockQ scores, so
/// all 8! of eight chains are cheap. With many, each has its own to compute.
constexpr size_t kBudgetForFewCopies = size_t{8} * 40320;
constexpr size_t kBudgetForManyCopies = 2048;
constexpr size_t kFewestStarts = 16;

/// Weights, beside DockQ, of how well the chains superpose as one body. The second guides a search
/// through a model whose interfaces are too poor to do so.
constexpr double kTieBreak = 1e-5;
constexpr double kGuide = 1;

/// The centres of a structure's chains.
struct Layout {
  std::vector<bio::Vec3> centres;
  bio::Vec3 middle;
  double mean_atoms = 0;  ///< Of a chain's backbone

  explicit Layout(const bio::Structure& structure) {
    for (const bio::Chain& chain : structure.chains) {
      std::vector<bio::Vec3> trace;
      for (const bio::ResidueAtoms& atoms : chain.residues) {
        if (atoms.present[bio::kCA]) {
          trace.push_back(atoms.positions[bio::kCA]);
        }
      }
      centres.push_back(bounding_sphere(trace).centre);
      mean_atoms +=
          4 * static_cast<double>(trace.size()) / static_cast<double>(structure.chains.size());
    }
    middle = bounding_sphere(centres).centre;
  }

  float eccentricity(size_t chain) const { return bio::distance(centres[chain], middle); }
};

/// The placing of one native chain.
struct Step {
  int chain;
  std::vector<const Interface*> interfaces;  ///< With the chains of earlier steps, largest first
  size_t contacts = 0;                       ///< In those
  size_t rivals = 0;                         ///< Later chains that share a candidate with it
};

int other_chain(const Interface& interface, int chain) {
  return interface.receptor + interface.ligand - chain;
}

/// Each step takes the chain with the most contacts to those before it, or else the one with the
/// fewest candidates. Chains without any are left out.
std::vector<Step> plan_steps(const Candidates& candidates, std::span<const Interface> interfaces) {
  std::vector<Step> steps;
  for (int chain = 0; chain < std::ssize(candidates); ++chain) {
    if (!candidates[chain].empty()) {
      steps.push_back({chain});
    }
  }
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    std::iter_swap(step, std::ranges::max_element(step, steps.end(), {}, [&](const Step& each) {
                     return std::pair(each.contacts, -std::ssize(candidates[each.chain]));
                   }));
    std::ranges::stable_sort(step->interfaces, std::greater(),
                             [](const Interface* each) { return each->contacts.size(); });
    const std::span<Step> later(step + 1, steps.end());
    for (const Interface& interface : interfaces) {
      if (interface.receptor != step->chain && interface.ligand != step->chain) {
        continue;
      }
      const auto other =
          std::ranges::find(later, other_chain(interface, step->chain), &Step::chain);
      if (other != later.end()) {
        other->interfaces.push_back(&interface);
        other->contacts += interface.contacts.size();
      }
    }
    const auto is_shared = [&](const ChainPair& pair) {
      return std::ranges::binary_search(candidates[step->chain], pair.model, {}, &ChainPair::model);
    };
    step->rivals = std::ranges::count_if(later, [&](const Step& each) {
      return std::ranges::any_of(candidates[each.chain], is_shared);
    });
  }
  return steps;
}

struct Assignment {
  std::vector<const Subunit*> subunits;  ///< For each native chain; null if it has none
  Moments backbone;                      ///< Of them all
  double dockq_sum = 0;
  double fit = 0;  ///< About their number, if they superpose exactly as one body

  double merit(double fit_weight) const { return dockq_sum + fit_weight * fit; }
};

using Beam = std::vector<Assignment>;

/// Places the native's chains one by one, and keeps the best partial assignments.
class BeamSearch {
 public:
  BeamSearch(const bio::Structure& model, const bio::Structure& native,
             const Candidates& candidates, std::span<const Interface> interfaces)
      : first_model_chain_(model.chains.data()),
        model_(model),
        native_(native),
        candidates_(candidates),
        steps_(plan_steps(candidates, interfaces)) {}

  /// Its subunits last as long as the search.
  Assignment run() {
    Assignment best{.subunits = std::vector<const Subunit*>(candidates_.size())};
    if (std::ranges::all_of(candidates_, [](const auto& all) { return all.size() <= kChoices; })) {
      return complete(best, steps_, kBudgetForFewCopies / candidates_.size(), kTieBreak);
    }
    // Each start has its own beam, or one that is out of register but lucky would crowd it out.
    const Beam starts = place(steps_.front(), {best});
    const size_t width = kBudgetForManyCopies / candidates_.size() / starts.size();
    for (const Assignment& start : starts) {
      for (const double fit_weight : {kTieBreak, kGuide}) {
        const Assignment found = complete(start, std::span(steps_).subspan(1), width, fit_weight);
        best = found.merit(kTieBreak) > best.merit(kTieBreak) ? found : best;
      }
      scores_.clear();
    }
    return best;
  }

 private:
  size_t model_chain(const ChainPair& pair) const { return pair.model - first_model_chain_; }

  Assignment complete(const Assignment& start, std::span<const Step> steps, size_t width,
                      double fit_weight) {
    Beam beam{start};
    for (const Step& step : steps) {
      beam = place(step, beam);
      std::ranges::stable_sort(beam, std::greater(),
                               [&](const Assignment& each) { return each.merit(fit_weight); });
      beam.resize(std::clamp<size_t>(width, 1, beam.size()));
    }
    return beam.front();
  }

  /// Every likely way to go on from each assignment.
  Beam place(const Step& step, const Beam& beam) {
    Beam next;
    for (const Assignment& assignment : beam) {
      std::vector<const ChainPair*> choices = free_candidates(step.chain, assignment);
      const bool may_go_without = choices.size() <= step.rivals;
      keep_likeliest(choices, step, assignment);
      for (const ChainPair* choice : choices) {
        extend(next.emplace_back(assignment), step, *choice);
      }
      if (may_go_without) {
        next.push_back(assignment);
      }
    }
    return next;
  }

  std::vector<const ChainPair*> free_candidates(int chain, const Assignment& assignment) const {
    std::vector<bool> is_taken(model_.centres.size());
    for (const Subunit* subunit : assignment.subunits) {
      if (subunit != nullptr) {
        is_taken[model_chain(subunit->pair)] = true;
      }
    }
    std::vector<const ChainPair*> free;
    for (const ChainPair& pair : candidates_[chain]) {
      if (!is_taken[model_chain(pair)]) {
        free.push_back(&pair);
      }
    }
    return free;
  }

  /// The subunit that has the most contacts with the step's chain, or all of them if none has any.
  static const Moments& surroundings(const Step& step, const Assignment& assignment) {
    for (const Interface* interface : step.interfaces) {
      if (const Subunit* partner = assignment.subunits[other_chain(*interface, step.chain)]) {
        return partner->backbone;
      }
    }
    return assignment.backbone;
  }

  /// The superposition of its surroundings says where a chain should be. The first has only its
  /// distance from the middle to go by, which finds the register of a filament.
  void keep_likeliest(std::vector<const ChainPair*>& choices, const Step& step,
                      const Assignment& assignment) const {
    const auto keep = [&](size_t count, auto misfit) {
      count = std::min(count, choices.size());
      std::ranges::partial_sort(choices, choices.begin() + static_cast<int64_t>(count), {},
                                [&](const ChainPair* pair) { return misfit(model_chain(*pair)); });
      choices.resize(count);
    };
    if (choices.size() <= kChoices) {
      return;
    }
    if (assignment.backbone.count() > 0) {
      const Motion motion = surroundings(step, assignment).superposition();
      keep(kChoices, [&](size_t m) {
        return squared_distance(motion(model_.centres[m]), native_.centres[step.chain]);
      });
    } else {
      keep(std::max(kBudgetForManyCopies / candidates_.size(), kFewestStarts), [&](size_t m) {
        return std::abs(model_.eccentricity(m) - native_.eccentricity(step.chain));
      });
    }
  }

  void extend(Assignment& assignment, const Step& step, const ChainPair& choice) {
    const Subunit& subunit = subunits_.try_emplace(&choice, choice).first->second;
    assignment.subunits[step.chain] = &subunit;
    for (const Interface* interface : step.interfaces) {
      assignment.dockq_sum += interface_score(*interface, assignment);
    }
    assignment.backbone += subunit.backbone;
    const Moments& backbone = assignment.backbone;
    assignment.fit =
        backbone.count() / native_.mean_atoms * scaled_chain_rmsd(backbone.least_rmsd());
  }

  /// 0 unless both of its chains have a subunit.
  double interface_score(const Interface& interface, const Assignment& assignment) {
    const Subunit* receptor = assignment.subunits[interface.receptor];
    const Subunit* ligand = assignment.subunits[interface.ligand];
    if (receptor == nullptr || ligand == nullptr) {
      return 0;
    }
    const auto [entry, is_new] = scores_.try_emplace({receptor, ligand});
    if (is_new) {
      entry->second = dockq(interface, *receptor, *ligand).score();
    }
    return entry->second;
  }

  const bio::Chain* first_model_chain_;
  Layout model_;
  Layout native_;
  const Candidates& candidates_;
  std::vector<Step> steps_;
  std::map<const ChainPair*, Subunit> subunits_;
  std::map<std::pair<const Subunit*, const Subunit*>, double> scores_;
};

}  // namespace

std::vector<ChainPair> assign_chains(const bio::Structure& model, const bio::Structure& native,
                                     const Candidates& candidates,
                                     std::span<const Interface> interfaces) {
  BeamSearch search(model, native, candidates, interfaces);
  const Assignment best = search.run();
  std::vector<ChainPair> pairs;
  for (const Subunit* subunit : best.subunits) {
    const bio::Chain* chain = &native.chains[pairs.size()];
    pairs.push_back(subunit != nullptr ? subunit->pair : ChainPair{nullptr, chain});
  }
  return pairs;
}

}  // namespace pleat::metrics
