#pragma once

#include <cstdint>

/// The most that Pleat reads. Each is well above what real files have; docs/formats.md says why.
namespace pleat::limits {

inline constexpr int64_t kFileBytes = int64_t{4} << 30;  ///< On disk, and once inflated
/// Beyond kFreelyInflatedBytes, a gzip stream may grow by this factor at most.
inline constexpr int64_t kInflation = 200;
inline constexpr int64_t kFreelyInflatedBytes = int64_t{128} << 20;
inline constexpr int64_t kLines = 100'000'000;

inline constexpr int64_t kResidues = 100'000;  ///< Of a chain, or of an alignment's query
inline constexpr int64_t kRows = 5'000'000;    ///< Of an alignment, or records of a FASTA file
/// Resolved times unresolved residues, in a chain whose numbering does not follow its sequence.
inline constexpr int64_t kPlacements = 100'000'000;

}  // namespace pleat::limits
