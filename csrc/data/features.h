#pragma once

#include "base/config.h"
#include "data/example.h"
#include "data/msa_features.h"

namespace pleat {

/// How much of a chain's alignment and templates one pass sees. The defaults are AlphaFold's
/// initial training.
struct FeatureConfig {
  int64_t msa_rows = 124;  ///< Cluster centres; each template adds a row to these
  int64_t extra_rows = 1024;
  int64_t templates = 4;
  double corrupted_fraction = 0.15;

  void describe(Settings& settings) {
    settings.add("msa_rows", msa_rows);
    settings.add("extra_rows", extra_rows);
    settings.add("templates", templates, kNotNegative);
    settings.add("corrupted_fraction", corrupted_fraction, kProbability);
  }
};

/// The random choices that turn an example into a batch.
struct Sampling {
  Seed seed;
  int64_t passes = 1;
  int64_t crop_size = 0;  ///< 0: the whole example
  /// Whether to use a random subset of the templates, as training does, and not the first.
  bool drop_templates = false;
  /// Whether to pad to the crop size and the config's counts, so that all batches have one shape.
  bool pad = false;
  /// The source of atom features. Without it, the batch has none.
  const bio::Components* components = nullptr;
  bool move_conformers = false;  ///< At random, as training does
  bool with_labels = true;       ///< If the example has a structure
  /// Whether to cluster rows as AlphaFold-Multimer does, and to fill all the config's templates up
  /// with empty ones, which that model counts.
  bool multimer = false;
  double spatial_fraction = 0.5;  ///< The chance that a complex is cropped about an interface

  std::optional<Seed> conformer_seed() const {
    return move_conformers ? std::optional(seed.at("conformers")) : std::nullopt;
  }
};

Batch make_batch(const Example& example, const FeatureConfig& config, const Sampling& sampling);

/// What make_batch would draw for one pass.
MsaSample sample_msa(const Example& example, const FeatureConfig& config, const Sampling& sampling,
                     int64_t pass);

Crop choose_crop(std::span<const Column> columns, const Sampling& sampling);

/// The part of a batch that every model reads: its residues, alignments and templates.
Batch make_inputs(const Example& example, const FeatureConfig& config, const Sampling& sampling,
                  const Crop& crop);

/// The atom features of residues that are known by their types alone.
AtomFeatures standard_atom_features(const Residues& residues);

/// The cropped residues as atom37.
Atoms to_atoms(std::span<const bio::ResidueAtoms> residues, const Crop& crop);
/// Of float32 positions, [point, 3], on any device.
std::vector<bio::Vec3> to_points(const Tensor& positions);

/// The reverse of to_atoms, of atom37 on the CPU.
std::vector<bio::ResidueAtoms> to_residues(const Atoms& atom37);

}  // namespace pleat
