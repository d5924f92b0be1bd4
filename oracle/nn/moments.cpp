#include "oracle/nn/moments.h"

#include "oracle/nn/choices.h"
#include "oracle/numbers/statistics.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {

Moments::Moments(std::span<const Real> samples) : deviations(squared_deviations(samples)) {
  const auto count = static_cast<double>(samples.size());
  Sum<Real> sum;
  // An update rounds a difference, a quotient and the mean so far. The difference may be twice the
  // size of a sample, and after an infinity it is NaN.
  for (const Real& sample : samples) sum.add((unknown_if_infinite(sample) * 2.0).with_roundings(3));
  mean = (sum.total() / (2 * count)).with_roundings(1);
  if (mean.is_unknown()) deviations = Real::unknown();
}

Real inverse_deviation(const Real& variance, double eps) { return 1.0 / sqrt(variance + eps); }

Real normalized(const Real& x, const Real& mean, const Real& rstd, const Real& weight,
                const Real& bias) {
  const Real scale = rstd * weight;
  const Real centred = product_in_any_order(x - mean, rstd, weight) + bias;
  // Here the errors of the mean and the scale are shared by both terms: only roundings are new.
  const Real bare_scale(scale.value, 0, scale.format);
  const Real shifted = x * bare_scale + (bias - Real(mean.value, 0, mean.format) * bare_scale);
  const Real checked = either(centred, Real(shifted.value, 0, shifted.format));
  if (shifted.is_unknown() || shifted.may_overflow || scale.may_overflow) return Real::unknown();
  // An underflow in the scale is not relative to it.
  const double tiny = float_format(scale.format).smallest_subnormal();
  return checked.widened(std::isfinite(shifted.value)
                             ? shifted.error + tiny * (std::abs(x.value) + std::abs(mean.value))
                             : 0);
}

DType parameter_dtype(const Tensor& input, const std::vector<OptionalTensor>& parameters) {
  std::optional<DType> dtype;
  for (const OptionalTensor& parameter : parameters) {
    if (!parameter) continue;
    common_device({input, parameter});
    require(!dtype || dtype == parameter->dtype, "the parameters differ in dtype");
    dtype = parameter->dtype;
  }
  const bool may_mix = kHalves.contains(input.dtype) && dtype == DType::Float32;
  require(!dtype || dtype == input.dtype || may_mix, "a parameter's dtype does not suit the input");
  return dtype.value_or(input.dtype);
}

std::vector<Real> values_or(const OptionalTensor& parameter, int64_t count, double absent) {
  return parameter ? parameter->values<Real>() : std::vector<Real>(count, absent);
}

}  // namespace conform::oracle
