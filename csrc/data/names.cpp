#include "data/names.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace pleat {

std::pair<std::string_view, std::string_view> entry_and_chain(std::string_view id,
                                                              std::string_view separators) {
  const size_t mark = id.find_last_of(separators);
  return {id.substr(0, mark), mark == std::string_view::npos ? "" : id.substr(mark + 1)};
}

std::string chain_id(std::string_view entry, std::string_view chain) {
  return std::string(entry).append("_").append(chain);
}

std::vector<std::string_view> ids_on(std::string_view line) {
  constexpr std::string_view kSeparators = " \t,;\"";
  line = line.substr(0, line.find('#'));
  std::vector<std::string_view> ids;
  for (size_t start = line.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const size_t end = line.find_first_of(kSeparators, start);
    ids.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(kSeparators, end);
  }
  return ids;
}

void Names::add(std::string_view name) {
  text_ += name;
  ends_.push_back(static_cast<uint32_t>(text_.size()));
}

std::string_view Names::operator[](size_t index) const {
  const uint32_t start = index == 0 ? 0 : ends_[index - 1];
  return std::string_view(text_).substr(start, ends_[index] - start);
}

NameIndex::NameIndex(const Names& names) : Names(names), places_(size()) {
  for (uint32_t place = 0; place < size(); ++place) {
    places_[place] = {hash_of(lower_case(names[place])), place};
  }
  std::ranges::sort(places_);
}

std::vector<size_t> NameIndex::find(std::string_view name) const {
  const std::string lower = lower_case(name);
  std::array<std::vector<size_t>, 3> by_fit;
  for (const auto& [hash, place] : std::ranges::equal_range(
           places_, static_cast<uint32_t>(hash_of(lower)), {}, [](auto& at) { return at.first; })) {
    if (const std::string_view other = (*this)[place]; lower_case(other) == lower) {
      const bool has_same_chain = entry_and_chain(other).second == entry_and_chain(name).second;
      by_fit[other == name ? 0 : has_same_chain ? 1 : 2].push_back(place);
    }
  }
  return by_fit[!by_fit[0].empty() ? 0 : !by_fit[1].empty() ? 1 : 2];
}

uint32_t Vocabulary::number_of(const std::string& word) {
  const auto [entry, is_new] = numbers_.try_emplace(word, words_.size());
  if (is_new) {
    words_.push_back(word);
  }
  return entry->second;
}

}  // namespace pleat
