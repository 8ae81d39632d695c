#include "data/weighting.h"

#include "base/text.h"

namespace pleat {

Weighting::Weighting(const Path& clusters, bool by_length) : by_length_(by_length) {
  if (clusters.empty()) {
    return;
  }
  const NameIndex& ids = clusters_.emplace(clusters).ids();
  names_entities_ = true;
  for (size_t place = 0; place < ids.size() && names_entities_; ++place) {
    names_entities_ = parse_number<int>(entry_and_chain(ids[place]).second).has_value();
  }
}

std::optional<size_t> Weighting::leader_of(const ChainSummary& chain, std::string_view entry,
                                           std::string_view id) const {
  const auto leader =
      clusters_.value().leader_of(chain_id(entry, names_entities_ ? chain.entity : chain.chain));
  return leader ? leader : clusters_.value().leader_of(id);
}

void Weighting::add(const Finding& finding, const Layout& layout) {
  if (clusters_) {
    const std::string_view entry = layout.structures().name(finding.structure.value());
    for (const ChainSummary& chain : finding.chains()) {
      const auto leader = leader_of(chain, entry, finding.files.id);
      cluster_of_.push_back(leader ? hash_of(clusters_->ids()[*leader]) : chain.sequence);
      unclustered_ += leader ? 0 : 1;
    }
    chain_counts_.push_back(static_cast<uint32_t>(finding.chains().size()));
  }
  if (by_length_) {
    length_weights_.push_back(std::clamp(finding.summary.length, 256, 512) / 512.0);
  }
}

std::vector<double> Weighting::weights() const {
  if (!clusters_) {
    return length_weights_;
  }
  std::vector<uint64_t> sorted = cluster_of_;
  std::ranges::sort(sorted);
  std::vector<double> weights(chain_counts_.size());
  for (size_t chain = 0, i = 0; i < weights.size(); ++i) {
    for (const size_t end = chain + chain_counts_[i]; chain < end; ++chain) {
      const size_t size = std::ranges::equal_range(sorted, cluster_of_[chain]).size();
      weights[i] += (by_length_ ? length_weights_[i] : 1) / static_cast<double>(size);
    }
  }
  return weights;
}

}  // namespace pleat
