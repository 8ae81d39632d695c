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

std::span<const int64_t> centre_rows(const MsaPlan& plan) {
  return std::span(plan.order).first(std::min(plan.centres, std::ssize(plan.order)));
}

class Sampler {
 public:
  Sampler(const Example& example, const MsaPlan& plan, const Centres& centres, const Crop& crop)
      : example_(example),
        alignment_(example.alignment),
        centres_(centres),
        columns_(crop.columns),
        centre_rows_(centre_rows(plan)),
        other_rows_(std::span(plan.order).subspan(centre_rows_.size())) {}

  /// The gaps that stand for other entities in an unpaired row are corrupted too, but not scored.
  void label_centres(MsaSample& sample) const {
    auto corrupted = sample.corrupted.accessor<float, 2>();
    auto true_tokens = sample.true_tokens.accessor<Token, 2>();
    const std::vector<Column> columns = columns_of(example_);
    for (int64_t centre = 0; const int64_t row : centre_rows_) {
      const int32_t entity =
          example_.row_entities.empty() ? kPairedRow : example_.row_entities[row];
      for (int64_t i = 0; const int64_t column : columns_) {
        const bool is_scored = centres_.is_corrupted[centre * alignment_.length() + column] &&
                               (entity == kPairedRow || entity == columns[column].entity);
        true_tokens[centre][i] = alignment_.row(row)[column];
        corrupted[centre][i++] = is_scored ? 1 : 0;
      }
      ++centre;
    }
  }

  void describe_clusters(MsaSample& sample, bool multimer) const {
    std::vector<std::vector<Member>> members(centre_rows_.size());
    const NearestRow nearest(centres_.tokens, alignment_.length());
    for (const int64_t row : other_rows_) {
      if (!multimer) {
        members[nearest(alignment_.row(row))].push_back({row, 1});
        continue;
      }
      const std::vector<int64_t> tied = nearest.all(alignment_.row(row));
      for (const int64_t centre : tied) {
        members[centre].push_back(
            {row, static_cast<float>(alignment_.length()) / static_cast<float>(tied.size())});
      }
    }
    for (int64_t centre = 0; centre < std::ssize(members); ++centre) {
      describe_cluster(centre, members[centre], sample.features[centre].data_ptr<float>());
    }
    sample.mask.slice(0, 0, std::ssize(members)).slice(1, 0, std::ssize(columns_)).fill_(1);
  }

  void copy_extra_rows(MsaSample& sample) const {
    const int64_t count = std::min(std::ssize(other_rows_), sample.extra_mask.size(0));
    auto extra_tokens = sample.extra_tokens.accessor<Token, 2>();
    auto extra_deletions = sample.extra_deletions.accessor<float, 3>();
    for (int64_t extra = 0; const int64_t row : other_rows_.first(count)) {
      const std::span<const Token> tokens = alignment_.row(row);
      const uint16_t* deleted = deletions(row);
      for (int64_t i = 0; const int64_t column : columns_) {
        extra_tokens[extra][i] = tokens[column];
        if (deleted[column] > 0) {
          extra_deletions[extra][i][0] = 1;
          extra_deletions[extra][i][1] = deletion_value(deleted[column]);
        }
        ++i;
      }
      ++extra;
    }
    sample.extra_mask.slice(0, 0, count).slice(1, 0, std::ssize(columns_)).fill_(1);
  }

 private:
  struct Member {
    int64_t row;
    float weight;  ///< The centre's is 1
  };

  const uint16_t* deletions(int64_t row) const {
    return &alignment_.deletions[row * alignment_.length()];
  }

  /// features: [residue, 49], zero.
  void describe_cluster(int64_t centre, std::span<const Member> members, float* features) const {
    double total = 0;
    const auto add_to_profile = [&](const Token* tokens, const uint16_t* deleted, float weight) {
      for (float* feature = features; const int64_t column : columns_) {
        feature[kProfile + tokens[column]] += weight;
        feature[kMeanDeletion] += weight * static_cast<float>(deleted[column]);
        feature += kMsaFeatures;
      }
      total += weight;
    };
    const Token* own_tokens = &centres_.tokens[centre * alignment_.length()];
    const uint16_t* own_deletions = deletions(centre_rows_[centre]);
    add_to_profile(own_tokens, own_deletions, 1);
    for (const auto& [row, weight] : members) {
      add_to_profile(alignment_.row(row).data(), deletions(row), weight);
    }
    const auto share = static_cast<float>(1 / (total + 1e-6));
    for (float* feature = features; const int64_t column : columns_) {
      feature[own_tokens[column]] = 1;
      feature[kHasDeletion] = own_deletions[column] > 0 ? 1 : 0;
      feature[kDeletion] = deletion_value(own_deletions[column]);
      for (int64_t sum = kProfile; sum <= kMeanDeletion; ++sum) {
        feature[sum] *= share;
      }
      feature[kMeanDeletion] = deletion_value(feature[kMeanDeletion]);
      feature += kMsaFeatures;
    }
  }

  const Example& example_;
  const bio::Alignment& alignment_;
  const Centres& centres_;
  std::span<const int64_t> columns_;
  std::span<const int64_t> centre_rows_;
  std::span<const int64_t> other_rows_;
};

}  // namespace

Centres corrupt_centres(const bio::Alignment& alignment, const MsaPlan& plan, Seed seed) {
  Random random(seed);
  Centres centres;
  for (const int64_t row : centre_rows(plan)) {
    for (int64_t column = 0; const Token token : alignment.row(row)) {
      const bool is_corrupted = random.uniform() < plan.corrupted_fraction;
      centres.tokens.push_back(is_corrupted ? corrupt(token, alignment, column, random) : token);
      centres.is_corrupted.push_back(is_corrupted);
      ++column;
    }
  }
  return centres;
}

MsaSample make_msa_sample(const Example& example, const MsaPlan& plan, const Centres& centres,
                          const Crop& crop) {
  const int64_t residues = crop.padded_length;
  MsaSample sample{.features = torch::zeros({plan.centres, residues, kMsaFeatures}),
                   .mask = torch::zeros({plan.centres, residues}),
                   .true_tokens = torch::zeros({plan.centres, residues}, torch::kUInt8),
                   .corrupted = torch::zeros({plan.centres, residues}),
                   .extra_tokens = torch::zeros({plan.extra_rows, residues}, torch::kUInt8),
                   .extra_deletions = torch::zeros({plan.extra_rows, residues, 2}),
                   .extra_mask = torch::zeros({plan.extra_rows, residues})};
  const Sampler sampler(example, plan, centres, crop);
  sampler.label_centres(sample);
  sampler.describe_clusters(sample, plan.multimer);
  sampler.copy_extra_rows(sample);
  return sample;
}

}  // namespace pleat
