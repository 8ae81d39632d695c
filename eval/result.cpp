#include "eval/result.h"

#include "data/record.h"
#include "eval/molecule_scores.h"
#include "metrics/contacts.h"
#include "metrics/score.h"
#include "predict/digest.h"

namespace pleat {
namespace {

/// The native's chains that were scored, each with its counterpart.
std::vector<metrics::ChainPair> scored_chains(const metrics::Comparison& comparison,
                                              const bio::Structure& model,
                                              const bio::Structure& native, metrics::Match match) {
  std::vector<metrics::ChainPair> pairs;
  for (size_t index = 0; const bio::Chain& chain : native.chains) {
    if (const std::optional<std::string>& id = comparison.chains[index++].model) {
      const bio::Chain& counterpart = *std::ranges::find(model.chains, *id, &bio::Chain::id);
      pairs.push_back({&counterpart, &chain,
                       std::make_shared<metrics::ResidueMap>(
                           metrics::match_residues(counterpart, chain, match))});
    } else if (comparison.is_complex) {
      pairs.push_back({nullptr, &chain});
    }
  }
  return pairs;
}

void keep(TargetResult& result, const char* name, std::optional<double> score) {
  if (score) {
    result.scores[name] = *score;
  }
}

/// What is known of a native with no protein before it is scored.
TargetResult describe(const bio::Assembly& native) {
  TargetResult result{.native_digest = Digest().add(to_bytes(native)).value()};
  for (const bio::Molecule& molecule : native.molecules) {
    result.length += std::ssize(molecule.residues);
  }
  return result;
}

void add_plddt(TargetResult& result, const bio::Structure& model,
               const metrics::Comparison& comparison) {
  const auto rounded = [](double value) { return std::round(100 * value) / 100; };
  double sum = 0;
  double count = 0;
  for (size_t index = 0; index < model.chains.size(); ++index) {
    const bio::Chain& chain = model.chains[index];
    for (size_t i = 0; i < chain.b_factors.size(); ++i) {
      if (chain.residues[i].present[bio::kCA]) {
        sum += chain.b_factors[i];
        ++count;
        if (const std::optional<double>& lddt = comparison.residue_lddt_ca[index][i]) {
          result.residues.emplace_back(rounded(chain.b_factors[i]), rounded(100 * *lddt));
        }
      }
    }
  }
  if (count > 0) {
    result.scores["plddt"] = sum / count;
  }
}

}  // namespace

const std::vector<std::string>& score_names() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names{"lddt_ca", "contact_precision", "plddt", "ptm"};
    for (const auto& [name, member] : metrics::Scores::kColumns) {
      if (name != names.front()) {
        names.emplace_back(name);
      }
    }
    for (const auto& [name, member] : MoleculeScores::kColumns) {
      names.emplace_back(name);
    }
    names.emplace_back("chirality");
    return names;
  }();
  return kNames;
}

std::optional<double> TargetResult::score(std::string_view score_name) const {
  const auto found = scores.find(score_name);
  return found == scores.end() ? std::nullopt : std::optional(found->second);
}

TargetResult assess(const Submission& submission, const bio::Structure& native,
                    metrics::Match match) {
  const bio::Structure& model = submission.structure;
  const metrics::Comparison comparison =
      metrics::score(model, native, match, metrics::Omissions::kPenalized);
  const std::vector<metrics::ChainPair> chains = scored_chains(comparison, model, native, match);
  TargetResult result;
  for (const auto& [name, member] : metrics::Scores::kColumns) {
    keep(result, name, comparison.scores.*member);
  }
  // pTM foretells the TM-score of just the chains that were predicted.
  if (chains.size() == model.chains.size() &&
      !std::ranges::contains(chains, nullptr, &metrics::ChainPair::model)) {
    keep(result, "ptm", submission.ptm);
  }
  if (!submission.contact_probabilities.empty()) {
    keep(result, "contact_precision",
         metrics::contact_precision(submission.contact_probabilities, native.chains.front()));
  }
  add_plddt(result, model, comparison);

  const std::vector<metrics::ResiduePair> residues = metrics::residue_pairs(chains);
  result.length = std::ssize(residues);
  result.contacts = ContactMap::of(residues, submission.contact_probabilities);
  Digest digest;
  for (const bio::Chain& chain : native.chains) {
    digest.add_atoms(chain.residues);
  }
  result.native_digest = digest.value();
  return result;
}

TargetResult assess_entry(const Submission& submission, const bio::Entry& native,
                          metrics::Match match) {
  if (submission.assembly.molecules.empty() || native.assembly.molecules.empty()) {
    return assess(submission, native.structure, match);
  }
  TargetResult result = native.structure.chains.empty()
                            ? describe(native.assembly)
                            : assess(submission, native.structure, match);
  const MoleculeScores scores = score_molecules(submission.assembly, native.assembly, match);
  for (const auto& [name, member] : MoleculeScores::kColumns) {
    keep(result, name, scores.*member);
  }
  keep(result, "chirality", submission.chirality);
  return result;
}

}  // namespace pleat
