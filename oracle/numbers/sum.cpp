#include "oracle/numbers/sum.h"

#include <algorithm>

namespace conform::oracle {

double accumulated_rounding(double count, DType format) {
  return std::expm1(std::max(count, 0.0) * std::log1p(rounding_unit(format)));
}

void Sum<Real>::add(const Real& term) {
  format_ = coarser(format_, term.format);
  error_ += term.may_overflow ? kInfinity : term.error;
  if (!std::isfinite(term.value)) {
    // A term that overflowed here need not in a kernel that fuses it into the sum.
    if (!term.may_overflow) nonfinite_ += term.value;
  } else if (term.value != 0 || term.error != 0) {
    (term.value > 0 ? positive_ : negative_) += std::abs(term.value);
    ++count_;
  }
}

Real Sum<Real>::total() const {
  if (std::isnan(nonfinite_)) return {nonfinite_, 0, format_};
  const double growth = accumulated_rounding(count_ - 1, format_);
  const double error = error_ + growth * positive_ + growth * negative_ + growth * error_;
  const double largest = float_format(format_).max;
  const bool may_rise = positive_ + error > largest;
  const bool may_fall = negative_ + error > largest;
  if (!std::isfinite(error)) return Real::unknown();
  if (nonfinite_ != 0) {
    return (nonfinite_ > 0 ? may_fall : may_rise) ? Real::unknown() : Real(nonfinite_, 0, format_);
  }
  // A partial sum may overflow in one order and not in another.
  if ((may_rise && negative_ > 0) || (may_fall && positive_ > 0)) return Real::unknown();
  Real total(positive_ - negative_, error, format_);
  total.may_overflow = may_rise || may_fall;
  return total;
}

}  // namespace conform::oracle
