#include "bio/species.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace pleat::bio {
namespace {

/// The word that follows `tag` at the start of a word.
std::string_view value_of(std::string_view tag, std::string_view description) {
  for (size_t at = description.find(tag); at != std::string_view::npos;
       at = description.find(tag, at + 1)) {
    if (at == 0 || trim(description.substr(at - 1, 1)).empty()) {
      const std::string_view rest = description.substr(at + tag.size());
      return rest.substr(0, rest.find_first_of(" \t"));
    }
  }
  return {};
}

/// "FUNHE" of "A0A146SKV9_FUNHE", and of Small BFD's "A0A146SKV9_FUNHE_0".
std::string_view second_part(std::string_view entry_name) {
  const std::vector<std::string_view> parts = split(entry_name, '_');
  return parts.size() > 1 ? parts[1] : "";
}

bool is_mnemonic(std::string_view text) {
  return !text.empty() && text.size() <= 5 &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0; });
}

}  // namespace

Species species_of(std::string_view name, std::string_view description) {
  name = name.substr(0, name.find('/'));
  std::string_view mnemonic;
  std::string_view taxon;
  if (name.starts_with("tr|") || name.starts_with("sp|")) {
    mnemonic = second_part(name.substr(name.rfind('|') + 1));
  } else if (name.starts_with("UniRef")) {
    const std::string_view suffix = second_part(name.substr(name.find('_') + 1));
    (parse_number<int32_t>(suffix) ? taxon : mnemonic) = suffix;
  }
  if (const std::string_view entry = value_of("RepID=", description); !entry.empty()) {
    mnemonic = mnemonic.empty() ? second_part(entry) : mnemonic;
  }
  for (const std::string_view tag : {"OX=", "TaxID="}) {
    taxon = taxon.empty() ? value_of(tag, description) : taxon;
  }
  Species species{.taxon = parse_number<int32_t>(taxon).value_or(0)};
  if (is_mnemonic(mnemonic)) {
    std::ranges::copy(mnemonic, species.mnemonic.begin());
  }
  return species;
}

}  // namespace pleat::bio
