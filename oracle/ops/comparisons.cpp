#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

using OptionalScalar = std::optional<Scalar>;

auto exact(const Int& number) { return number.value; }
auto exact(const Real& number) { return number.value; }
auto exact(const Complex& number) { return number.value(); }

template <typename Relation, DTypes kernels>
Tensor compare(const Tensor& self, const Tensor& other) {
  return Pointwise({}, {self, other}, Typing::Predicate).map<kernels>([](auto a, auto b) {
    return Int(Relation{}(exact(a), exact(b)));
  });
}

template <typename Relation, DTypes kernels>
void add_comparison(Registry& registry, const std::string& name) {
  registry.add((name + ".Tensor").c_str(), compare<Relation, kernels>);
  registry.add((name + ".Scalar").c_str(), [](const Tensor& self, const Scalar& other) {
    return compare<Relation, kernels>(self, Tensor::number(other));
  });
}

/// Whether either part of each number passes a test.
auto classify(bool (*test)(double)) {
  return [test](const Tensor& self) {
    return Pointwise({}, {self}, Typing::Predicate).map<kAllDTypes>([&](auto x) {
      const Complex number = convert<Complex>(x, DType::Complex128);
      return Int(test(number.re.value) || test(number.im.value));
    });
  };
}

Tensor maximum(const Tensor& self, const Tensor& other) {
  return Pointwise({}, {self, other}).map<kOrdered>([](auto a, auto b) { return max(a, b); });
}

Tensor minimum(const Tensor& self, const Tensor& other) {
  return Pointwise({}, {self, other}).map<kOrdered>([](auto a, auto b) { return min(a, b); });
}

Tensor clamp_by_tensors(const Tensor& self, const OptionalTensor& low, const OptionalTensor& high) {
  require(low || high, "there is neither a lower nor an upper limit");
  if (!high) return maximum(self, *low);
  if (!low) return minimum(self, *high);
  return Pointwise({}, {self, *low, *high}).map < kIntegers |
         kFloats > ([](auto x, auto a, auto b) { return min(max(x, a), b); });
}

Tensor clamp(const Tensor& self, const OptionalScalar& low, const OptionalScalar& high) {
  require(low || high, "there is neither a lower nor an upper limit");
  std::vector<Tensor> operands{self};
  bool has_nan = false;
  for (const OptionalScalar& limit : {low, high}) {
    if (limit) operands.push_back(Tensor::number(*limit));
    has_nan = has_nan || (limit && std::isnan(limit->to_double()));
  }
  const DType dtype = is_floating(self.dtype) ? self.dtype : result_dtype(operands);
  for (const OptionalScalar& limit : {low, high}) {
    if (limit) require_fits(*limit, has_nan ? DType::Float64 : dtype);
  }
  return Pointwise({}, {self.to(dtype)}).map < kIntegers |
         kFloats > ([&]<typename T>(T x) {
           if (low) x = max(x, scalar_as<T>(*low, dtype));
           return high ? min(x, scalar_as<T>(*high, dtype)) : x;
         });
}

/// Unlike `clamp`, it keeps the dtype, and so cuts the limits of an integer tensor to integers.
Tensor hardtanh(const Tensor& self, Scalar low, Scalar high) {
  require_kernel(self.dtype, kIntegers | kFloats);
  if (is_integer(self.dtype)) {
    for (Scalar* limit : {&low, &high}) {
      require_fits(*limit, DType::Int64);
      *limit = limit->to_int();
      require(self.dtype != DType::UInt8 || limit->to_int() >= 0, "a limit is negative");
    }
  }
  return clamp(self, low, high);
}

Tensor relu(const Tensor& self) {
  require(self.dtype != DType::Bool, "bools cannot be rectified");
  return clamp(self, 0, std::nullopt);
}

}  // namespace

void register_comparisons(Registry& registry) {
  add_comparison<std::equal_to<>, kAllDTypes>(registry, "eq");
  add_comparison<std::not_equal_to<>, kAllDTypes>(registry, "ne");
  add_comparison<std::less<>, kOrdered>(registry, "lt");
  add_comparison<std::less_equal<>, kOrdered>(registry, "le");
  add_comparison<std::greater<>, kOrdered>(registry, "gt");
  add_comparison<std::greater_equal<>, kOrdered>(registry, "ge");
  registry.add("isinf.default", classify([](double x) { return std::isinf(x); }));
  registry.add("isnan.default", classify([](double x) { return std::isnan(x); }));
  registry.add("maximum.default", maximum);
  registry.add("minimum.default", minimum);
  registry.add("clamp.default", clamp);
  registry.add("clamp.Tensor", clamp_by_tensors);
  registry.add("hardtanh.default", hardtanh);
  registry.add("relu.default", relu);
}

}  // namespace conform::oracle
