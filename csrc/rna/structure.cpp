#include "rna/structure.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "bio/records.h"

namespace pleat::rna {
namespace {

constexpr std::string_view kOpening = "([{<ABCD";
constexpr std::string_view kClosing = ")]}>abcd";

/// Chooses nested pairs by dynamic programming, in O(pairs × length) time and O(length) memory.
class Nesting {
 public:
  explicit Nesting(const Structure& structure)
      : all_(structure), enclosed_(structure.size()), best_(structure.size() + 1) {
    for (int i = static_cast<int>(all_.size()) - 1; i >= 0; --i) {
      if (all_[i] > i) {
        enclosed_[i] = scan(i + 1, all_[i]);
      }
    }
  }

  Structure largest() {
    Structure kept(all_.size(), kUnpaired);
    std::vector<std::pair<int, int>> spans{{0, static_cast<int>(all_.size())}};
    while (!spans.empty()) {
      const auto [begin, end] = spans.back();
      spans.pop_back();
      scan(begin, end);
      for (int i = begin; i < end; ++i) {
        if (with_pair(i, end) == best_[i]) {
          kept[i] = all_[i];
          kept[all_[i]] = i;
          spans.emplace_back(i + 1, all_[i]);
          i = all_[i];
        }
      }
    }
    return kept;
  }

 private:
  /// The most nested pairs in [i, end) if the one that opens at i is among them, or -1.
  int with_pair(int i, int end) const {
    return all_[i] > i && all_[i] < end ? 1 + enclosed_[i] + best_[all_[i] + 1] : -1;
  }

  /// Sets best_[i] to the most nested pairs in [i, end), down to i = begin.
  int scan(int begin, int end) {
    best_[end] = 0;
    for (int i = end - 1; i >= begin; --i) {
      best_[i] = std::max(best_[i + 1], with_pair(i, end));
    }
    return best_[begin];
  }

  const Structure& all_;
  std::vector<int> enclosed_;
  std::vector<int> best_;
};

/// In linear time, where Nesting takes quadratic.
bool is_nested(const Structure& structure) {
  std::vector<int> open;
  for (int i = 0; i < std::ssize(structure); ++i) {
    if (structure[i] > i) {
      open.push_back(i);
    } else if (structure[i] != kUnpaired) {
      if (open.back() != structure[i]) {
        return false;
      }
      open.pop_back();
    }
  }
  return true;
}

}  // namespace

int Sequence::unknown_letters() const {
  return static_cast<int>(std::ranges::count(letters, kUnknownBase, base_of));
}

std::string Sequence::with_nick(std::string text) const {
  if (nick > 0) {
    text.insert(nick, "&");
  }
  return text;
}

Sequence parse_sequence(std::string_view text, std::string_view place) {
  Sequence sequence;
  for (const char character : text) {
    const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(character)));
    if (letter >= 'A' && letter <= 'Z') {
      sequence.letters += letter == 'T' ? 'U' : letter;
    } else if (letter != '&') {
      fail("{}: {} after base {} is not a base", place, bio::describe_character(character),
           sequence.size());
    } else if (sequence.nick > 0 || sequence.letters.empty() || text.ends_with('&')) {
      fail("{}: expected one strand, or two with '&' between them", place);
    } else {
      sequence.nick = sequence.size();
    }
  }
  if (sequence.letters.empty()) {
    fail("{}: there is no sequence", place);
  }
  const auto foreign = sequence.unknown_letters() - std::ranges::count(sequence.letters, 'N');
  if (2 * foreign > sequence.size()) {
    fail("{}: most letters are not A, C, G, U, T or N; is this a protein?", place);
  }
  return sequence;
}

Structure parse_structure(std::string_view text, const Sequence& sequence, std::string_view place) {
  Structure structure;
  std::array<std::vector<int>, kOpening.size()> open;
  for (const char symbol : text) {
    const int i = static_cast<int>(structure.size());
    if (symbol == '&') {
      if (i != sequence.nick) {
        fail("{}: the structure has '&' after position {}, and the sequence does not", place, i);
      }
      continue;
    }
    structure.push_back(kUnpaired);
    if (const size_t opens = kOpening.find(symbol); opens != std::string_view::npos) {
      open[opens].push_back(i);
    } else if (const size_t closes = kClosing.find(symbol); closes != std::string_view::npos) {
      if (open[closes].empty()) {
        fail("{}: unbalanced structure: '{}' at position {} closes nothing", place, symbol, i + 1);
      }
      structure[i] = open[closes].back();
      structure[structure[i]] = i;
      open[closes].pop_back();
    } else if (symbol != '.') {
      fail("{}: {} at position {} of the structure is not a dot or a bracket", place,
           bio::describe_character(symbol), i + 1);
    }
  }
  if (structure.size() != sequence.letters.size()) {
    fail("{}: length mismatch: the sequence has {} bases and the structure {}", place,
         sequence.size(), structure.size());
  }
  for (size_t kind = 0; kind < open.size(); ++kind) {
    if (!open[kind].empty()) {
      fail("{}: unbalanced structure: '{}' at position {} is never closed", place, kOpening[kind],
           open[kind].back() + 1);
    }
  }
  return structure;
}

std::string dot_bracket(const Structure& structure) {
  std::string text(structure.size(), '.');
  for (int i = 0; i < std::ssize(structure); ++i) {
    if (structure[i] > i) {
      text[i] = '(';
      text[structure[i]] = ')';
    }
  }
  return text;
}

int count_pairs(const Structure& structure) {
  return static_cast<int>(std::ssize(structure) - std::ranges::count(structure, kUnpaired)) / 2;
}

int count_shared_pairs(const Structure& first, const Structure& second) {
  int count = 0;
  for (int i = 0; i < std::ssize(first); ++i) {
    count += first[i] > i && first[i] == second[i] ? 1 : 0;
  }
  return count;
}

Structure without_pseudoknots(const Structure& structure) {
  return is_nested(structure) ? structure : Nesting(structure).largest();
}

Structure foldable_part(const Sequence& sequence, Structure structure) {
  for (int i = 0; i < sequence.size(); ++i) {
    const int j = structure[i];
    if (j > i &&
        (j - i <= kSmallestHairpin ||
         kPairOf[base_of(sequence.letters[i])][base_of(sequence.letters[j])] == kOtherPair)) {
      structure[i] = structure[j] = kUnpaired;
    }
  }
  return without_pseudoknots(structure);
}

}  // namespace pleat::rna
