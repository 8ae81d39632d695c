#include "metrics/contacts.h"

#include "tests/support/support.h"

namespace pleat::metrics {
namespace {

/// An alanine hairpin whose only contacts across it are between residues i and length - 1 - i.
bio::Chain hairpin(int length) {
  bio::Chain chain{.sequence = std::string(length, 'A')};
  for (int i = 0; i < length; ++i) {
    bio::ResidueAtoms& atoms = chain.residues.emplace_back();
    atoms.present.set(bio::kCB);
    const int rung = std::min(i, length - 1 - i);
    atoms.positions[bio::kCB] = {7.0F * static_cast<float>(rung), i == rung ? 0.0F : 5.0F, 0};
  }
  return chain;
}

class ContactPrecision : public ::testing::Test {
 protected:
  static constexpr int64_t kLength = 30;  // So six pairs count.

  void SetUp() override {
    rank(13, 16, 9);  // A contact, but too near in sequence.
    for (const int i : {0, 1, 2}) {
      rank(i, 29 - i, 8);
      rank(i, 26, 7);
    }
    rank(0, 25, 6);
  }

  void rank(int i, int j, float score) {
    scores_[i * kLength + j] = scores_[j * kLength + i] = score;
  }

  bio::Chain native_ = hairpin(kLength);
  std::vector<float> scores_ = std::vector<float>(kLength * kLength);
};

TEST_F(ContactPrecision, IsTheShareOfContactsAmongTheTopDistantPairs) {
  EXPECT_EQ(contact_precision(scores_, native_), 3.0 / 6);
}

TEST_F(ContactPrecision, SkipsUnresolvedResidues) {
  native_.residues[29].present.reset();
  EXPECT_EQ(contact_precision(scores_, native_), 2.0 / 6);
}

TEST_F(ContactPrecision, MeasuresGlycineFromItsAlphaCarbon) {
  native_.sequence[29] = 'G';
  bio::ResidueAtoms& glycine = native_.residues[29];
  std::swap(glycine.positions[bio::kCA], glycine.positions[bio::kCB]);
  glycine.present.reset().set(bio::kCA);
  EXPECT_EQ(contact_precision(scores_, native_), 3.0 / 6);
}

TEST_F(ContactPrecision, IsUndefinedWithoutADistantPair) {
  EXPECT_EQ(contact_precision(std::span(scores_).first(size_t{24} * 24), hairpin(24)),
            std::nullopt);
}

}  // namespace
}  // namespace pleat::metrics
