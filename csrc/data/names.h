#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"

/// The ids of a data set, which may be a million, in a few bytes each.
namespace pleat {

inline uint64_t hash_of(std::string_view text) { return Seed().at(text).value(); }

/// "1abc_A" as "1abc" and "A". With no separator in `id`, the chain is empty.
std::pair<std::string_view, std::string_view> entry_and_chain(std::string_view id,
                                                              std::string_view separators = "_");

/// "1abc" and "A" as "1abc_A".
std::string chain_id(std::string_view entry, std::string_view chain);

/// The ids on a line, which blanks, commas, semicolons or quotes set apart. '#' starts a comment.
std::vector<std::string_view> ids_on(std::string_view line);

/// Short strings, end to end in one buffer.
class Names {
 public:
  void add(std::string_view name);

  size_t size() const { return ends_.size(); }
  std::string_view operator[](size_t index) const;

 private:
  std::string text_;
  std::vector<uint32_t> ends_;
};

/// Names that can be looked up in any letter case.
class NameIndex : private Names {
 public:
  NameIndex() = default;
  explicit NameIndex(const Names& names);

  using Names::size;
  using Names::operator[];

  /// The places of the names that fit best, in order: those that are `name` to the letter, or else
  /// in their chain (large entries have both 'A' and 'a'), or else in another case throughout.
  std::vector<size_t> find(std::string_view name) const;

 private:
  std::vector<std::pair<uint32_t, uint32_t>> places_;  ///< After the lower-case hash; sorted
};

/// Numbers the few distinct strings that many items share.
class Vocabulary {
 public:
  uint32_t number_of(const std::string& word);
  const std::string& operator[](uint32_t number) const { return words_[number]; }

 private:
  std::map<std::string, uint32_t> numbers_;
  std::vector<std::string> words_;
};

}  // namespace pleat
