#include "data/features.h"

#include <map>
#include <numeric>

#include "data/whole_truth.h"

namespace pleat {
namespace {

std::vector<int64_t> count_to(int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// The cropped values as int64, padded with zeros.
Tensor to_integers(const auto& values, const Crop& crop) {
  Tensor integers = torch::zeros({crop.padded_length}, torch::kInt64);
  std::ranges::transform(crop.columns, integers.data_ptr<int64_t>(),
                         [&](int64_t column) { return values[column]; });
  return integers;
}

Residues make_residues(const Example& example, const Crop& crop) {
  std::vector<int64_t> places;
  std::vector<int64_t> chains;
  std::vector<int64_t> entities;
  std::vector<int64_t> copies;
  std::map<int64_t, int64_t> copies_so_far;  // By entity
  for (int64_t index = 0; const ChainSpan& chain : chains_of(example)) {
    std::ranges::copy(count_to(chain.length), std::back_inserter(places));
    chains.resize(places.size(), index++);
    entities.resize(places.size(), chain.entity);
    copies.resize(places.size(), copies_so_far[chain.entity]++);
  }
  return {.type = to_integers(bio::residue_types(example.alignment.query), crop),
          .index = example.structure ? to_integers(example.structure->residue_index, crop)
                                     : to_integers(places, crop),
          .mask = (torch::arange(crop.padded_length) < crop.length()).to(torch::kFloat32),
          .chain = to_integers(chains, crop),
          .entity = to_integers(entities, crop),
          .copy = to_integers(copies, crop)};
}

MsaPlan plan_msa(int64_t depth, const FeatureConfig& config, const Sampling& sampling, Seed seed) {
  MsaPlan plan{count_to(depth), config.msa_rows, config.extra_rows, config.corrupted_fraction,
               sampling.multimer};
  Random(seed).shuffle(std::span(plan.order).subspan(1));
  if (!sampling.pad) {
    plan.centres = std::min(plan.centres, depth);
    // The extra-MSA stack also updates the pair representation, so it runs even on a masked row.
    plan.extra_rows = std::clamp<int64_t>(depth - plan.centres, 1, plan.extra_rows);
  }
  return plan;
}

MsaSample sample_crop(const Example& example, const FeatureConfig& config, const Sampling& sampling,
                      const Crop& crop, int64_t pass) {
  const Seed seed = sampling.seed.at(pass);
  const MsaPlan plan = plan_msa(example.alignment.depth(), config, sampling, seed.at("rows"));
  const Centres centres = corrupt_centres(example.alignment, plan, seed.at("corruption"));
  return make_msa_sample(example, plan, centres, crop);
}

Templates make_templates(const Example& example, const FeatureConfig& config,
                         const Sampling& sampling, const Crop& crop) {
  std::vector<int64_t> chosen = count_to(std::ssize(example.templates));
  if (sampling.drop_templates) {
    Random random(sampling.seed.at("templates"));
    random.shuffle(chosen);
    chosen.resize(random.below(std::ssize(chosen) + 1));
  }
  chosen.resize(std::min(std::ssize(chosen), config.templates));

  const int64_t counted = sampling.multimer ? config.templates : std::ssize(chosen);
  const int64_t slots = sampling.pad ? config.templates : counted;
  Templates templates{.mask = (torch::arange(slots) < counted).to(torch::kFloat32),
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

AtomFeatures make_atoms(const Example& example, const Sampling& sampling, const Crop& crop) {
  const std::vector<std::string> codes =
      example.structure ? bio::reference_components(*example.structure)
                        : bio::standard_components(bio::residue_types(example.alignment.query));
  std::vector<std::string> cropped;
  std::ranges::transform(crop.columns, std::back_inserter(cropped),
                         [&](int64_t column) { return codes[column]; });
  const bio::Components& components = *sampling.components;
  return make_atom_features(
      cropped, components, sampling.conformer_seed(),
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

Atoms to_atoms(std::span<const bio::ResidueAtoms> residues, const Crop& crop) {
  Atoms atoms{torch::zeros({crop.padded_length, bio::kAtom37, 3}),
              torch::zeros({crop.padded_length, bio::kAtom37})};
  auto* position = atoms.positions.data_ptr<float>();
  auto* mask = atoms.mask.data_ptr<float>();
  for (const int64_t column : crop.columns) {
    const bio::ResidueAtoms& residue = residues[column];
    for (int64_t slot = 0; slot < bio::kAtom37; ++slot) {
      position = std::ranges::copy(residue.positions[slot], position).out;
      *mask++ = residue.present[slot] ? 1 : 0;
    }
  }
  return atoms;
}

std::vector<bio::Vec3> to_points(const Tensor& positions) {
  std::vector<bio::Vec3> points(positions.size(0));
  torch::from_blob(points.data(), positions.sizes()).copy_(positions.detach());
  return points;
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

MsaSample sample_msa(const Example& example, const FeatureConfig& config, const Sampling& sampling,
                     int64_t pass) {
  return sample_crop(example, config, sampling, choose_crop(columns_of(example), sampling), pass);
}

Crop choose_crop(std::span<const Column> columns, const Sampling& sampling) {
  if (sampling.crop_size == 0) {
    return {0, std::ssize(columns), std::ssize(columns)};
  }
  std::vector<int64_t> chosen = choose_columns(columns, sampling.crop_size,
                                               sampling.spatial_fraction, sampling.seed.at("crop"));
  const int64_t padded_length = sampling.pad ? sampling.crop_size : std::ssize(chosen);
  return {std::move(chosen), padded_length};
}

Batch make_inputs(const Example& example, const FeatureConfig& config, const Sampling& sampling,
                  const Crop& crop) {
  Batch batch{.residues = make_residues(example, crop),
              .templates = make_templates(example, config, sampling, crop)};
  for (int64_t pass = 0; pass < sampling.passes; ++pass) {
    batch.msa.push_back(sample_crop(example, config, sampling, crop, pass));
  }
  return batch;
}

Batch make_batch(const Example& example, const FeatureConfig& config, const Sampling& sampling) {
  const std::vector<Column> columns = columns_of(example);
  const Crop crop = choose_crop(columns, sampling);
  Batch batch = make_inputs(example, config, sampling, crop);
  if (example.structure && sampling.with_labels) {
    batch.labels.emplace(batch.residues.type, to_atoms(example.structure->residues, crop),
                         example.resolution);
    if (sampling.multimer) {
      const Crop whole(0, std::ssize(columns), std::ssize(columns));
      batch.whole_truth = std::make_shared<WholeTruth>(
          WholeTruth{columns, to_atoms(example.structure->residues, whole), crop.columns});
    }
  }
  if (sampling.components != nullptr) {
    batch.atoms = make_atoms(example, sampling, crop);
  }
  return batch;
}

}  // namespace pleat
