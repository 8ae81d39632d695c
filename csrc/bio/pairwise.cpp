#include "bio/pairwise.h"

#include <numeric>
#include <utility>

#include <gemmi/seqalign.hpp>

#include "base/error.h"
#include "base/limits.h"

namespace pleat::bio {
namespace {

/// BLAST's defaults: a gap of n residues costs 11 + n, and these are its statistics.
constexpr int kGapOpening = 11;
constexpr int kGapExtension = 1;
constexpr double kLambda = 0.267;
constexpr double kKappa = 0.041;

constexpr int kLongestLooseEnd = 5;

/// gemmi's table is in the order of kLetters.
int blosum62(Token a, Token b) {
  static const std::vector<int8_t>& table = gemmi::AlignmentScoring::blosum62()->score_matrix;
  return a >= kUnknown || b >= kUnknown ? -1 : table[a * kAminoAcids + b];
}

/// gemmi's own alignment is global, and would stretch a domain over the whole of a longer chain.
class LocalAligner {
 public:
  LocalAligner(std::string_view query, const Chain& chain)
      : query_(residue_types(query)),
        chain_(residue_types(chain.sequence)),
        opening_after_(chain_.size(), kGapOpening),
        cells_(query_.size() * chain_.size()) {
    for (size_t j = 1; j < chain_.size(); ++j) {
      if (chain.residue_index[j] > chain.residue_index[j - 1] + 1) {
        opening_after_[j - 1] = 0;
      }
    }
    fill();
  }

  PairwiseAlignment trace(const Chain& chain) const {
    PairwiseAlignment alignment{Positions(query_.size(), kUnaligned)};
    if (best_.score == 0) {
      return alignment;
    }
    alignment.resolved_score = best_.score;
    int64_t i = best_.i;
    int64_t j = best_.j;
    for (Move gap = kStart; i >= 0 && j >= 0;) {
      const Cell cell = cells_[i * chain_.size() + j];
      const Move move = gap == kStart ? cell.move : gap;
      if (move == kStart) {
        break;
      }
      if (move == kPair) {
        alignment.resolved_score -=
            chain.residues[j].present.any() ? 0 : std::max(blosum62(query_[i], chain_[j]), 0);
        alignment.positions[i--] = static_cast<int32_t>(j--);
      } else {
        gap =
            (move == kSkipQuery ? cell.extends_query_gap : cell.extends_chain_gap) ? move : kStart;
        --(move == kSkipQuery ? i : j);
      }
    }
    tie_loose_end(alignment.positions, i, j, -1, std::min(i, j) + 1);
    tie_loose_end(alignment.positions, best_.i + 1, best_.j + 1, 1,
                  std::min(std::ssize(query_) - best_.i, std::ssize(chain_) - best_.j) - 1);
    return alignment;
  }

 private:
  enum Move : uint8_t { kStart, kPair, kSkipQuery, kSkipChain };

  /// How the best alignments that end at a pair of positions get there.
  struct Cell {
    Move move : 2;
    bool extends_query_gap : 1;
    bool extends_chain_gap : 1;
  };

  void fill() {
    std::vector<int> scores(chain_.size());      // Of the row before, until they are replaced
    std::vector<int> skip_query(chain_.size());  // Of alignments that end in such a gap
    Cell* cell = cells_.data();
    for (int64_t i = 0; i < std::ssize(query_); ++i) {
      int diagonal = 0;
      int left = 0;
      int skip_chain = 0;
      for (int64_t j = 0; j < std::ssize(chain_); ++j) {
        const bool extends_query_gap = skip_query[j] > scores[j] - opening_after_[j];
        const bool extends_chain_gap = skip_chain > left - kGapOpening;
        skip_query[j] = std::max(skip_query[j], scores[j] - opening_after_[j]) - kGapExtension;
        skip_chain = std::max(skip_chain, left - kGapOpening) - kGapExtension;
        const std::array by_move{0, diagonal + blosum62(query_[i], chain_[j]), skip_query[j],
                                 skip_chain};
        const auto move = static_cast<Move>(std::ranges::max_element(by_move) - by_move.begin());
        *cell++ = {move, extends_query_gap, extends_chain_gap};
        left = by_move[move];
        diagonal = std::exchange(scores[j], left);
        if (left > best_.score) {
          best_ = {left, i, j};
        }
      }
    }
  }

  /// A mutation near a terminus would otherwise lose the residues beyond it.
  static void tie_loose_end(Positions& positions, int64_t i, int64_t j, int64_t step,
                            int64_t length) {
    for (int64_t k = 0; length <= kLongestLooseEnd && k < length; ++k) {
      positions[i + k * step] = static_cast<int32_t>(j + k * step);
    }
  }

  struct End {
    int score;
    int64_t i;
    int64_t j;
  };

  std::vector<Token> query_;
  std::vector<Token> chain_;
  std::vector<int> opening_after_;  ///< Each residue of the chain
  std::vector<Cell> cells_;         ///< [query, chain]
  End best_{};
};

}  // namespace

std::optional<size_t> find_stretch(std::string_view sequence, std::string_view stretch,
                                   size_t start) {
  const auto agree = [](char a, char b) { return aligned_token(a) == aligned_token(b); };
  const auto fit = [&](char a, char b) { return a == 'X' || b == 'X' || agree(a, b); };
  for (; start <= sequence.size() && stretch.size() <= sequence.size() - start; ++start) {
    const std::string_view window = sequence.substr(start, stretch.size());
    if (std::ranges::equal(window, stretch, fit) &&
        2 * std::inner_product(window.begin(), window.end(), stretch.begin(), size_t{0},
                               std::plus(), agree) >=
            stretch.size()) {
      return start;
    }
  }
  return std::nullopt;
}

PairwiseAlignment align_to_chain(std::string_view query, const Chain& chain) {
  const int64_t pairs = std::ssize(query) * std::ssize(chain.sequence);
  if (pairs > limits::kPlacements) {
    fail("chain {} is too long to align its {} residues to {}: the limit is {} pairs", chain.id,
         chain.sequence.size(), query.size(), limits::kPlacements);
  }
  PairwiseAlignment alignment = LocalAligner(query, chain).trace(chain);
  for (size_t i = 0; i < query.size(); ++i) {
    const int32_t j = alignment.positions[i];
    alignment.identical += j != kUnaligned && query[i] == chain.sequence[j] ? 1 : 0;
  }
  alignment.e_value = kKappa * static_cast<double>(pairs) *
                      std::exp(-kLambda * static_cast<double>(alignment.resolved_score));
  return alignment;
}

}  // namespace pleat::bio
