#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

/// Small structure files for tests of data sets.
namespace pleat::testing {

/// A straight trace of alpha carbons.
struct ToyChain {
  std::string sequence;  ///< Of A, G, K, S and V
  std::string id = "A";
  int entity = 1;
  std::vector<double> b_factors;  ///< By default 0
};

/// mmCIF with `items`, such as "_refine.ls_d_res_high 2", before the atoms.
inline std::string toy_mmcif(const std::vector<ToyChain>& chains, std::string_view items = "") {
  constexpr std::string_view kLetters = "AGKSV";
  constexpr std::string_view kNames = "ALAGLYLYSSERVAL";
  std::string entities = "loop_ _entity.id _entity.type\n";
  std::string atoms = "loop_\n";
  for (const char* item : {"label_atom_id", "label_comp_id", "label_asym_id", "label_entity_id",
                           "label_seq_id", "Cartn_x", "Cartn_y", "Cartn_z", "B_iso_or_equiv"}) {
    atoms += fmt::format("_atom_site.{}\n", item);
  }
  for (const ToyChain& chain : chains) {
    entities += fmt::format("{} polymer\n", chain.entity);
    for (size_t i = 0; i < chain.sequence.size(); ++i) {
      atoms += fmt::format("CA {} {} {} {} {:.1f} 0 0 {}\n",
                           kNames.substr(3 * kLetters.find(chain.sequence[i]), 3), chain.id,
                           chain.entity, i + 1, 3.8 * static_cast<double>(i),
                           chain.b_factors.empty() ? 0 : chain.b_factors[i]);
    }
  }
  return fmt::format("data_toy\n{}\n{}{}", items, entities, atoms);
}

/// A3M with these rows, the query first.
inline std::string toy_a3m(const std::vector<std::string>& rows) {
  std::string text;
  for (const std::string& row : rows) {
    text += ">row\n" + row + "\n";
  }
  return text;
}

}  // namespace pleat::testing
