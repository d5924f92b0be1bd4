#pragma once

#include <cstdint>
#include <map>

#include "core/dtype.h"

namespace conform {

/// The arguments of torch.testing.assert_close.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
};

Tolerance default_tolerance(DType dtype);

/// Pairs of finite numbers of one dtype, and the tolerances that call them all close.
class Closeness {
 public:
  explicit Closeness(DType dtype) : dtype_(dtype) {}

  void add(double actual, double expected);
  /// As assert_close works it out, which is in the dtype itself.
  bool passes(Tolerance tolerance) const;
  /// In two digits each. Neither can be lowered alone; of all such pairs it is the one that allows
  /// the least, in the geometric mean over the expected values.
  Tolerance smallest() const;

 private:
  DType dtype_;
  /// Differences by expected magnitude. Only those above all at smaller magnitudes can decide.
  std::map<double, double> deciding_;
  std::map<int, std::int64_t> count_by_exponent_;
};

}  // namespace conform
