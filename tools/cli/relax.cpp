#include "relax/relax.h"

#include <fmt/ranges.h>

#include "base/log.h"
#include "bio/other_components.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

namespace pleat::cli {
namespace {

struct Relax {
  Path input;
  Path out;
  bool as_json = false;

  void declare(CLI::App& parser) {
    parser.add_option("input", input, "A PDB or mmCIF file, of which the protein chains are kept")
        ->required();
    parser.add_option("--out", out, "A new .cif or .pdb file")->required();
    parser.add_flag("--json", as_json, "Print JSON");
  }

  void run() const {
    relax::require_openmm();
    const bio::Structure structure = bio::read_structure(input);
    bio::require_format_for(bio::to_assembly(structure), out);
    require_unused(out);
    if (const auto others = bio::other_components(structure, input); !others.empty()) {
      note("{}: keeping only the protein chains, and leaving out {}", input,
           fmt::join(others, ", "));
    }
    const relax::Relaxation relaxed = relax::relax(structure, input);
    bio::write_all_atoms(relaxed.structure, relaxed.atoms, out);
    print_result({{"energy_before", relaxed.energy_before},
                  {"energy_after", relaxed.energy_after},
                  {"rmsd", relaxed.rmsd},
                  {"violations_before", relaxed.violations_before},
                  {"violations_after", relaxed.violations_after},
                  {"rounds", relaxed.rounds},
                  {"platform", relaxed.platform}},
                 as_json);
  }
};

}  // namespace

void add_relax(CLI::App& app) {
  add_command<Relax>(app, "relax", "Relax a structure under Amber ff99SB, as AlphaFold does",
                     "pleat relax model.cif --out relaxed.cif");
}

}  // namespace pleat::cli
