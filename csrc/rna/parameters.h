#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace pleat::rna {

/// The largest interior loop or bulge that folding considers, and the last size in the tables.
inline constexpr int kLargestLoop = 30;
/// Tables are in hundredths of a kcal/mol.
inline constexpr double kPerKcal = 100;
/// The value of a loop that cannot form: INF in a file.
inline constexpr double kForbidden = 1e7;

/// Where a table lies in the one vector of all values.
template <size_t Rank>
struct Table {
  int begin;
  std::array<int, Rank> shape;

  constexpr int end() const {
    int size = 1;
    for (const int extent : shape) {
      size *= extent;
    }
    return begin + size;
  }

  constexpr int operator()(auto... indices) const
    requires(sizeof...(indices) == Rank)
  {
    int offset = 0;
    size_t axis = 0;
    ((offset = offset * shape[axis++] + indices), ...);
    return begin + offset;
  }

  constexpr std::array<int, Rank> indices(int entry) const {
    std::array<int, Rank> result{};
    int offset = entry - begin;
    for (size_t axis = Rank; axis-- > 0; offset /= shape[axis]) {
      result[axis] = offset % shape[axis];
    }
    return result;
  }
};

// ViennaRNA's tables. An axis of 7 is a pair and an axis of 5 a base; loops.h says which.
inline constexpr Table<2> kStack{0, {7, 7}};
inline constexpr Table<3> kHairpinMismatch{kStack.end(), {7, 5, 5}};
inline constexpr Table<3> kInteriorMismatch{kHairpinMismatch.end(), {7, 5, 5}};
inline constexpr Table<3> kInterior1nMismatch{kInteriorMismatch.end(), {7, 5, 5}};
inline constexpr Table<3> kInterior23Mismatch{kInterior1nMismatch.end(), {7, 5, 5}};
inline constexpr Table<3> kMultiMismatch{kInterior23Mismatch.end(), {7, 5, 5}};
inline constexpr Table<3> kExteriorMismatch{kMultiMismatch.end(), {7, 5, 5}};
inline constexpr Table<2> kDangle5{kExteriorMismatch.end(), {7, 5}};
inline constexpr Table<2> kDangle3{kDangle5.end(), {7, 5}};
inline constexpr Table<4> kInterior11{kDangle3.end(), {7, 7, 5, 5}};
inline constexpr Table<5> kInterior21{kInterior11.end(), {7, 7, 5, 5, 5}};
inline constexpr Table<6> kInterior22{kInterior21.end(), {7, 7, 5, 5, 5, 5}};
inline constexpr Table<1> kHairpinSize{kInterior22.end(), {kLargestLoop + 1}};
inline constexpr Table<1> kBulgeSize{kHairpinSize.end(), {kLargestLoop + 1}};
inline constexpr Table<1> kInteriorSize{kBulgeSize.end(), {kLargestLoop + 1}};

enum : int {
  kMultiUnpaired = kInteriorSize.end(),
  kMultiClosing,
  kMultiStem,
  kAsymmetry,
  kLargestAsymmetry,
  kDuplexInitiation,
  kTerminalAu,
  kLongLoop,         ///< Multiplies ln(size / kLargestLoop)
  kSpecialHairpins,  ///< The first of them
};

/// The sizes of hairpin loop that may have energies of their own, and how many of each ViennaRNA
/// has room for.
inline constexpr std::array kSpecialSizes{3, 4, 6};
inline constexpr int kMostSpecialHairpins = 40;

/// The Turner nearest-neighbour model's free energies at 37 °C.
struct Parameters {
  std::vector<double> values = std::vector<double>(kSpecialHairpins);
  /// Loops with their closing pairs, in the order of their values.
  std::vector<std::string> special_hairpins;
  /// Where the numbers are from.
  std::string credit;

  void add_special_hairpin(std::string_view letters, double value) {
    special_hairpins.emplace_back(letters);
    values.push_back(value);
  }
};

/// As ViennaRNA's option: with kBoth (2), every stem of a multiloop or exterior loop stacks on the
/// bases to both sides, whether or not they are paired.
enum class Dangles { kNone = 0, kBoth = 2 };

struct Model {
  Parameters parameters;
  Dangles dangles = Dangles::kBoth;
};

}  // namespace pleat::rna
