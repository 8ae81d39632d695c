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

std::optional<size_t> Weighting::leader_of(const Finding& finding, std::string_view entry) const {
  const ChainSummary& summary = finding.summary;
  const auto leader = clusters_.value().leader_of(
      chain_id(entry, names_entities_ ? summary.entity : summary.chain));
  return leader ? leader : clusters_.value().leader_of(finding.files.id);
}

void Weighting::add(const Finding& finding, const Layout& layout) {
  if (clusters_) {
    const auto leader = leader_of(finding, layout.structures().name(finding.structure.value()));
    cluster_of_.push_back(leader ? hash_of(clusters_->ids()[*leader]) : finding.summary.sequence);
    unclustered_ += leader ? 0 : 1;
  }
  if (by_length_) {
    length_weights_.push_back(std::clamp(finding.summary.length, 256, 512) / 512.0);
  }
}

std::vector<double> Weighting::weights() const {
  std::vector<double> weights =
      by_length_ ? length_weights_ : std::vector<double>(cluster_of_.size(), 1);
  std::vector<uint64_t> sorted = cluster_of_;
  std::ranges::sort(sorted);
  for (size_t i = 0; i < cluster_of_.size(); ++i) {
    weights[i] /= static_cast<double>(std::ranges::equal_range(sorted, cluster_of_[i]).size());
  }
  return weights;
}

}  // namespace pleat
