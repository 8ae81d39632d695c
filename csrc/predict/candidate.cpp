#include "predict/candidate.h"

#include <fmt/compile.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "bio/assembly_writer.h"

namespace pleat {
namespace {

/// A matrix of whole numbers or of reals as a JSON list of rows, which is too large for a tree.
template <typename Number>
std::string rows_json(const Tensor& matrix, const auto& format, std::string_view between_rows) {
  fmt::memory_buffer text;
  const Tensor numbers = matrix.contiguous();
  const auto rows = numbers.accessor<Number, 2>();
  for (int64_t row = 0; row < rows.size(0); ++row) {
    text.append(row == 0 ? "[" : between_rows);
    for (int64_t column = 0; column < rows.size(1); ++column) {
      text.push_back(column == 0 ? '[' : ',');
      fmt::format_to(fmt::appender(text), format, rows[row][column]);
    }
    text.push_back(']');
  }
  text.push_back(']');
  return fmt::to_string(text);
}

std::string or_null(const std::optional<double>& score) {
  return score ? fmt::format("{:.6f}", *score) : "null";
}

void write_confidence(const Candidate& candidate, const Path& file) {
  std::vector<std::string> chains;
  for (int64_t start = 0; const auto& [id, length] : candidate.chains) {
    chains.push_back(fmt::format(R"({{"id": {}, "length": {}, "mean_plddt": {:.4f}}})",
                                 nlohmann::json(id).dump(), length,
                                 candidate.plddt.narrow(0, start, length).mean().item<double>()));
    start += length;
  }
  const Scores& scores = candidate.scores;
  const std::string numbers = candidate.residue_numbers.empty()
                                  ? "null"
                                  : fmt::format("[{}]", fmt::join(candidate.residue_numbers, ","));
  const std::string head = fmt::format(
      R"({{"mean_plddt": {:.4f},
 "ptm": {},
 "iptm": {},
 "chirality": {},
 "ranking_confidence": {:.6f},
 "recycles": {},
 "chains": [{}],
 "residue_numbers": {},
 "plddt": [{:.4f}],
 "pae": )",
      scores.mean_plddt, or_null(scores.ptm), or_null(scores.iptm), or_null(scores.chirality),
      scores.ranking_confidence, scores.recycles, fmt::join(chains, ", "), numbers,
      fmt::join(values_of(candidate.plddt), ","));
  const std::string pae = candidate.pae.defined()
                              ? rows_json<float>(candidate.pae, FMT_COMPILE("{:.4f}"), ",\n  ")
                              : "null";
  write_file(file, std::array<std::string_view, 3>{head, pae, "}\n"});
}

/// As the AlphaFold database has served it since July 2022: in whole Å, inside a list of one.
std::string pae_json(const Candidate& candidate) {
  return fmt::format(
      R"([{{"predicted_aligned_error":{},"max_predicted_aligned_error":{:g}}}])",
      rows_json<int32_t>(candidate.pae.round().to(torch::kInt32), FMT_COMPILE("{}"), ","),
      candidate.largest_pae);
}

report::Heatmap pae_heatmap(const Tensor& pae) {
  const int64_t cells = std::min(pae.size(0), report::kMostCells);
  const Tensor means = torch::adaptive_avg_pool2d(pae.unsqueeze(0), {cells, cells}).contiguous();
  const std::span<const float> values = values_of(means);
  return {cells, {values.begin(), values.end()}};
}

}  // namespace

Candidate to_candidate(const Prediction& prediction) {
  Candidate candidate{.plddt = prediction.plddt,
                      .scores = {.mean_plddt = prediction.plddt.mean().item<double>(),
                                 .iptm = prediction.iptm(),
                                 .ranking_confidence = prediction.ranking_confidence(),
                                 .recycles = prediction.recycles}};
  if (prediction.molecules) {
    candidate.assembly = prediction.molecules->assembly;
    candidate.residue_numbers = prediction.molecules->residue_numbers;
    candidate.scores.chirality = prediction.molecules->chirality;
    for (const ChainSpan& span : prediction.molecules->spans) {
      candidate.chains.push_back({span.id, span.length});
    }
  } else {
    candidate.assembly = bio::to_assembly(prediction.structure());
    for (const bio::Chain& chain : prediction.chains) {
      candidate.chains.push_back({chain.id, std::ssize(chain.sequence)});
    }
  }
  if (const std::optional<AlignedError>& error = prediction.aligned_error) {
    candidate.pae = error->pae;
    candidate.largest_pae = error->largest;
    candidate.scores.ptm = error->ptm.item<double>();
  }
  return candidate;
}

void write_candidate(const Candidate& candidate, const std::string& name, const Path& model_file) {
  const auto& [confidence, plddt_picture, pae, pae_picture] = kConfidenceFiles;
  const Path folder = model_file.parent_path();
  const report::Subject subject{name, candidate.chains, candidate.unit()};
  bio::write_assembly(candidate.assembly, model_file, name, bio::BFactors::kPlddt);
  write_confidence(candidate, folder / confidence);
  write_file(folder / plddt_picture, report::plddt_picture(subject, values_of(candidate.plddt)));
  if (candidate.pae.defined()) {
    write_file(folder / pae, pae_json(candidate));
    write_file(folder / pae_picture,
               report::pae_picture(subject, pae_heatmap(candidate.pae), candidate.largest_pae));
  } else {  // A job with other settings may have been killed here.
    std::filesystem::remove(folder / pae);
    std::filesystem::remove(folder / pae_picture);
  }
}

}  // namespace pleat
