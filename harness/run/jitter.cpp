#include "harness/run/jitter.h"

#include <algorithm>
#include <cmath>

#include "harness/compare/values.h"

namespace conform {
namespace {

std::vector<TensorResult*> tensors_in(Outcome& outcome) {
  std::vector<TensorResult*> tensors;
  for (Result& result : outcome.results) tensors.push_back(std::get_if<TensorResult>(&result));
  for (ArgumentAfter& argument : outcome.arguments_after) tensors.push_back(&argument.tensor);
  return tensors;
}

void widen(TensorResult& truth, const TensorResult* sample) {
  constexpr double kTimesTheSpread = 8;
  std::vector<double>& bounds = truth.elements->bounds;
  bounds.resize(element_count(truth.sizes));
  const bool is_alike = sample != nullptr && sample->elements && sample->sizes == truth.sizes &&
                        sample->dtype == truth.dtype;
  for (std::int64_t i = 0; i < std::ssize(bounds); ++i) {
    const double spread =
        is_alike ? std::abs(element_at(truth, i).to_complex() - element_at(*sample, i).to_complex())
                 : HUGE_VAL;
    const bool is_gradual = is_inexact(truth.dtype) ? std::isfinite(spread) : spread == 0;
    bounds[i] = is_gradual ? std::max(bounds[i], kTimesTheSpread * spread) : HUGE_VAL;
  }
}

void hold_to_its_nans(TensorResult& truth) {
  if (!is_floating(truth.dtype)) return;
  for (std::size_t i = 0; i < truth.elements->bounds.size(); ++i) {
    if (std::isnan(truth.elements->reals[i])) truth.elements->bounds[i] = 0;
  }
}

}  // namespace

Outcome truth_by_jitter(Pairing& sides, const Call& program, const Outcome& reference) {
  constexpr int kSamples = 16;
  Outcome truth = reference;
  const std::vector<TensorResult*> tensors = tensors_in(truth);
  for (int seed = 1; seed <= kSamples; ++seed) {
    sides.terms.gradient_nudge = seed;
    Outcome outcome = sides.ask(Side::Reference, program, sides.reference().modes[0]);
    sides.terms.gradient_nudge = 0;
    std::vector<TensorResult*> samples = tensors_in(outcome);
    samples.resize(tensors.size());
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      if (tensors[i] != nullptr && tensors[i]->elements) widen(*tensors[i], samples[i]);
    }
  }
  // A compiler may rightly escape a NaN, by keeping more range. Eager's own kernels do not.
  for (TensorResult* tensor : tensors) {
    if (sides.subject().only_rewrites && tensor != nullptr && tensor->elements)
      hold_to_its_nans(*tensor);
  }
  return truth;
}

}  // namespace conform
