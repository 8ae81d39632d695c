#include "tools/bench/synthetic.h"

#include <numeric>

#include <ATen/CPUGeneratorImpl.h>

#include "data/features.h"

namespace pleat::bench {
namespace {

using bio::Token;

std::vector<bio::ResidueAtoms> random_walk(const std::vector<Token>& sequence, Seed seed) {
  constexpr double kStep = 3.8;  // Å between alpha carbons
  const at::Generator generator = at::detail::createCPUGenerator(seed.value());
  const int64_t count = std::ssize(sequence);
  const auto directions = [&](torch::IntArrayRef shape) {
    const Tensor vectors = torch::randn(shape, generator);
    return vectors / vectors.norm(2, -1, true);
  };
  const Tensor types = torch::tensor(sequence, torch::kInt64);
  const Rigid backbone{quaternion_rotation(directions({count, 3})),
                       kStep * directions({count, 3}).cumsum(0)};
  const Rigid groups = build_groups(types, backbone, directions({count, bio::kTorsions, 2}));
  return to_residues(to_atom37(types, build_atoms(types, groups)));
}

}  // namespace

void randomize(torch::nn::Module& module, Seed seed) {
  const at::Generator generator = at::detail::createCPUGenerator(seed.value());
  for (const auto& item : module.named_parameters()) {
    const Tensor parameter = item.value().detach();
    const Tensor noise =
        torch::empty(parameter.sizes()).uniform_(-1, 1, generator).to(parameter.device());
    if (parameter.dim() == 1) {
      parameter.add_(noise, 0.1);
    } else {
      parameter.copy_(noise / std::sqrt(parameter.size(-1)));
    }
  }
}

Example synthetic_example(int64_t residues, int64_t depth, int64_t templates, Seed seed) {
  Random random(seed);
  const auto any_residue = [&] { return static_cast<Token>(random.below(bio::kAminoAcids)); };
  std::vector<Token> query(residues);
  std::ranges::generate(query, any_residue);

  bio::Chain chain{.id = "A", .residues = random_walk(query, seed)};
  for (const Token type : query) {
    chain.residue_index.push_back(static_cast<int32_t>(chain.sequence.size()));
    chain.sequence += bio::kLetters[type];
    chain.components.push_back(bio::residue(type).name);
  }
  Example example{.name = "synthetic",
                  .alignment = bio::single_sequence(chain.sequence),
                  .structure = chain,
                  .resolution = 2};
  for (int64_t row = 1; row < depth; ++row) {
    for (const Token type : query) {
      const double draw = random.uniform();
      example.alignment.tokens.push_back(draw < 0.1   ? bio::kGap
                                         : draw < 0.5 ? any_residue()
                                                      : type);
      example.alignment.deletions.push_back(draw > 0.98 ? 1 + random.below(4) : 0);
    }
  }
  for (int64_t index = 0; index < templates; ++index) {
    example.templates.push_back({query, random_walk(query, seed.at(index))});
  }
  return example;
}

}  // namespace pleat::bench
