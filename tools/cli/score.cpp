#include "metrics/score.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/log.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

namespace pleat::cli {
namespace {

Json describe(const metrics::Comparison& comparison, bool in_full) {
  const auto shown = [&](double value) { return in_full ? value : std::round(value * 1e4) / 1e4; };
  Json result = Json::object();
  const auto add = [&](const char* name, std::optional<double> value) {
    if (value) {
      result[name] = shown(*value);
    }
  };
  for (const auto& [name, member] : metrics::Scores::kColumns) {
    add(name, comparison.scores.*member);
  }
  add("lddt_assembly", comparison.lddt_assembly);
  const metrics::LigandSummary ligands = metrics::summarize_ligands(comparison.ligands);
  add("ligand_rmsd", ligands.rmsd);
  add("ligand_coverage", ligands.coverage);
  if (comparison.scores.clash_rate) {
    result["clashes"] = comparison.violations.clashes;
    result["violations"] = comparison.violations.violating_residues();
  }
  for (const auto& [native, model] : comparison.chains) {
    result["chains"][native] = model ? Json(*model) : Json();
  }
  for (const auto& [receptor, ligand, dockq] : comparison.interfaces) {
    result["interfaces"].push_back({{"receptor", receptor},
                                    {"ligand", ligand},
                                    {"dockq", shown(dockq.score())},
                                    {"fnat", shown(dockq.fnat)},
                                    {"interface_rmsd", shown(dockq.interface_rmsd)},
                                    {"ligand_rmsd", shown(dockq.ligand_rmsd)}});
  }
  for (const metrics::LigandScore& ligand : comparison.ligands) {
    result["ligands"].push_back(
        {{"native", ligand.native},
         {"components", ligand.components},
         {"residue", ligand.residue},
         {"model", ligand.model ? Json(*ligand.model) : Json()},
         {"ligand_rmsd", ligand.rmsd ? Json(shown(*ligand.rmsd)) : Json()}});
  }
  return result;
}

void note_missing_chains(const Path& model, const metrics::Comparison& comparison) {
  std::vector<std::string> missing;
  for (const metrics::Comparison::MatchedChain& chain : comparison.chains) {
    if (!chain.model) {
      missing.push_back(chain.native);
    }
  }
  if (!missing.empty()) {
    note("{} has no chain for the native's {}{}", model, fmt::join(missing, ", "),
         comparison.scores.dockq > comparison.scores.dockq_full
             ? "; dockq leaves out the lost interfaces, and dockq_full counts them as 0"
             : "");
  }
}

void note_unscored_ligands(const Path& model, std::span<const metrics::LigandScore> ligands) {
  std::map<std::string_view, std::vector<std::string>> by_cause;
  std::vector<std::string> unbound;
  for (const metrics::LigandScore& ligand : ligands) {
    if (!ligand.rmsd) {
      (ligand.is_bound ? by_cause[ligand.has_pocket ? "ligand" : "pocket"] : unbound)
          .push_back(fmt::format("{} ({})", ligand.components, ligand.residue));
    }
  }
  if (!unbound.empty()) {
    note("no ligand RMSD for the native's {}, for want of a polymer nearby",
         fmt::join(unbound, ", "));
  }
  for (const auto& [lacking, names] : by_cause) {
    note("{} has no {} for the native's {}", model, lacking, fmt::join(names, ", "));
  }
}

struct Score {
  Path model;
  Path native;
  std::string match = "sequence";
  bool as_json = false;

  void declare(CLI::App& parser) {
    parser.add_option("model", model, "A predicted structure, as mmCIF or PDB")->required();
    parser.add_option("native", native, "The true structure")->required();
    parser.add_option("--match", match, "What makes residues correspond")
        ->check(CLI::IsMember({"sequence", "number"}))
        ->capture_default_str();
    parser.add_flag("--json", as_json, "Print JSON");
  }

  void run() const {
    if (std::filesystem::is_directory(model)) {
      fail("{}: is a folder; score those with pleat eval --predictions and --natives", model);
    }
    const metrics::Comparison comparison = metrics::score_files(
        model, native, match == "number" ? metrics::Match::kNumber : metrics::Match::kSequence);
    note_missing_chains(model, comparison);
    note_unscored_ligands(model, comparison.ligands);
    print_result(describe(comparison, /*in_full=*/as_json), as_json);
  }
};

}  // namespace

void add_score(CLI::App& app) {
  add_command<Score>(app, "score", "Score a structure against the true one",
                     "pleat score model.cif 1abc.cif.gz --json");
}

}  // namespace pleat::cli
