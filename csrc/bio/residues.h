#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// The chemistry of the amino acids, in AlphaFold's orders and layouts. Lengths are in Å.
namespace pleat::bio {

using Vec3 = std::array<float, 3>;

inline float distance(const Vec3& a, const Vec3& b) {
  const Vec3 offset{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return std::sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
}

/// A residue type, or a token of an alignment: a place in kLetters, or kMaskToken.
using Token = uint8_t;

inline constexpr std::string_view kLetters = "ARNDCQEGHILKMFPSTWYVX-";
inline constexpr Token kGlycine = 7;
inline constexpr Token kProline = 14;
inline constexpr Token kUnknown = 20;
inline constexpr Token kGap = 21;
inline constexpr Token kMaskToken = 22;
inline constexpr int64_t kAminoAcids = 20;
inline constexpr int64_t kResidueTypes = 21;
inline constexpr int64_t kTokens = 23;

/// atom37 has a slot for every heavy-atom name; atom14 packs the atoms that a residue has.
inline constexpr int64_t kAtom37 = 37;
inline constexpr int64_t kAtom14 = 14;
inline constexpr std::array<std::string_view, kAtom37> kAtomNames{
    "N",   "CA",  "C",   "CB",  "O",   "CG", "CG1", "CG2", "OG",  "OG1", "SG", "CD",  "CD1",
    "CD2", "ND1", "ND2", "OD1", "OD2", "SD", "CE",  "CE1", "CE2", "CE3", "NE", "NE1", "NE2",
    "OE1", "OE2", "CH2", "NH1", "NH2", "OH", "CZ",  "CZ2", "CZ3", "NZ",  "OXT"};

/// The atom37 slot of a name in kAtomNames, and kAtom37 for any other.
constexpr int atom37_slot(std::string_view name) {
  return static_cast<int>(std::ranges::find(kAtomNames, name) - kAtomNames.begin());
}

/// The first slots of atom37. N, CA and C have the same slots in atom14.
enum BackboneAtom : int64_t { kN, kCA, kC, kCB, kO };

/// Backbone, pre-omega, phi, psi and chi 1 to 4. Each but the first turns by one torsion.
inline constexpr int64_t kRigidGroups = 8;
inline constexpr int64_t kTorsions = 7;
inline constexpr int64_t kChiAngles = 4;

struct Atom {
  std::string name;
  int atom37;
  int rigid_group;
  Vec3 position;  ///< Ideal, in the frame of its rigid group
  float radius;   ///< Van der Waals
  /// The atom14 slot whose name this atom could as well have (ASP OD1 and OD2), or else its own.
  int equivalent;
};

struct Frame {
  std::array<Vec3, 3> rotation;  ///< Rows
  Vec3 translation;
};

struct Residue {
  std::string name;                           ///< "ALA"
  std::vector<Atom> atoms;                    ///< In atom14 order; none for kUnknown
  std::vector<std::array<int, 4>> chi_atoms;  ///< atom37 slots
  /// Each group's frame at a torsion of zero, within the group before it: the backbone, or the
  /// previous chi. All zeros for a group that the residue lacks.
  std::array<Frame, kRigidGroups> default_frames;

  /// The atom14 slot of one of the residue's atoms.
  int atom14_slot(std::string_view atom) const;
};

/// `type` is below kResidueTypes.
const Residue& residue(Token type);

/// The residue types of upper-case letters. Any but the twenty is kUnknown.
std::vector<Token> residue_types(std::string_view sequence);

/// The token of an upper-case letter or '-' in an alignment or a template. As in HHblits, B is D,
/// Z is E, U is C, and J and O are unknown.
constexpr Token aligned_token(char letter) {
  const char usual = letter == 'B' ? 'D' : letter == 'Z' ? 'E' : letter == 'U' ? 'C' : letter;
  const size_t token = kLetters.find(usual);
  return token == std::string_view::npos ? kUnknown : static_cast<Token>(token);
}

}  // namespace pleat::bio
