#pragma once

#include <map>

#include "bio/atom_graph.h"
#include "bio/structure.h"

namespace pleat::bio {

inline constexpr int kNoAtom = -1;

struct ComponentAtom {
  std::string name;  ///< At most four characters from ' ' to '_'
  int element;       ///< Atomic number
  int charge;
  Vec3 position;  ///< Å
  bool leaving;   ///< Whether it is lost when the component is bonded into a chain
};

/// The heavy atoms of a residue or a ligand, in a conformation that owes nothing to the structure
/// being predicted.
struct Component {
  std::vector<ComponentAtom> atoms;
  std::vector<Bond> bonds;

  /// The place in `atoms` of the one with this name, or kNoAtom.
  int find(std::string_view name) const;
  AtomGraph graph() const;
  /// Without the atoms that `is_dropped` marks, and their bonds.
  Component without(const std::vector<bool>& is_dropped) const;
  /// Without the leaving atoms.
  Component in_chain() const;
};

/// The standard amino acids and UNK, which are built in, and some components from a dictionary.
class Components {
 public:
  /// The code of each component that is needed, and the file or chain that needs it, for errors.
  using Wanted = std::map<std::string, std::string>;

  Components();
  /// Takes those of `wanted` that are not built in from a Chemical Component Dictionary in mmCIF,
  /// plain or gzipped, holding and parsing no other block. Positions are the ideal ones, or else
  /// the model's. It is an error if one is not there, or if one is needed and `dictionary` is
  /// empty.
  Components(const Path& dictionary, const Wanted& wanted);

  bool has(const std::string& code) const { return components_.contains(code); }
  /// A component that is built in or was wanted.
  const Component& at(const std::string& code) const { return components_.at(code); }

  /// The atoms of the largest component within a chain.
  int64_t most_atoms_in_chain() const;

 private:
  std::map<std::string, Component> components_;
};

/// The codes of residue types: "ALA" to "VAL", or "UNK".
std::vector<std::string> standard_components(std::span<const Token> types);

/// The component that stands for each residue. As in AlphaFold 3, MSE is MET. So is a force field's
/// name for a protonation state its amino acid, and the ambiguous ASX and GLX are UNK.
std::vector<std::string> reference_components(const Chain& chain);

}  // namespace pleat::bio
