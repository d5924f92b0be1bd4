#pragma once

#include <optional>
#include <vector>

#include "core/outcome.h"
#include "harness/tolerance/closeness.h"

namespace conform {

/// Elements that have no error in ulp.
struct Unmeasured {
  std::int64_t non_finite = 0;   ///< the true value, or the subject's, is NaN or infinite
  std::int64_t overflowing = 0;  ///< the true value is beyond the dtype's range
  std::int64_t unbounded = 0;    ///< the oracle's bound is infinite
  /// Those of the three kinds above on which assert_close fails at any tolerance, with equal_nan.
  std::int64_t never_close = 0;
  std::int64_t other_dtype = 0;  ///< in results of a dtype that is not the one measured
};

struct ElementError {
  double ulp = 0;
  std::size_t result = 0;
  std::int64_t element = 0;
  double actual = 0;
  double exact = 0;
};

/// The distance between neighbouring numbers of the dtype, at that value.
double ulp_at(double value, DType dtype);

/// The errors of a subject's elements of one dtype, against the oracle's unrounded values.
class Errors {
 public:
  explicit Errors(DType dtype) : dtype_(dtype), closeness_(dtype) {}

  /// Takes the outcomes of a call that both returned from, and gives its worst element.
  std::optional<ElementError> add(const Outcome& subject, const Outcome& oracle);

  std::int64_t measured() const { return std::ssize(ulps_); }
  /// In ulp: 0.5 gives the median, and 1 the worst. Some element must have been measured.
  double quantile(double fraction) const;
  const Unmeasured& unmeasured() const { return unmeasured_; }
  /// Against the true values rounded to the dtype, as a test has them.
  const Closeness& closeness() const { return closeness_; }

 private:
  std::optional<double> add_element(double actual, double exact, double bound);

  DType dtype_;
  mutable std::vector<double> ulps_;  ///< in no order
  Unmeasured unmeasured_;
  Closeness closeness_;
};

}  // namespace conform
