#include "base/error.h"
#include "rna/fold.h"
#include "rna/outside.h"

namespace pleat::rna {
namespace {

/// Up to this length, the partition function of a natural sequence fits a double as it is.
constexpr int kLongestUnscaled = 800;

/// Nothing if the weights left the range of Value. `ceiling` is the energy of any one structure,
/// and is shared out among the bases to bring the weights close to 1.
template <typename Value>
std::optional<Ensemble> try_ensemble(const Sequence& sequence,
                                     const Weights<SumProduct<Value>>& weights,
                                     const EnsembleRequest& request, double ceiling) {
  const Inside<SumProduct<Value>> inside(
      sequence, weights, {request.margin, -ceiling * kPerKcal / sequence.size(), request.counts});
  // That structure alone has a scaled weight of about 1, unless a part of it underflowed.
  const Value total = inside.suffix[0];
  if (!std::isfinite(total) || total < 1e-3) {
    return std::nullopt;
  }
  Ensemble result{ceiling - kThermalEnergy * static_cast<double>(std::log(total))};
  if ((request.pairs_above || request.counts) &&
      !Outside<Value>(inside, request, result).in_range()) {
    return std::nullopt;
  }
  return result;
}

}  // namespace

Ensemble ensemble(const Sequence& sequence, const Weights<SumProduct<double>>& weights,
                  const EnsembleRequest& request) {
  const Model& model = weights.model();
  // Inside leaves out the loss of the structure without pairs, which is a constant.
  const double constant = request.margin.loss(Structure(sequence.size(), kUnpaired));
  const double ceiling =
      sequence.size() <= kLongestUnscaled
          ? 0
          : fold(sequence, Weights<MinPlus>(model), request.margin).energy + constant;
  std::optional<Ensemble> result = try_ensemble(sequence, weights, request, ceiling);
  if (!result) {
    // Stability is spread too unevenly for one scale, as in a long GC helix beside poly(A).
    result = try_ensemble(sequence, Weights<SumProduct<long double>>(model), request, ceiling);
  }
  if (!result) {
    fail("the parameters put the partition function of {} bases out of range", sequence.size());
  }
  result->energy -= constant;
  return std::move(*result);
}

}  // namespace pleat::rna
