#include "bio/pairing.h"

#include <map>
#include <numeric>

namespace pleat::bio {
namespace {

/// A species with more rows than this for some chain is left out: its pairs would be guesses.
constexpr size_t kMostParalogues = 600;

using Rows = std::vector<int64_t>;

/// What the rows that give both of them tell of the mnemonic of each taxon.
std::map<int32_t, std::string> learn_mnemonics(std::span<const Alignment* const> chains) {
  std::map<int32_t, std::string> mnemonics;
  for (const Alignment* chain : chains) {
    for (const auto& [mnemonic, taxon] : chain->species) {
      if (taxon != 0 && mnemonic[0] != '\0') {
        mnemonics.try_emplace(taxon, mnemonic.data());
      }
    }
  }
  return mnemonics;
}

/// For each species, each chain's rows, those most like the query first.
std::map<std::string, std::vector<Rows>> group_by_species(
    std::span<const Alignment* const> chains) {
  const std::map<int32_t, std::string> mnemonics = learn_mnemonics(chains);
  const auto name_of = [&](const Species& species) -> std::string {
    if (species.mnemonic[0] != '\0' || species.taxon == 0) {
      return species.mnemonic.data();
    }
    const auto known = mnemonics.find(species.taxon);
    return known != mnemonics.end() ? known->second : "taxon " + std::to_string(species.taxon);
  };
  std::map<std::string, std::vector<Rows>> groups;
  for (size_t index = 0; const Alignment* chain : chains) {
    std::vector<std::pair<int64_t, int64_t>> ranking;  // Differences from the query, and the row
    for (int64_t row = 1; row < std::ssize(chain->species); ++row) {
      const std::span<const Token> tokens = chain->row(row);
      ranking.emplace_back(std::inner_product(tokens.begin(), tokens.end(), chain->tokens.begin(),
                                              int64_t{0}, std::plus(), std::not_equal_to()),
                           row);
    }
    std::ranges::sort(ranking);
    for (const auto& [differences, row] : ranking) {
      if (const std::string name = name_of(chain->species[row]); !name.empty()) {
        groups.try_emplace(name, chains.size()).first->second[index].push_back(row);
      }
    }
    ++index;
  }
  return groups;
}

struct Pairing {
  Rows rows;  ///< One for each chain
  int64_t absent = 0;
  double product = 1;  ///< Of the rows' numbers. Searches list their best hits first.
};

void add_pairings(const std::vector<Rows>& species, std::vector<Pairing>& pairings) {
  std::vector<size_t> counts;
  for (const Rows& rows : species) {
    if (!rows.empty()) {
      counts.push_back(rows.size());
    }
  }
  if (counts.size() < 2 || std::ranges::max(counts) > kMostParalogues) {
    return;
  }
  for (size_t rank = 0; rank < std::ranges::min(counts); ++rank) {
    Pairing& pairing = pairings.emplace_back();
    pairing.absent = std::ssize(species) - std::ssize(counts);
    for (const Rows& rows : species) {
      pairing.rows.push_back(rows.empty() ? kNoRow : rows[rank]);
      pairing.product *= rows.empty() ? 1 : static_cast<double>(rows[rank]);
    }
  }
}

}  // namespace

std::vector<std::vector<int64_t>> pair_by_species(std::span<const Alignment* const> chains) {
  std::vector<Pairing> pairings;
  for (const auto& [name, species] : group_by_species(chains)) {
    add_pairings(species, pairings);
  }
  std::ranges::stable_sort(pairings, {}, [](const Pairing& pairing) {
    return std::pair(pairing.absent, pairing.product);
  });
  std::vector<Rows> by_chain(chains.size(), Rows{0});
  for (const Pairing& pairing : pairings) {
    for (size_t chain = 0; chain < chains.size(); ++chain) {
      by_chain[chain].push_back(pairing.rows[chain]);
    }
  }
  return by_chain;
}

}  // namespace pleat::bio
