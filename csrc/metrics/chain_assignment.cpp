#include "metrics/chain_assignment.h"

#include <map>
#include <numeric>

#include "metrics/neighbors.h"

namespace pleat::metrics {
namespace {

/// A native chain tries this many chains of the model: those nearest to where it should be.
constexpr size_t kChoices = 8;
/// The partial assignments kept, over all steps. With few copies they share their DockQ scores, so
/// all 8! of eight chains are cheap. With many, each has its own to compute.
constexpr size_t kBudgetForFewCopies = size_t{8} * 40320;
constexpr size_t kBudgetForManyCopies = 2048;
constexpr size_t kNarrowestBeam = 16;
constexpr double kTieBreak = 1e-4;

/// The centres of a structure's chains.
struct Layout {
  std::vector<bio::Vec3> centers;
  bio::Vec3 middle;
  double residues = 0;  ///< With an alpha carbon

  explicit Layout(const bio::Structure& structure) {
    for (const bio::Chain& chain : structure.chains) {
      std::vector<bio::Vec3> trace;
      for (const bio::ResidueAtoms& atoms : chain.residues) {
        if (atoms.present[bio::kCA]) {
          trace.push_back(atoms.positions[bio::kCA]);
        }
      }
      centers.push_back(bounding_sphere(trace).center);
      residues += static_cast<double>(trace.size());
    }
    middle = bounding_sphere(centers).center;
  }

  float eccentricity(size_t chain) const { return bio::distance(centers[chain], middle); }
};

struct Assignment {
  std::vector<const Subunit*> subunits;  ///< For each native chain; null if it has none yet
  Moments backbone;                      ///< Of them all
  double dockq_sum = 0;
  double merit = 0;  ///< That sum, and a little for how well the subunits superpose as one body
};

/// Places the native's chains one by one, each beside those before it, and keeps the best
/// partial assignments.
class BeamSearch {
 public:
  BeamSearch(const bio::Structure& model, const bio::Structure& native,
             const Candidates& candidates, std::span<const Interface> interfaces)
      : first_model_chain_(model.chains.data()),
        model_(model),
        native_(native),
        candidates_(candidates),
        interfaces_(candidates.size()),
        waiting_(candidates.size()),
        contacts_with_placed_(candidates.size()) {
    for (const Interface& interface : interfaces) {
      interfaces_[interface.receptor].push_back(&interface);
      interfaces_[interface.ligand].push_back(&interface);
    }
    for (std::vector<const Interface*>& of_chain : interfaces_) {
      std::ranges::stable_sort(of_chain, std::greater(),
                               [](const Interface* each) { return each->contacts.size(); });
    }
    std::iota(waiting_.begin(), waiting_.end(), 0);
    const bool has_few_copies =
        std::ranges::all_of(candidates, [](const auto& pairs) { return pairs.size() <= kChoices; });
    const size_t budget = has_few_copies ? kBudgetForFewCopies : kBudgetForManyCopies;
    width_ = std::max(budget / candidates.size(), kNarrowestBeam);
  }

  /// Its subunits last as long as the search.
  Assignment run() {
    std::vector<Assignment> beam{{.subunits = std::vector<const Subunit*>(candidates_.size())}};
    while (!waiting_.empty()) {
      beam = place(next_chain(), beam);
    }
    return beam.front();
  }

 private:
  static int other_chain(const Interface& interface, int chain) {
    return interface.receptor + interface.ligand - chain;
  }

  size_t model_chain(const ChainPair& pair) const { return pair.model - first_model_chain_; }

  /// The one with the most contacts to those placed, or else with the fewest candidates.
  int next_chain() {
    const auto next = std::ranges::max_element(waiting_, {}, [&](int chain) {
      return std::pair(contacts_with_placed_[chain], -std::ssize(candidates_[chain]));
    });
    const int chain = *next;
    waiting_.erase(next);
    for (const Interface* interface : interfaces_[chain]) {
      contacts_with_placed_[other_chain(*interface, chain)] += interface->contacts.size();
    }
    return chain;
  }

  /// The next beam, best first.
  std::vector<Assignment> place(int chain, std::span<const Assignment> beam) {
    const size_t rivals = count_rivals(chain);
    std::vector<Assignment> next;
    for (const Assignment& assignment : beam) {
      std::vector<const ChainPair*> choices = free_candidates(chain, assignment);
      const bool may_go_without = choices.size() <= rivals;
      keep_likeliest(choices, chain, assignment);
      for (const ChainPair* choice : choices) {
        extend(next.emplace_back(assignment), chain, *choice);
      }
      if (may_go_without) {
        next.push_back(assignment);
      }
    }
    scores_.clear();
    std::ranges::stable_sort(next, std::greater(), &Assignment::merit);
    next.resize(std::min(next.size(), width_));
    return next;
  }

  void extend(Assignment& assignment, int chain, const ChainPair& choice) {
    const Subunit& subunit = subunits_.try_emplace(&choice, choice).first->second;
    assignment.subunits[chain] = &subunit;
    assignment.backbone += subunit.backbone;
    for (const Interface* interface : interfaces_[chain]) {
      assignment.dockq_sum += interface_score(*interface, assignment);
    }
    const double atoms_per_residue = assignment.backbone.count() / native_.residues;
    const double fit = atoms_per_residue * scaled_chain_rmsd(assignment.backbone.least_rmsd());
    assignment.merit = assignment.dockq_sum + kTieBreak * fit;
  }

  /// The waiting chains that could use a candidate of this one.
  size_t count_rivals(int chain) const {
    std::vector<bool> is_wanted(model_.centers.size());
    for (const ChainPair& pair : candidates_[chain]) {
      is_wanted[model_chain(pair)] = true;
    }
    return std::ranges::count_if(waiting_, [&](int other) {
      return std::ranges::any_of(
          candidates_[other], [&](const ChainPair& pair) { return is_wanted[model_chain(pair)]; });
    });
  }

  std::vector<const ChainPair*> free_candidates(int chain, const Assignment& assignment) const {
    std::vector<bool> is_taken(model_.centers.size());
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

  /// The placed subunit that has the most contacts with `chain`, or all of them if none has any.
  const Moments& surroundings(int chain, const Assignment& assignment) const {
    for (const Interface* interface : interfaces_[chain]) {
      if (const Subunit* partner = assignment.subunits[other_chain(*interface, chain)]) {
        return partner->backbone;
      }
    }
    return assignment.backbone;
  }

  /// The superposition of its surroundings says where a chain should be. The first has only its
  /// distance from the middle to go by, which finds the register of a filament.
  void keep_likeliest(std::vector<const ChainPair*>& choices, int chain,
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
      const Motion motion = surroundings(chain, assignment).superposition();
      keep(kChoices, [&](size_t m) {
        return squared_distance(motion(model_.centers[m]), native_.centers[chain]);
      });
    } else {
      keep(width_, [&](size_t m) {
        return std::abs(model_.eccentricity(m) - native_.eccentricity(chain));
      });
    }
  }

  /// 0 unless both of its chains are placed.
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
  std::vector<std::vector<const Interface*>> interfaces_;  ///< Of each native chain, largest first
  size_t width_;
  std::vector<int> waiting_;
  std::vector<size_t> contacts_with_placed_;
  std::map<const ChainPair*, Subunit> subunits_;
  std::map<std::pair<const Subunit*, const Subunit*>, double> scores_;  ///< In this step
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
