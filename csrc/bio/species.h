#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pleat::bio {

/// The organism that a row of an alignment comes from, in either of two vocabularies.
struct Species {
  std::array<char, 8> mnemonic{};  ///< UniProt's, "HUMAN", padded with NUL; empty if unknown
  int32_t taxon = 0;               ///< NCBI's, 9606; 0 if unknown
};

/// Reads UniProt's names ("tr|A0A146SKV9|A0A146SKV9_FUNHE/1-51"), UniRef's that end in a species
/// ("UniRef100_A0A146SKV9_8078"), and the tags OX=, TaxID= and RepID= of a description.
Species species_of(std::string_view name, std::string_view description);

}  // namespace pleat::bio
