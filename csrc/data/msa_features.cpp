#include "data/msa_features.h"

#include <numbers>

#include "data/nearest_row.h"

namespace pleat {
namespace {

using bio::Token;

enum Feature : int64_t { kHasDeletion = bio::kTokens, kDeletion, kProfile };
constexpr int64_t kMeanDeletion = kProfile + bio::kTokens;
static_assert(kMeanDeletion + 1 == kMsaFeatures);

/// Squashes a number of deletions into [0, 1).
float deletion_value(float count) {
  return count == 0 ? 0 : std::atan(count / 3) * 2 / std::numbers::pi_v<float>;
}

/// One time in ten each: any amino acid, a draw from the column's profile, and no change.
Token corrupt(Token token, const bio::Alignment& alignment, int64_t column, Random& random) {
  switch (random.below(10)) {
    case 0:
      return static_cast<Token>(random.below(bio::kAminoAcids));
    case 1:
      return alignment.row(random.below(alignment.depth()))[column];
    case 2:
      return token;
    default:
      return bio::kMaskToken;
  }
}

class Sampler {
 public:
  Sampler(const bio::Alignment& alignment, const MsaPlan& plan, Crop crop)
      : alignment_(alignment),
        crop_(crop),
        centre_rows_(std::span(plan.order).first(std::min(plan.centres, alignment.depth()))),
        other_rows_(std::span(plan.order).subspan(centre_rows_.size())) {}

  /// Whole rows are corrupted, as clusters are assigned before cropping.
  void corrupt_centres(MsaSample& sample, double fraction, Random random) {
    auto corrupted = sample.corrupted.accessor<float, 2>();
    auto true_tokens = sample.true_tokens.accessor<Token, 2>();
    for (int64_t centre = 0; const int64_t row : centre_rows_) {
      std::ranges::copy(tokens(row), &true_tokens[centre][0]);
      for (int64_t column = 0; Token token : alignment_.row(row)) {
        if (random.uniform() < fraction) {
          token = corrupt(token, alignment_, column, random);
          if (const int64_t i = column - crop_.start; i >= 0 && i < crop_.length) {
            corrupted[centre][i] = 1;
          }
        }
        centres_.push_back(token);
        ++column;
      }
      ++centre;
    }
  }

  void describe_clusters(MsaSample& sample) const {
    std::vector<std::vector<int64_t>> members(centre_rows_.size());
    const NearestRow nearest(centres_, alignment_.length());
    for (const int64_t row : other_rows_) {
      members[nearest(alignment_.row(row))].push_back(row);
    }
    for (int64_t centre = 0; centre < std::ssize(members); ++centre) {
      describe_cluster(centre, members[centre], sample.features[centre].data_ptr<float>());
    }
    sample.mask.slice(0, 0, std::ssize(members)).slice(1, 0, crop_.length).fill_(1);
  }

  void copy_extra_rows(MsaSample& sample) const {
    const int64_t count = std::min(std::ssize(other_rows_), sample.extra_mask.size(0));
    auto extra_tokens = sample.extra_tokens.accessor<Token, 2>();
    auto extra_deletions = sample.extra_deletions.accessor<float, 3>();
    for (int64_t extra = 0; const int64_t row : other_rows_.first(count)) {
      std::ranges::copy(tokens(row), &extra_tokens[extra][0]);
      for (int64_t i = 0; const uint16_t deleted : deletions(row)) {
        if (deleted > 0) {
          extra_deletions[extra][i][0] = 1;
          extra_deletions[extra][i][1] = deletion_value(deleted);
        }
        ++i;
      }
      ++extra;
    }
    sample.extra_mask.slice(0, 0, count).slice(1, 0, crop_.length).fill_(1);
  }

 private:
  template <typename Value>
  std::span<const Value> cropped(const std::vector<Value>& rows, int64_t row) const {
    return std::span(rows).subspan(row * alignment_.length() + crop_.start, crop_.length);
  }
  std::span<const Token> tokens(int64_t row) const { return cropped(alignment_.tokens, row); }
  std::span<const uint16_t> deletions(int64_t row) const {
    return cropped(alignment_.deletions, row);
  }

  /// features: [residue, 49], zero.
  void describe_cluster(int64_t centre, std::span<const int64_t> members, float* features) const {
    const auto share = static_cast<float>(1 / (static_cast<double>(members.size()) + 1 + 1e-6));
    const auto add_to_profile = [&](std::span<const Token> row, std::span<const uint16_t> deleted) {
      for (int64_t i = 0; i < crop_.length; ++i) {
        features[i * kMsaFeatures + kProfile + row[i]] += 1;
        features[i * kMsaFeatures + kMeanDeletion] += static_cast<float>(deleted[i]);
      }
    };
    const auto own_tokens = cropped(centres_, centre);
    const auto own_deletions = deletions(centre_rows_[centre]);
    add_to_profile(own_tokens, own_deletions);
    for (const int64_t row : members) {
      add_to_profile(tokens(row), deletions(row));
    }
    for (int64_t i = 0; i < crop_.length; ++i) {
      float* feature = features + i * kMsaFeatures;
      feature[own_tokens[i]] = 1;
      feature[kHasDeletion] = own_deletions[i] > 0 ? 1 : 0;
      feature[kDeletion] = deletion_value(own_deletions[i]);
      for (int64_t sum = kProfile; sum <= kMeanDeletion; ++sum) {
        feature[sum] *= share;
      }
      feature[kMeanDeletion] = deletion_value(feature[kMeanDeletion]);
    }
  }

  const bio::Alignment& alignment_;
  Crop crop_;
  std::span<const int64_t> centre_rows_;
  std::span<const int64_t> other_rows_;
  std::vector<Token> centres_;  ///< [centre, column], corrupted
};

}  // namespace

MsaSample make_msa_sample(const bio::Alignment& alignment, const MsaPlan& plan, Crop crop,
                          Seed seed) {
  const int64_t residues = crop.padded_length;
  MsaSample sample{.features = torch::zeros({plan.centres, residues, kMsaFeatures}),
                   .mask = torch::zeros({plan.centres, residues}),
                   .true_tokens = torch::zeros({plan.centres, residues}, torch::kUInt8),
                   .corrupted = torch::zeros({plan.centres, residues}),
                   .extra_tokens = torch::zeros({plan.extra_rows, residues}, torch::kUInt8),
                   .extra_deletions = torch::zeros({plan.extra_rows, residues, 2}),
                   .extra_mask = torch::zeros({plan.extra_rows, residues})};
  Sampler sampler(alignment, plan, crop);
  sampler.corrupt_centres(sample, plan.corrupted_fraction, Random(seed));
  sampler.describe_clusters(sample);
  sampler.copy_extra_rows(sample);
  return sample;
}

}  // namespace pleat
