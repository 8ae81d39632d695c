#include "data/all_atom.h"

#include "base/error.h"

namespace pleat {
namespace {

constexpr int64_t kCroppedOut = -1;

/// The tokens and atoms that a crop keeps.
class CroppedTokens {
 public:
  CroppedTokens(const TokenizedExample& example, std::span<const int64_t> columns)
      : example_(example), columns_(columns), places_(example.tokens.atoms.size(), kCroppedOut) {
    for (int32_t token = 0; const int64_t column : columns) {
      for (const int64_t atom : atoms_of(example.tokens, {&column, 1})) {
        places_[atom] = std::ssize(atoms_);
        slots_.push_back(atom - example.tokens.tokens[column].first_atom);
        atoms_.push_back(example.tokens.atoms[atom]);
        atoms_.back().token = token;
      }
      ++token;
    }
  }

  const std::vector<bio::ModelAtom>& atoms() const { return atoms_; }

  Tensor residue_index() const {
    return for_each(
        [&](const auto& token) { return molecule_of(token).residues[token.residue].index; });
  }

  TokenFeatures features() const {
    const auto flags = [&](const auto& holds) { return for_each(holds).to(torch::kFloat32); };
    const auto frame_atom = [&](int corner) {
      return for_each([&](const auto& token) {
        return places_[token.frame ? token.frame->at(corner) : token.centre];
      });
    };
    return {
        .type = for_each([](const auto& token) { return token.type; }),
        .index = torch::tensor(std::vector(columns_.begin(), columns_.end())),
        .is_nucleotide = flags([](const auto& token) { return token.type >= bio::kFirstRnaClass; }),
        .is_ligand = flags([&](const auto& token) { return !molecule_of(token).is_polymer(); }),
        .centre = for_each([&](const auto& token) { return places_[token.centre]; }),
        .representative =
            for_each([&](const auto& token) { return places_[token.representative]; }),
        .frame = torch::stack({frame_atom(0), frame_atom(1), frame_atom(2)}, 1),
        .has_frame = flags([](const auto& token) { return token.frame.has_value(); }),
        .bonds = bonds(),
        .slot = torch::tensor(slots_)};
  }

 private:
  const bio::Molecule& molecule_of(const bio::ModelToken& token) const {
    return example_.assembly.molecules[token.molecule];
  }

  /// [token], int64
  Tensor for_each(const auto& value_of) const {
    std::vector<int64_t> values;
    for (const int64_t column : columns_) {
      values.push_back(value_of(example_.tokens.tokens[column]));
    }
    return torch::tensor(values);
  }

  Tensor bonds() const {
    std::vector<int64_t> ends;
    for (const auto& [first, second] : example_.tokens.bonds) {
      if (places_[first] != kCroppedOut && places_[second] != kCroppedOut) {
        ends.insert(ends.end(), {places_[first], places_[second]});
      }
    }
    return torch::tensor(ends, torch::kInt64).view({std::ssize(ends) / 2, 2});
  }

  const TokenizedExample& example_;
  std::span<const int64_t> columns_;
  std::vector<int64_t> places_;  ///< In the batch, of each of the example's atoms
  std::vector<int64_t> slots_;
  std::vector<bio::ModelAtom> atoms_;
};

}  // namespace

Batch make_batch(const TokenizedExample& example, const FeatureConfig& config,
                 const Sampling& sampling) {
  TORCH_CHECK(!sampling.pad, "all-atom batches have no one shape");
  std::vector<Column> columns = columns_of(example);
  const Crop crop = choose_crop(columns, sampling);
  if (crop.columns.empty()) {
    fail("{}: no molecule fits into a crop of {} tokens", example.by_token.name,
         sampling.crop_size);
  }
  const CroppedTokens cropped(example, crop.columns);

  Batch batch = make_inputs(example.by_token, config, sampling, crop);
  batch.residues.index = cropped.residue_index();
  batch.atoms = make_atom_features(cropped.atoms(), sampling.conformer_seed());
  batch.tokens = cropped.features();
  if (sampling.with_labels) {
    batch.atom_truth = std::make_shared<AtomTruth>(
        AtomTruth{example.tokens, std::move(columns), crop.columns, example.assembly.resolution});
  }
  return batch;
}

std::vector<int64_t> atoms_of(const bio::Tokens& tokens, std::span<const int64_t> columns) {
  std::vector<int64_t> atoms;
  for (const int64_t column : columns) {
    const bio::ModelToken& token = tokens.tokens[column];
    for (int64_t slot = 0; slot < token.atom_count; ++slot) {
      atoms.push_back(token.first_atom + slot);
    }
  }
  return atoms;
}

}  // namespace pleat
