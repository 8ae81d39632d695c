#include "data/dataset.h"

#include <ATen/Parallel.h>

#include "base/progress.h"
#include "data/prefetcher.h"
#include "data/survey.h"

namespace pleat {

Dataset DataFolder::all() const { return chains_of(layout_.all()); }

Dataset DataFolder::listed(const Path& list) const {
  const IdList ids = layout_.listed(list);
  for (size_t index = 0; index < ids.ids.size(); ++index) {
    layout_.locate(ids, index);
  }
  return chains_of(ids);
}

Dataset DataFolder::chains_of(const IdList& list) const {
  Dataset chains;
  survey(layout_, list, {}, [&](const Finding& finding) { chains.push_back(finding.files); });
  return chains;
}

int64_t count_unaligned(const Dataset& dataset) {
  return std::ranges::count_if(dataset, [](const ChainFiles& chain) {
    return chain.fault.empty() && chain.alignments.empty();
  });
}

Survey prepare(const Dataset& dataset) {
  const int64_t count = std::ssize(dataset);
  Prefetcher<Example> loader([&](int64_t index) { return dataset[index].load(); }, 0, count,
                             at::get_num_threads());
  Survey survey;
  Progress progress("reading");
  for (int64_t index = 0; index < count; ++index) {
    const Example example = loader.next();
    TORCH_CHECK(example.structure);
    for (const std::string& code : bio::reference_components(*example.structure)) {
      survey.components.try_emplace(code, dataset[index].structure);
    }
    progress.update(static_cast<double>(index + 1) / static_cast<double>(count), example.name);
  }
  return survey;
}

}  // namespace pleat
