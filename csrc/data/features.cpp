#include "data/features.h"

#include <numeric>

namespace pleat {
namespace {

std::vector<int64_t> count_to(int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// The cropped values as int64, padded with zeros.
Tensor to_integers(const auto& values, Crop crop) {
  Tensor integers = torch::zeros({crop.padded_length}, torch::kInt64);
  std::copy_n(values.begin() + crop.start, crop.length, integers.data_ptr<int64_t>());
  return integers;
}

Crop choose_crop(const Example& example, const Sampling& sampling) {
  const int64_t whole = example.alignment.length();
  if (sampling.crop_size == 0) {
    return {0, whole, whole};
  }
  const int64_t length = std::min(whole, sampling.crop_size);
  const int64_t start = Random(sampling.seed.at("crop")).below(whole - length + 1);
  return {start, length, sampling.pad ? sampling.crop_size : length};
}

Residues make_residues(const Example& example, Crop crop) {
  const bio::Alignment& alignment = example.alignment;
  return {.type = to_integers(bio::residue_types(alignment.query), crop),
          .index = example.structure ? to_integers(example.structure->residue_index, crop)
                                     : to_integers(count_to(alignment.length()), crop),
          .mask = (torch::arange(crop.padded_length) < crop.length).to(torch::kFloat32)};
}

MsaPlan plan_msa(int64_t depth, const FeatureConfig& config, bool pad, Seed seed) {
  MsaPlan plan{count_to(depth), config.msa_rows, config.extra_rows, config.corrupted_fraction};
  Random(seed).shuffle(std::span(plan.order).subspan(1));
  if (!pad) {
    plan.centres = std::min(plan.centres, depth);
    // The extra-MSA stack also updates the pair representation, so it runs even on a masked row.
    plan.extra_rows = std::clamp<int64_t>(depth - plan.centres, 1, plan.extra_rows);
  }
  return plan;
}

Templates make_templates(const Example& example, const FeatureConfig& config,
                         const Sampling& sampling, Crop crop) {
  std::vector<int64_t> chosen = count_to(std::ssize(example.templates));
  if (sampling.drop_templates) {
    Random random(sampling.seed.at("templates"));
    random.shuffle(chosen);
    chosen.resize(random.below(std::ssize(chosen) + 1));
  }
  chosen.resize(std::min(std::ssize(chosen), config.templates));

  const int64_t slots = sampling.pad ? config.templates : std::ssize(chosen);
  Templates templates{.mask = (torch::arange(slots) < std::ssize(chosen)).to(torch::kFloat32),
                      .type = torch::zeros({slots, crop.padded_length}, torch::kInt64),
                      .atom37 = {torch::zeros({slots, crop.padded_length, bio::kAtom37, 3}),
                                 torch::zeros({slots, crop.padded_length, bio::kAtom37})}};
  for (int64_t slot = 0; const int64_t index : chosen) {
    const Atoms atoms = to_atoms(example.templates[index].residues, crop);
    templates.type[slot] = to_integers(example.templates[index].types, crop);
    templates.atom37.positions[slot] = atoms.positions;
    templates.atom37.mask[slot++] = atoms.mask;
  }
  return templates;
}

AtomFeatures make_atoms(const Example& example, const Sampling& sampling, Crop crop) {
  const std::vector<std::string> codes =
      example.structure ? bio::reference_components(*example.structure)
                        : bio::standard_components(bio::residue_types(example.alignment.query));
  const bio::Components& components = *sampling.components;
  return make_atom_features(
      std::span(codes).subspan(crop.start, crop.length), components,
      sampling.move_conformers ? std::optional(sampling.seed.at("conformers")) : std::nullopt,
      sampling.pad ? crop.padded_length * components.most_atoms_in_chain() : 0);
}

}  // namespace

AtomFeatures standard_atom_features(const Residues& residues) {
  const Tensor types = residues.type.to(torch::kUInt8).contiguous();
  const std::span tokens(types.const_data_ptr<bio::Token>(), types.numel());
  AtomFeatures atoms = make_atom_features(bio::standard_components(tokens), bio::Components());
  atoms.mask = residues.mask.index_select(0, atoms.token);
  return atoms;
}

Atoms to_atoms(std::span<const bio::ResidueAtoms> residues, Crop crop) {
  Atoms atoms{torch::zeros({crop.padded_length, bio::kAtom37, 3}),
              torch::zeros({crop.padded_length, bio::kAtom37})};
  auto* position = atoms.positions.data_ptr<float>();
  auto* mask = atoms.mask.data_ptr<float>();
  for (const bio::ResidueAtoms& residue : residues.subspan(crop.start, crop.length)) {
    for (int64_t slot = 0; slot < bio::kAtom37; ++slot) {
      position = std::ranges::copy(residue.positions[slot], position).out;
      *mask++ = residue.present[slot] ? 1 : 0;
    }
  }
  return atoms;
}

std::vector<bio::ResidueAtoms> to_residues(const Atoms& atom37) {
  const auto positions = atom37.positions.accessor<float, 3>();
  const auto mask = atom37.mask.accessor<float, 2>();
  std::vector<bio::ResidueAtoms> residues(mask.size(0));
  for (int64_t i = 0; i < mask.size(0); ++i) {
    for (int64_t slot = 0; slot < bio::kAtom37; ++slot) {
      const auto position = positions[i][slot];
      residues[i].positions[slot] = {position[0], position[1], position[2]};
      residues[i].present[slot] = mask[i][slot] > 0;
    }
  }
  return residues;
}

Batch make_batch(const Example& example, const FeatureConfig& config, const Sampling& sampling) {
  const Crop crop = choose_crop(example, sampling);
  Batch batch{.residues = make_residues(example, crop),
              .templates = make_templates(example, config, sampling, crop)};
  for (int64_t pass = 0; pass < sampling.passes; ++pass) {
    const Seed seed = sampling.seed.at(pass);
    const MsaPlan plan = plan_msa(example.alignment.depth(), config, sampling.pad, seed.at("rows"));
    batch.msa.push_back(make_msa_sample(example.alignment, plan, crop, seed.at("corruption")));
  }
  if (example.structure && sampling.with_labels) {
    batch.labels.emplace(batch.residues.type, to_atoms(example.structure->residues, crop),
                         example.resolution);
  }
  if (sampling.components != nullptr) {
    batch.atoms = make_atoms(example, sampling, crop);
  }
  return batch;
}

}  // namespace pleat
