#include "geometry/residue_tables.h"

#include <mutex>
#include <unordered_map>

#include "bio/stereochemistry.h"

namespace pleat {
namespace {

using namespace bio;

constexpr int64_t kPsiGroup = 3;
constexpr int64_t kFirstChiGroup = kRigidGroups - kChiAngles;

/// A table under construction: `set({type, slot}, values)` writes at an index and after it.
template <typename Value>
class Table {
 public:
  explicit Table(std::vector<int64_t> shape, Value fill = 0) {
    shape.insert(shape.begin(), kResidueTypes);
    tensor_ = torch::full(shape, fill, torch::dtype<Value>());
  }

  void set(std::array<int64_t, 2> index, Value value) { set(index, std::array{value}); }

  template <typename Item, size_t Size>
  void set(std::array<int64_t, 2> index, const std::array<Item, Size>& values) {
    const int64_t offset = index[0] * tensor_.stride(0) + index[1] * tensor_.stride(1);
    std::ranges::copy(values, tensor_.data_ptr<Value>() + offset);
  }

  Tensor on(torch::Device device) const { return tensor_.to(device); }

 private:
  Tensor tensor_;
};

void add_atom_tables(ResidueTables& tables, torch::Device device) {
  Table<float> mask({kAtom14}), position({kAtom14, 3}), radius({kAtom14}), mask37({kAtom37});
  Table<int64_t> to_atom37({kAtom14}), group({kAtom14}), equivalent({kAtom14}),
      to_atom14({kAtom37});
  for (Token type = 0; type < kResidueTypes; ++type) {
    const std::vector<Atom>& atoms = residue(type).atoms;
    for (int64_t slot = 0; slot < kAtom14; ++slot) {
      equivalent.set({type, slot}, slot < std::ssize(atoms) ? atoms[slot].equivalent : slot);
    }
    for (int64_t slot = 0; const Atom& atom : atoms) {
      mask.set({type, slot}, 1);
      to_atom37.set({type, slot}, atom.atom37);
      group.set({type, slot}, atom.rigid_group);
      position.set({type, slot}, atom.position);
      radius.set({type, slot}, atom.radius);
      mask37.set({type, atom.atom37}, 1);
      to_atom14.set({type, atom.atom37}, slot++);
    }
  }
  tables.atom14_mask = mask.on(device);
  tables.atom14_to_atom37 = to_atom37.on(device);
  tables.atom14_group = group.on(device);
  tables.atom14_position = position.on(device);
  tables.atom14_radius = radius.on(device);
  tables.atom14_equivalent = equivalent.on(device);
  tables.atom37_mask = mask37.on(device);
  tables.atom37_to_atom14 = to_atom14.on(device);
}

void add_distance_bounds(ResidueTables& tables, torch::Device device) {
  Table<float> lower({kAtom14, kAtom14}), upper({kAtom14, kAtom14});
  for (Token type = 0; type < kResidueTypes; ++type) {
    const DistanceBounds bounds = distance_bounds(type, kToleratedOverlap, kToleratedDeviations);
    for (int64_t slot = 0; slot < kAtom14; ++slot) {
      lower.set({type, slot}, bounds.lower[slot]);
      upper.set({type, slot}, bounds.upper[slot]);
    }
  }
  tables.atom14_lower_bound = lower.on(device);
  tables.atom14_upper_bound = upper.on(device);
}

void add_group_tables(ResidueTables& tables, torch::Device device) {
  Table<float> chi_mask({kChiAngles}), symmetry({kTorsions}, 1), group_mask({kRigidGroups});
  Table<float> rotation({kRigidGroups * 3, 3}), translation({kRigidGroups, 3});
  Table<int64_t> chi_atoms({kChiAngles, 4}), group_atoms({kRigidGroups, 3});
  for (Token type = 0; type < kResidueTypes; ++type) {
    const Residue& chemistry = residue(type);
    group_atoms.set({type, 0}, std::array{kC, kCA, kN});
    group_atoms.set({type, kPsiGroup}, std::array{kCA, kC, kO});
    group_mask.set({type, 0}, 1);
    group_mask.set({type, kPsiGroup}, 1);
    for (int64_t chi = 0; const auto& atoms : chemistry.chi_atoms) {
      group_atoms.set({type, kFirstChiGroup + chi}, std::array{atoms[1], atoms[2], atoms[3]});
      group_mask.set({type, kFirstChiGroup + chi}, 1);
      chi_atoms.set({type, chi}, atoms);
      chi_mask.set({type, chi++}, 1);
    }
    for (int slot = 0; const Atom& atom : chemistry.atoms) {
      if (atom.equivalent != slot++) {
        symmetry.set({type, atom.rigid_group - 1}, -1);
      }
    }
    for (int64_t group = 0; const Frame& frame : chemistry.default_frames) {
      for (int64_t row = 0; row < 3; ++row) {
        rotation.set({type, 3 * group + row}, frame.rotation[row]);
      }
      translation.set({type, group++}, frame.translation);
    }
  }
  tables.chi_atoms = chi_atoms.on(device);
  tables.chi_mask = chi_mask.on(device);
  tables.torsion_symmetry = symmetry.on(device);
  tables.group_atoms = group_atoms.on(device);
  tables.group_mask = group_mask.on(device);
  tables.default_frames = {rotation.on(device).unflatten(1, {-1, 3}), translation.on(device)};
}

}  // namespace

const ResidueTables& residue_tables(torch::Device device) {
  static std::mutex mutex;
  // Never destroyed: at exit the device may be gone first.
  static auto& made = *new std::unordered_map<torch::Device, ResidueTables>;
  const std::scoped_lock lock(mutex);
  if (!made.contains(device)) {
    ResidueTables tables;
    add_atom_tables(tables, device);
    add_distance_bounds(tables, device);
    add_group_tables(tables, device);
    made.emplace(device, std::move(tables));
  }
  return made.at(device);
}

Tensor for_types(const Tensor& table, const Tensor& types) {
  return table.index_select(0, types.flatten().clamp_max(kUnknown)).unflatten(0, types.sizes());
}

}  // namespace pleat
