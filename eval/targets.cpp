#include "eval/targets.h"

#include <set>

#include "base/error.h"
#include "data/record.h"
#include "data/survey.h"
#include "eval/evaluate.h"
#include "eval/molecule_scores.h"
#include "predict/digest.h"

namespace pleat {
namespace {

Digest digest_of(const Example& example) {
  const bio::Chain chain = example.structure.value_or(bio::Chain());
  Digest digest;
  if (example.assembly) {
    digest.add(to_bytes(*example.assembly));
  }
  digest.add(example.alignment.query)
      .add(example.alignment.tokens)
      .add(example.alignment.deletions);
  digest.add(chain.id).add(chain.residue_index).add_atoms(chain.residues);
  for (size_t i = 0; i < chain.residues.size(); ++i) {
    digest.add(chain.components[i]).add(chain.numbers[i]);
  }
  for (const ChainSpan& each : example.chains) {
    digest.add(each.id);
  }
  for (const bio::Template& each : example.templates) {
    digest.add(each.types).add_atoms(each.residues);
  }
  return digest;
}

uint64_t with_files(Digest digest, const PredictionFiles& files) {
  return digest.add_file(files.structure).add_file(files.confidence.value_or("")).value();
}

TargetResult assess_files(const PredictionFiles& files, const bio::Structure& native,
                          const Path& native_file, metrics::Match match) {
  const Submission submission = files.read();
  try {
    return assess(submission, native, match);
  } catch (const InputError& error) {
    fail("{} against {}: {}", files.structure, native_file, error.what());
  }
}

TargetResult assess_proteins(const Prediction& prediction, const Example& example) {
  Submission submission{.structure = prediction.structure()};
  if (prediction.chains.size() == 1) {
    submission.contact_probabilities = values_of(prediction.contacts);
  }
  // With other molecules, pTM is not of the proteins alone.
  if (prediction.aligned_error && prediction.plddt.size(0) == example.alignment.length()) {
    submission.ptm = prediction.aligned_error->ptm.item<double>();
  }
  TargetResult result = assess(submission, native_of(example), metrics::Match::kSequence);
  result.msa_rows = example.alignment.depth();
  return result;
}

TargetResult assess_model(Predictor& predictor, const Example& example) {
  const Prediction prediction = predictor(example);
  TargetResult result =
      example.structure
          ? assess_proteins(prediction, example)
          : TargetResult{.native_digest = digest_of(example).value(),
                         .length = prediction.plddt.size(0),
                         .scores = {{"plddt", prediction.plddt.mean().item<double>()}}};
  if (prediction.molecules) {
    const MoleculeScores scores = score_molecules(*prediction.molecules, example.assembly.value());
    for (const auto& [name, member] : MoleculeScores::kColumns) {
      if (const std::optional<double>& score = scores.*member) {
        result.scores[name] = *score;
      }
    }
  }
  return result;
}

/// The name of the file that `id` fits. An id that fits none or several stays, to fail in its turn.
std::string_view spelling_of(const FolderIndex& natives, std::string_view id) {
  try {
    const std::optional<size_t> number = file_named(id, natives);
    return number ? natives.name(*number) : id;
  } catch (const InputError&) {
    return id;
  }
}

/// Once each.
std::vector<std::string> native_names(const FolderIndex& natives, const Path& list) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  const auto add = [&](std::string_view name) {
    if (seen.emplace(name).second) {
      names.emplace_back(name);
    }
  };
  if (list.empty()) {
    for (size_t number = 0; number < natives.size(); ++number) {
      add(natives.name(number));
    }
    return names;
  }
  const Names ids = read_id_list(list, natives).ids;
  for (size_t index = 0; index < ids.size(); ++index) {
    add(spelling_of(natives, ids[index]));
  }
  return names;
}

}  // namespace

TestSet read_test_set(const Path& data, const Path& list, Unit unit, const TemplateRules& rules) {
  const Layout layout(data, unit, rules);
  const Path chosen = list.empty() && layout.has("valid.txt") ? "valid.txt" : list;
  TestSet set;
  survey(layout, chosen.empty() ? layout.all() : layout.listed(chosen), {.retry_faults = true},
         [&](const Finding& finding) {
           set.chains.push_back(finding.files);
           set.templates.add(finding.templates);
           for (const std::string& code : finding.summary.components) {
             set.components.try_emplace(code, finding.files.structure);
           }
         });
  return set;
}

std::vector<JobTarget> targets_for_model(Predictor& predictor, const Dataset& chains) {
  std::vector<JobTarget> targets;
  for (const ChainFiles& chain : chains) {
    const auto digest = [chain] { return digest_of(chain.load()).value(); };
    const auto predict = [chain, &predictor] { return assess_model(predictor, chain.load()); };
    targets.push_back({chain.id, digest, predict});
  }
  return targets;
}

std::vector<JobTarget> targets_for_files(PredictionFolder& predictions, const Dataset& chains,
                                         metrics::Match match) {
  std::vector<JobTarget> targets;
  std::set<std::string> names;
  for (const ChainFiles& chain : chains) {
    names.insert(chain.id);
    const auto digest = [chain, &predictions] {
      const Digest of_chain = digest_of(chain.load());
      return with_files(of_chain, predictions.find(chain.id));
    };
    const auto score = [chain, &predictions, match] {
      const Example example = chain.load();
      TargetResult result = assess_files(predictions.find(chain.id), {{example.structure.value()}},
                                         chain.structure, match);
      result.msa_rows = example.alignment.depth();
      return result;
    };
    targets.push_back({chain.id, digest, score});
  }
  predictions.expect(names);
  return targets;
}

std::vector<JobTarget> targets_for_files(PredictionFolder& predictions, const Path& natives,
                                         const Path& list, metrics::Match match) {
  const auto index = std::make_shared<FolderIndex>(natives, FileKind::kStructure);
  if (index->size() == 0) {
    fail("{}: no .cif or .pdb files here", natives);
  }
  const std::vector<std::string> all = native_names(*index, {});
  predictions.expect({all.begin(), all.end()});
  std::vector<JobTarget> targets;
  for (const std::string& name : native_names(*index, list)) {
    const auto native = [name, index] {
      const std::optional<Path> file = index->find(name);
      if (!file) {
        fail("no structure for '{}' in {}", name, index->folder());
      }
      return *file;
    };
    const auto digest = [name, native, &predictions] {
      const Digest of_native = Digest().add_file(native());
      return with_files(of_native, predictions.find(name));
    };
    const auto score = [name, native, &predictions, match] {
      const Path file = native();
      return assess_files(predictions.find(name), bio::read_structure(file), file, match);
    };
    targets.push_back({name, digest, score});
  }
  return targets;
}

}  // namespace pleat
