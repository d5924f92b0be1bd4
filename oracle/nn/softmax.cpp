#include "oracle/nn/lanes.h"
#include "oracle/nn/nn.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// Below this, the exponential is zero in every format.
constexpr double kVanishing = -1000;

/// A lane less its maximum, the exponentials of that, and their sum.
struct Shifted {
  explicit Shifted(std::span<const Real> lane) {
    Real top = lane.front();
    for (const Real& x : lane) top = max(top, x);
    for (const Real& x : lane) {
      logits.push_back(x - top);
      const bool vanishes = logits.back().value < kVanishing;
      exponentials.push_back(vanishes ? Real(0, 0, x.format) : exp(logits.back()));
    }
    total = sum_of<Real>(exponentials);
  }

  std::vector<Real> logits;
  std::vector<Real> exponentials;
  Real total;
};

/// Along any but the last dimension, PyTorch stores the exponentials in the dtype.
std::vector<Real> probabilities(const Shifted& lane, DType dtype, bool is_last_dim) {
  // Multiplying by the reciprocal rounds once more than dividing does.
  const Real reciprocal = 1.0 / lane.total;
  std::vector<Real> result = lane.exponentials;
  for (Real& each : result) each = (is_last_dim ? each : each.may_round_to(dtype)) * reciprocal;
  return result;
}

/// Along the last dimension, PyTorch stores the sum and its logarithm in the dtype.
std::vector<Real> log_probabilities(const Shifted& lane, DType dtype, bool is_last_dim) {
  const DType stored = is_last_dim ? dtype : working_format(dtype);
  const Real log_total = log(lane.total.may_round_to(stored)).may_round_to(stored);
  std::vector<Real> result = lane.logits;
  for (Real& each : result) each = each - log_total;
  return result;
}

template <auto normalize>
Tensor softmax(const Tensor& self, int64_t dim, bool half_to_float) {
  dim = wrap_dim(dim, self.rank());
  require(!half_to_float, "the CPU has no softmax from half to float");
  Tensor output = self.new_empty(self.sizes);
  if (self.numel() == 0) return output;
  require_kernel(self.dtype, kFloats);
  if (!self.has_values()) return output;

  const int64_t length = self.rank() == 0 ? 1 : self.sizes[dim];
  const std::vector<Real> input = self.with_dims_last({dim}).values<Real>();
  std::vector<Real> values;
  for (int64_t lane = 0; lane < self.numel() / length; ++lane) {
    const Shifted shifted(lane_of(input, lane, length));
    append(values, normalize(shifted, self.dtype, dim >= self.rank() - 1));
  }
  output.with_dims_last({dim}).write(values);
  return output;
}

}  // namespace

void register_softmax(Registry& registry) {
  registry.add("_softmax.default", softmax<probabilities>);
  registry.add("_log_softmax.default", softmax<log_probabilities>);
}

}  // namespace conform::oracle
