#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace pleat::rna {

/// Bases and pairs are numbered as in ViennaRNA's tables.
inline constexpr std::string_view kBases = "NACGU";
inline constexpr std::array<std::string_view, 7> kPairs{"CG", "GC", "GU", "UG", "AU", "UA", "NN"};
inline constexpr int kUnknownBase = 0;
inline constexpr int kOtherPair = 6;

inline constexpr int kSmallestHairpin = 3;  ///< Unpaired bases
inline constexpr int kUnpaired = -1;

constexpr int base_of(char letter) {
  const size_t base = kBases.find(letter);
  return base == std::string_view::npos ? kUnknownBase : static_cast<int>(base);
}

/// [5' base][3' base]
inline constexpr auto kPairOf = [] {
  std::array<std::array<int, kBases.size()>, kBases.size()> pairs{};
  for (auto& row : pairs) {
    row.fill(kOtherPair);
  }
  for (int pair = 0; pair < kOtherPair; ++pair) {
    pairs[base_of(kPairs[pair][0])][base_of(kPairs[pair][1])] = pair;
  }
  return pairs;
}();

/// One strand, or the two of a duplex.
struct Sequence {
  std::string letters;  ///< Upper case, with U for T
  int nick = 0;         ///< Where the second strand starts; 0 if there is none

  int size() const { return static_cast<int>(letters.size()); }
  int unknown_letters() const;
  /// `text`, which has a character a base, with '&' between the strands.
  std::string with_nick(std::string text) const;
};

/// Each base's partner, or kUnpaired.
using Structure = std::vector<int>;

/// Takes letters in either case, and one '&' between strands. `place` starts any error message.
Sequence parse_sequence(std::string_view text, std::string_view place);

/// Takes dots, and pairs written as (), [], {}, <> or Aa to Dd.
Structure parse_structure(std::string_view text, const Sequence& sequence, std::string_view place);

/// `structure` must be nested.
std::string dot_bracket(const Structure& structure);

int count_pairs(const Structure& structure);
int count_shared_pairs(const Structure& first, const Structure& second);

/// The most pairs of `structure` that can be kept with none crossing another.
Structure without_pseudoknots(const Structure& structure);

/// What folding could find of `structure`: no pseudoknots, no pairs but AU, CG and GU, and no
/// hairpin loops under kSmallestHairpin.
Structure foldable_part(const Sequence& sequence, Structure structure);

}  // namespace pleat::rna
