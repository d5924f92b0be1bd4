#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

double round_to_even(double x) { return std::nearbyint(x); }

/// An operator that takes floats to whole numbers, and leaves integers as they are.
auto to_whole(double (*step)(double)) {
  return [step](Destination into, const Tensor& self) {
    return Pointwise(into, {self}, Typing::Unchanged).map < kIntegers |
           kFloats > ([&]<typename T>(T x) {
             if constexpr (std::is_same_v<T, Real>) return evaluate(step, x, 0);
             return x;
           });
  };
}

/// Scaling by a power of ten rounds, so a value that lands beside a half may go either way.
Tensor round_decimals(Destination into, const Tensor& self, int64_t decimals) {
  const Real scale = pow(10.0, std::abs(static_cast<double>(decimals)));
  return Pointwise(into, {self}, Typing::Unchanged).map<kFloats>([&](Real x) {
    if (decimals == 0) return evaluate(round_to_even, x, 0);
    if (decimals < 0) return evaluate(round_to_even, x / scale, 0) * scale;
    return evaluate(round_to_even, x * scale, 0) / scale;
  });
}

Tensor frac(const Tensor& self) {
  return Pointwise({}, {self}).map<kFloats>([](Real x) {
    return evaluate([](double at) { return at - std::trunc(at); }, x, 0);
  });
}

}  // namespace

void register_rounding(Registry& registry) {
  registry.add({"round.default", "round_.default", "round.out"}, to_whole(round_to_even));
  registry.add({"round.decimals", "round_.decimals", "round.decimals_out"}, round_decimals);
  registry.add("frac.default", frac);
  registry.add("ceil.default", to_whole([](double x) { return std::ceil(x); }));
  registry.add("floor.default", to_whole([](double x) { return std::floor(x); }));
  registry.add("trunc.default", to_whole([](double x) { return std::trunc(x); }));
}

}  // namespace conform::oracle
