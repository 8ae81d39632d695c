#include "eval/targets.h"

#include <set>

#include "base/error.h"
#include "data/record.h"
#include "data/survey.h"
#include "eval/evaluate.h"
#include "metrics/score.h"
#include "predict/digest.h"

namespace pleat {
namespace {

/// Change this when whole files gain a score, so that a journal's are scored again.
constexpr std::string_view kWholeFileScores = "proteins, molecules and omissions";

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

/// Names both files in an error.
TargetResult assess_file(const Submission& submission, const Path& file, const bio::Entry& native,
                         const Path& native_file, metrics::Match match) {
  try {
    return assess_entry(submission, native, match);
  } catch (const InputError& error) {
    fail("{} against {}: {}", file, native_file, error.what());
  }
}

/// It refers to the prediction's contacts.
Submission to_submission(const Prediction& prediction) {
  Submission submission{.structure = prediction.structure()};
  if (prediction.chains.size() == 1) {
    submission.contact_probabilities = values_of(prediction.contacts);
  }
  if (prediction.molecules) {
    submission.assembly = prediction.molecules->assembly;
    submission.chirality = prediction.molecules->chirality;
  }
  // With other molecules, pTM is not of the proteins alone.
  if (prediction.aligned_error &&
      submission.assembly.molecules.size() <= prediction.chains.size()) {
    submission.ptm = prediction.aligned_error->ptm.item<double>();
  }
  return submission;
}

TargetResult assess_model(Predictor& predictor, const Example& example) {
  const Prediction prediction = predictor(example);
  const bio::Entry native{example.structure ? native_of(example) : bio::Structure(),
                          example.assembly.value_or(bio::Assembly())};
  TargetResult result = assess_entry(to_submission(prediction), native, metrics::Match::kSequence);
  if (example.structure) {
    result.msa_rows = example.alignment.depth();
  } else {
    result.scores["plddt"] = prediction.plddt.mean().item<double>();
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
      const PredictionFiles files = predictions.find(chain.id);
      TargetResult result =
          assess_file(files.read(), files.structure, {.structure = {{example.structure.value()}}},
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
      const Digest of_native = Digest().add(kWholeFileScores).add_file(native());
      return with_files(of_native, predictions.find(name));
    };
    const auto score = [name, native, &predictions, match] {
      const Path file = native();
      const PredictionFiles files = predictions.find(name);
      Submission submission = files.read();
      const bio::Entry entry = bio::read_entry(file);
      // Leaving out every ligand and nucleic acid must not take a target out of their means.
      if (submission.assembly.molecules.empty() && metrics::has_other_molecules(entry)) {
        submission.assembly = bio::to_assembly(submission.structure);
      }
      return assess_file(submission, files.structure, entry, file, match);
    };
    targets.push_back({name, digest, score});
  }
  return targets;
}

}  // namespace pleat
