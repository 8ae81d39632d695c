#include "relax/amber_system.h"

#include <openmm/HarmonicAngleForce.h>
#include <openmm/HarmonicBondForce.h>
#include <openmm/NonbondedForce.h>
#include <openmm/PeriodicTorsionForce.h>

namespace pleat::relax {
namespace {

using Quartet = std::array<int, 4>;

class SystemBuilder {
 public:
  explicit SystemBuilder(const Molecule& molecule) : molecule_(molecule) {}

  std::unique_ptr<OpenMM::System> build() && {
    std::vector<std::pair<int, int>> pairs;
    for (int atom = 0; atom < std::ssize(molecule_); ++atom) {
      const AtomType& type = *molecule_[atom].type;
      system_->addParticle(type.mass);
      nonbonded_.addParticle(type.charge, type.sigma, type.epsilon);
      add_angles(atom);
      add_improper(atom);
      for (const int other : molecule_[atom].bonded) {
        if (atom < other) {
          const Spring spring = field_.bonds.at({class_of(atom), class_of(other)});
          bonds_.addBond(atom, other, spring.rest, spring.stiffness);
          add_propers(atom, other);
          pairs.emplace_back(atom, other);
        }
      }
    }
    nonbonded_.createExceptionsFromBonds(pairs, field_.coulomb_14_scale,
                                         field_.lennard_jones_14_scale);
    return std::move(system_);
  }

 private:
  template <typename Force>
  Force& add_force() {
    auto* force = new Force;  // The system owns it.
    system_->addForce(force);
    return *force;
  }

  const std::string& class_of(int atom) const { return molecule_[atom].type->atom_class; }

  bool fits(const TorsionRule& rule, const Quartet& atoms) const {
    return std::ranges::equal(rule.classes, atoms, [&](const std::string& wanted, int atom) {
      return wanted.empty() || wanted == class_of(atom);
    });
  }

  void add_torsion(const TorsionRule& rule, const Quartet& atoms) {
    for (const auto [periodicity, phase, height] : rule.waves) {
      torsions_.addTorsion(atoms[0], atoms[1], atoms[2], atoms[3], periodicity, phase, height);
    }
  }

  void add_angles(int vertex) {
    for (const int first : molecule_[vertex].bonded) {
      for (const int last : molecule_[vertex].bonded) {
        if (first < last) {
          const Spring spring =
              field_.angles.at({class_of(first), class_of(vertex), class_of(last)});
          angles_.addAngle(first, vertex, last, spring.rest, spring.stiffness);
        }
      }
    }
  }

  /// The torsions about the bond from b to c.
  void add_propers(int b, int c) {
    for (const int a : molecule_[b].bonded) {
      for (const int d : molecule_[c].bonded) {
        if (a == c || d == b) {
          continue;
        }
        const auto rule = std::ranges::find_if(field_.propers, [&](const TorsionRule& candidate) {
          return fits(candidate, {a, b, c, d}) || fits(candidate, {d, c, b, a});
        });
        if (rule != field_.propers.end()) {
          add_torsion(*rule, {a, b, c, d});
        }
      }
    }
  }

  /// A rule says which neighbour comes last. As in OpenMM, the other two are ordered with carbon
  /// first, then the heavier, then the earlier.
  void add_improper(int centre) {
    std::vector<int> around = molecule_[centre].bonded;
    if (around.size() != 3) {
      return;
    }
    const auto rank = [&](int atom) {
      const AtomType& type = *molecule_[atom].type;
      return std::tuple(type.element != 'C', -type.mass, atom);
    };
    for (const TorsionRule& rule : field_.impropers) {
      do {
        if (fits(rule, {centre, around[0], around[1], around[2]})) {
          const auto [first, second] = std::ranges::minmax(around[0], around[1], {}, rank);
          add_torsion(rule, {first, second, centre, around[2]});
          return;
        }
      } while (std::ranges::next_permutation(around).found);
    }
  }

  const Molecule& molecule_;
  const ForceField& field_ = amber99sb();
  std::unique_ptr<OpenMM::System> system_ = std::make_unique<OpenMM::System>();
  OpenMM::HarmonicBondForce& bonds_ = add_force<OpenMM::HarmonicBondForce>();
  OpenMM::HarmonicAngleForce& angles_ = add_force<OpenMM::HarmonicAngleForce>();
  OpenMM::PeriodicTorsionForce& torsions_ = add_force<OpenMM::PeriodicTorsionForce>();
  OpenMM::NonbondedForce& nonbonded_ = add_force<OpenMM::NonbondedForce>();
};

}  // namespace

std::unique_ptr<OpenMM::System> amber_system(const Molecule& molecule) {
  return SystemBuilder(molecule).build();
}

}  // namespace pleat::relax
