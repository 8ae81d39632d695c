#include "base/error.h"
#include "base/file_kind.h"
#include "bio/assembly.h"
#include "bio/colabfold.h"
#include "bio/fasta.h"
#include "bio/fold_input.h"
#include "tools/cli/commands.h"
#include "tools/cli/inspect_templates.h"
#include "tools/cli/output.h"

namespace pleat::cli {
namespace {

/// A nucleic acid or a ligand.
Json describe_molecule(const bio::Molecule& molecule) {
  size_t atoms = 0;
  size_t resolved = 0;
  for (const bio::Monomer& residue : molecule.residues) {
    atoms += residue.atoms.size();
    resolved += residue.atoms.empty() ? 0 : 1;
  }
  if (molecule.is_polymer()) {
    return {{"id", molecule.id},
            {"kind", bio::kind_name(molecule.kind)},
            {"sequence", molecule.sequence()},
            {"resolved_residues", resolved}};
  }
  return {{"id", molecule.id},
          {"components", molecule.components()},
          {"residue", molecule.author_id + " " + molecule.residues[0].number},
          {"atoms", atoms}};
}

/// Such as "A ASN 42 ND2 - B NAG 1 C1". Residues are counted from 1 within their molecules.
std::vector<std::string> describe_links(const bio::Assembly& assembly) {
  const auto name = [&](const bio::AtomAddress& end) {
    return fmt::format("{} {} {} {}", assembly.molecules[end.molecule].id,
                       assembly.residue(end).component, end.residue + 1, end.atom);
  };
  std::vector<std::string> links;
  links.reserve(assembly.links.size());
  for (const auto& [first, second] : assembly.links) {
    links.push_back(name(first) + " - " + name(second));
  }
  return links;
}

Json describe_structure(const Path& path) {
  const auto [structure, assembly] = bio::read_entry(path);
  Json chains = Json::array();
  for (const bio::Chain& chain : structure.chains) {
    chains.push_back({{"id", chain.id},
                      {"sequence", chain.sequence},
                      {"resolved_residues", chain.resolved_residues()}});
  }
  const Json resolution =
      structure.resolution > 0 ? Json::parse(fmt::to_string(structure.resolution)) : Json();
  Json result{{"kind", "structure"}, {"resolution", resolution}, {"chains", chains}};
  for (const bio::Molecule& molecule : std::span(assembly.molecules).subspan(chains.size())) {
    result[molecule.is_polymer() ? "nucleic_acids" : "ligands"].push_back(
        describe_molecule(molecule));
  }
  if (!assembly.links.empty()) {
    result["links"] = describe_links(assembly);
  }
  return result;
}

Json describe_alignment(const Path& path) {
  const std::string text = read_text(path);
  const bio::Alignment alignment = bio::parse_alignment(path, text);
  Json result{{"kind", "msa"},
              {"query", alignment.query},
              {"length", alignment.length()},
              {"depth", alignment.depth()},
              {"distinct_rows", bio::without_repeats(alignment).depth()},
              {"insertions", alignment.insertions}};
  for (const auto& [length, copies] : bio::read_declarations(path, text)) {
    result["chains"].push_back({{"length", length}, {"copies", copies}});
  }
  return result;
}

Json describe_fasta(const Path& path) {
  Json records = Json::array();
  for (const bio::FastaRecord& record : bio::read_fasta(path)) {
    records.push_back({{"name", record.name}, {"chains", record.chains}});
  }
  return {{"kind", "fasta"}, {"records", records}};
}

/// A molecule of a job. What the job leaves open is left out.
Json describe_request(const bio::Molecule& molecule, const bio::Homologs* homologs) {
  Json result{{"id", molecule.id}, {"kind", bio::kind_name(molecule.kind)}};
  if (molecule.is_polymer()) {
    result["sequence"] = molecule.sequence();
  } else {
    result["components"] = molecule.components();
  }
  if (homologs != nullptr && homologs->unpaired) {
    result["unpaired_depth"] = homologs->unpaired->depth();
  }
  if (homologs != nullptr && homologs->paired) {
    result["paired_depth"] = homologs->paired->depth();
  }
  if (homologs != nullptr && homologs->templates) {
    result["templates"] = homologs->templates->size();
  }
  return result;
}

Json describe_jobs(const Path& path) {
  Json jobs = Json::array();
  for (const bio::FoldInput& job : bio::read_fold_inputs(path)) {
    Json molecules = Json::array();
    for (size_t i = 0; const bio::Molecule& molecule : job.assembly.molecules) {
      molecules.push_back(describe_request(molecule, job.homologs[i++].get()));
    }
    jobs.push_back({{"name", job.name},
                    {"seeds", job.seeds},
                    {"molecules", molecules},
                    {"links", describe_links(job.assembly)}});
  }
  return {{"kind", "jobs"}, {"jobs", jobs}};
}

struct Inspect {
  DescribeFile describe_weights;
  Path file;
  Path query;
  Path structures;
  bool as_json = false;

  void declare(CLI::App& parser) {
    parser.add_option("file", file, "A structure, an alignment, FASTA, a job, weights or a run")
        ->required();
    CLI::Option* templates = parser.add_option(
        "--query", query, "Show the templates that the file gives for this FASTA or alignment");
    parser.add_option("--structures", structures, "The folder of those, if not the file's own")
        ->needs(templates)
        ->check(CLI::ExistingDirectory);
    parser.add_flag("--json", as_json, "Print JSON");
  }

  Json describe() const {
    if (!query.empty()) {
      return describe_templates(file, query, structures, as_json);
    }
    switch (std::filesystem::is_directory(file) ? FileKind::kOther : file_kind(file)) {
      case FileKind::kStructure:
        return describe_structure(file);
      case FileKind::kAlignment:
        return describe_alignment(file);
      case FileKind::kFasta:
        return describe_fasta(file);
      case FileKind::kTemplateMapping:  // With no query, JSON is a job.
        return describe_jobs(file);
      case FileKind::kTemplateHits:
        fail("{}: give the query of these hits with --query FILE", file);
      default:
        return describe_weights(file);
    }
  }

  void run() const { print_result(describe(), as_json); }
};

}  // namespace

void add_inspect(CLI::App& app, DescribeFile describe_weights) {
  add_command<Inspect>(app, "inspect", "Show what Pleat reads in a file",
                       "pleat inspect 1abc.cif.gz --json", Inspect{std::move(describe_weights)});
}

}  // namespace pleat::cli
