#pragma once

#include <functional>

#include "core/call.h"
#include "core/outcome.h"
#include "harness/generate/choices.h"

namespace conform {

/// Values and error bounds for an operator that the oracle lacks, from runs of the reference in
/// float64 and on nearby input (docs/tolerance.md). They depend on the call alone.
class MeasuredTruth {
 public:
  /// The number is a `Request::gradient_nudge`.
  using Ask = std::function<Outcome(const Call&, int)>;

  MeasuredTruth(const Call& call, const Outcome& reference, Ask ask);

  /// Takes one more sample, which can only widen the bounds. False if there is none left to take.
  bool measure_more();
  /// As the oracle would give it. A result that must be exact has no bounds.
  const Outcome& outcome() const { return outcome_; }

 private:
  /// What is known of one inexact tensor of the outcome.
  struct Estimate {
    std::size_t place;
    bool has_a_copy = false;   ///< an element has followed one of the input
    bool is_computed = false;  ///< an element has become something else

    /// A result that nothing moves is that of a step function, or has saturated.
    bool is_copied() const { return has_a_copy && !is_computed; }
  };

  void start();
  void add_sensitivity();
  /// Sees what the elements have become on this other input.
  void test_copying(const Call& call, const Outcome& outcome);
  void add_noise(const Outcome& own, const Outcome& wide);
  void widen(std::size_t place, std::int64_t element, double bound);
  /// Each inexact element is multiplied by up to 1 ± `step`.
  Call nudged(const Call& call, const std::function<double(DType)>& step);

  const Call& call_;
  const Outcome& reference_;
  Ask ask_;
  std::unique_ptr<Choices> choices_ = random_choices(1);
  Call wide_call_;
  Outcome wide_;
  Outcome bounded_;
  Outcome outcome_;
  std::vector<Estimate> estimates_;
  int precision_ = 0;
  int samples_ = 0;
};

}  // namespace conform
