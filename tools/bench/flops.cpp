#include "tools/bench/flops.h"

namespace pleat::bench::flops {
namespace {

/// Of a matrix product with these sizes.
double product(auto... sizes) { return (2.0 * ... * static_cast<double>(sizes)); }

double gated_attention(const AttentionConfig& config, int64_t channels, double lines,
                       double length) {
  return product(lines, length, 5, channels, config.width()) +
         product(lines, length, length, 2, config.width());
}

double transition(int64_t channels, int64_t factor, double positions) {
  return product(positions, 2, channels, factor, channels);
}

double pair_layers(const auto& config, int64_t channels, int64_t factor, double residues) {
  return 2 * triangle_attention(config.triangle_attention, channels, residues) +
         2 * triangle_multiplication(config.triangle_multiplication, channels, residues) +
         transition(channels, factor, residues * residues);
}

double msa_layers(const EvoformerConfig& config, int64_t pair_channels, Queries queries,
                  double rows, double residues) {
  const int64_t msa = config.msa_channels;
  const AttentionConfig& columns = config.column_attention;
  return gated_attention(config.row_attention, msa, rows, residues) +
         product(residues, residues, pair_channels, config.row_attention.heads) +
         (queries == Queries::kGlobal
              ? product(rows, residues, msa, 2, columns.width() + columns.head_channels)
              : gated_attention(columns, msa, residues, rows)) +
         transition(msa, config.msa_transition_factor, rows * residues);
}

}  // namespace

double triangle_attention(const AttentionConfig& config, int64_t channels, double residues) {
  return gated_attention(config, channels, residues, residues) +
         product(residues, residues, channels, config.heads);
}

double triangle_multiplication(const TriangleMultiplicationConfig& config, int64_t channels,
                               double residues) {
  return product(residues, residues, channels, 5 * config.channels + channels) +
         product(residues, residues, residues, config.channels);
}

double evoformer_block(const EvoformerConfig& config, int64_t pair_channels, Queries queries,
                       double rows, double residues) {
  const int64_t msa = config.msa_channels;
  const int64_t outer = config.outer_product_channels;
  return msa_layers(config, pair_channels, queries, rows, residues) +
         product(rows, residues, msa, 2, outer) +
         product(residues, residues, outer, outer, rows + static_cast<double>(pair_channels)) +
         pair_layers(config, pair_channels, config.pair_transition_factor, residues);
}

double template_block(const TemplatePairStackConfig& config, double residues) {
  return pair_layers(config, config.channels, config.transition_factor, residues);
}

double structure_module(const StructureModuleConfig& config, int64_t pair_channels,
                        double residues) {
  const auto [heads, keys, values, key_points, value_points] = config.attention;
  const int64_t key_width = heads * (keys + 3 * key_points);
  const int64_t value_width = heads * (values + 3 * value_points);
  const int64_t result_width = value_width + heads * (value_points + pair_channels);
  const int64_t torsions = config.torsions.channels;
  const double layer =
      product(residues, config.channels, 2 * key_width + value_width + result_width + torsions) +
      product(residues, residues, key_width + value_width + heads * pair_channels) +
      product(residues, config.transition_layers, config.channels, config.channels) +
      product(residues, 2, config.torsions.blocks, torsions, torsions);
  return static_cast<double>(config.layers) * layer +
         product(residues, residues, pair_channels, heads);
}

double atom_encoder(const AtomEncoderConfig& config, double atoms) {
  constexpr int64_t kSquareLayers = 13;  // 3 adaptive norms of 2, 5 of attention, 2 branch gates
  const auto& [channels, pair_channels, blocks, heads, factor, window] = config.transformer;
  const double block = product(atoms, channels, channels, kSquareLayers + 3 * factor) +
                       product(atoms, window.keys, 2 * channels + pair_channels * heads);
  return static_cast<double>(blocks) * block +
         product(atoms, window.keys, 3, pair_channels, pair_channels) +
         product(atoms, channels, config.token_channels);
}

double diffusion(const DiffusionConfig& config, const DiffusionSizes& sizes) {
  const auto [atoms, tokens, levels, denoisings] = sizes;
  const auto [single, pair, noise, factor] = config.conditioning;
  const auto block = [](const auto& widths, int64_t positions, int64_t keys) {
    return product(positions, widths.channels, widths.channels, 5 + 3 * widths.transition_factor) +
           product(positions, keys, 2, widths.channels);
  };
  const AtomTransformerConfig& atom = config.atom_encoder;
  const TokenTransformerConfig& token = config.transformer;
  const int64_t atom_blocks = atom.blocks + config.atom_decoder_blocks;
  // An atom's block is steered by 8 linear layers and a token's by 6. Two transitions have 6 too.
  const double once =
      product(tokens, tokens, pair, 6 * factor * pair + token.blocks * token.heads) +
      product(atom_blocks, atoms, 8, atom.channels, atom.channels);
  const double a_level =
      product(tokens, single, 6, factor * single + token.blocks * token.channels);
  const double a_denoising =
      static_cast<double>(atom_blocks) * block(atom, atoms, atom.window.keys) +
      static_cast<double>(token.blocks) * block(token, tokens, tokens) +
      product(atoms, atom.channels, token.channels);
  return once + static_cast<double>(levels) * a_level +
         static_cast<double>(denoisings) * a_denoising;
}

double model(const ModelConfig& config, const Sizes& sizes) {
  const auto stack = [&](const EvoformerConfig& blocks, Queries queries, double rows) {
    return static_cast<double>(blocks.blocks) *
           evoformer_block(blocks, config.pair_channels, queries, rows, sizes.residues);
  };
  const double skipped = config.multimer  // Nothing reads the last update of its extra MSA.
                             ? msa_layers(config.extra_msa, config.pair_channels, Queries::kGlobal,
                                          sizes.extra_rows, sizes.residues)
                             : 0;
  const TemplatePairStackConfig& templates = config.templates.pair_stack;
  return sizes.templates * static_cast<double>(templates.blocks) *
             template_block(templates, sizes.residues) +
         stack(config.extra_msa, Queries::kGlobal, sizes.extra_rows) - skipped +
         stack(config.evoformer, Queries::kPerSequence, sizes.msa_rows + sizes.templates) +
         structure_module(config.structure_module, config.pair_channels, sizes.residues);
}

}  // namespace pleat::bench::flops
