#include "train/splits.h"

#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace pleat {
namespace {

Dataset read_lists(const DataFolder& folder, std::string_view lists) {
  Dataset chains;
  for (const std::string_view list : split(lists, ',')) {
    std::ranges::move(folder.listed(trim(list)), std::back_inserter(chains));
  }
  return chains;
}

}  // namespace

Splits open_splits(const DataConfig& config) {
  if (config.root.empty()) {
    fail("no data: add data.root=FOLDER, a folder with structures/ and msas/");
  }
  const DataFolder folder(config.root);
  Splits splits;
  if (config.valid.empty() ? folder.has("valid.txt") : config.valid != "none") {
    splits.valid = read_lists(folder, config.valid.empty() ? "valid.txt" : config.valid);
  }
  std::set<Path> held_out;
  const auto hold_out = [&](const Dataset& chains) {
    std::ranges::transform(chains, std::inserter(held_out, held_out.end()), &ChainFiles::structure);
  };
  const auto is_held_out = [&](const ChainFiles& chain) {
    return held_out.contains(chain.structure);
  };
  hold_out(splits.valid);

  if (!config.train.empty() || folder.has("train.txt")) {
    splits.train = read_lists(folder, config.train.empty() ? "train.txt" : config.train);
    if (const auto shared = std::ranges::count_if(splits.train, is_held_out); shared > 0) {
      note(
          "{} training chains come from the files of validation chains, whose scores may show fit "
          "alone",
          shared);
    }
    return splits;
  }
  if (folder.has("valid.txt")) {  // Even if this run does not validate on it: `eval` will.
    hold_out(folder.listed("valid.txt"));
  }
  splits.train = folder.all();
  std::erase_if(splits.train, is_held_out);
  if (splits.train.empty()) {
    fail("{}: every chain is for validation, so none is left to train on", config.root);
  }
  return splits;
}

Splits prepared_splits(const RunConfig& config) {
  Splits splits = open_splits(config.data);
  Survey survey = prepare(splits.train);
  survey.components.merge(prepare(splits.valid).components);
  if (config.card.model.atom_encoder.enabled) {
    splits.components = {config.data.components, survey.components};
  }
  splits.resolutions = std::move(survey.resolutions);
  return splits;
}

void describe(const Splits& splits, const LossConfig& loss) {
  note(
      "{} training chains, {} of them with no alignment (sequence alone); {} validation chains, {} "
      "with none",
      splits.train.size(), count_unaligned(splits.train), splits.valid.size(),
      count_unaligned(splits.valid));
  const auto untrusted = std::ranges::count_if(
      splits.resolutions, [&](float resolution) { return !loss.trusts(resolution); });
  if (untrusted > 0) {
    note(
        "{} training chains do not train pLDDT or PAE: their resolution is not from {} to {} Å "
        "(loss.min_resolution=0 admits files that state none)",
        untrusted, loss.min_resolution, loss.max_resolution);
  }
}

}  // namespace pleat
