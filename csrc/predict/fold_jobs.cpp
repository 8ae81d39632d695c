#include "predict/fold_jobs.h"

#include "base/error.h"

namespace pleat {
namespace {

/// Whether a structure module can take it: proteins of standard residues, with no other bond.
bool is_plain(const bio::Assembly& assembly) {
  return assembly.links.empty() &&
         std::ranges::all_of(assembly.molecules, [](const bio::Molecule& molecule) {
           return molecule.kind == bio::MoleculeKind::kProtein &&
                  std::ranges::all_of(molecule.residues, [&](const bio::Monomer& residue) {
                    return molecule.is_standard(residue);
                  });
         });
}

}  // namespace

std::vector<Path> FoldJobs::files_in(const Path& folder) {
  std::vector<Path> files = FolderIndex(folder, FileKind::kTemplateMapping).files();
  std::erase_if(files,
                [](const Path& file) { return !read_text(file).contains(R"("sequences")"); });
  return files;
}

void FoldJobs::add(const Path& file) {
  files_.push_back(file);
  for (const bio::FoldInput& job : in(file)) {
    if (!takes_molecules_ && !is_plain(job.assembly)) {
      fail(
          "{}: '{}' has ligands, nucleic acids or modified residues, which need weights with the "
          "diffusion head",
          file, job.name);
    }
    wanted_.merge(bio::wanted_components(job.assembly, file.string()));
    for (const Path& referred : job.files) {
      referred_.insert(std::filesystem::weakly_canonical(referred));
    }
  }
}

bool FoldJobs::refers_to(const Path& file) const {
  return !referred_.empty() && referred_.contains(std::filesystem::weakly_canonical(file));
}

const std::vector<bio::FoldInput>& FoldJobs::in(const Path& file) {
  if (file != loaded_file_) {
    loaded_ = bio::read_fold_inputs(file);
    loaded_file_ = file;
  }
  return loaded_;
}

TargetInput FoldJobs::read(const Path& file, size_t index) {
  const bio::FoldInput& job = in(file).at(index);
  Example example = reader_->read(job, file);
  if (is_plain(job.assembly)) {
    example.assembly.reset();
    return example;
  }
  if (!components_) {
    components_ = std::make_shared<const bio::Components>(dictionary_, wanted_);
  }
  return MolecularInput{tokenize(example, *components_), components_};
}

}  // namespace pleat
