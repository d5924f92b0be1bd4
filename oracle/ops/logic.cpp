#include "oracle/ops/ops.h"
#include "oracle/pointwise.h"

namespace conform::oracle {
namespace {

template <typename Combine, typename Other>
Tensor bitwise(const Tensor& self, const Other& other) {
  return Pointwise({}, {self, Operand(other)}).map < kBool |
         kIntegers > ([](Int a, Int b) { return Int(Combine{}(a.value, b.value)); });
}

Tensor bitwise_not(const Tensor& self) {
  return Pointwise({}, {self}).map < kBool |
         kIntegers >
             ([&](Int a) { return Int(self.dtype == DType::Bool ? 1 - a.value : ~a.value); });
}

template <typename Combine>
Tensor logical(const Tensor& self, const Tensor& other) {
  return Pointwise({}, {self, other}, Typing::Predicate).map<kAllDTypes>([](auto a, auto b) {
    return Int(Combine{}(truth(a).value, truth(b).value));
  });
}

Tensor logical_not(const Tensor& self) {
  return Pointwise({}, {self}, Typing::Predicate).map<kAllDTypes>([](auto a) {
    return Int(1) - truth(a);
  });
}

Tensor where(const Tensor& condition, const Tensor& self, const Tensor& other) {
  require(condition.dtype == DType::Bool || condition.dtype == DType::UInt8,
          "the condition must be bool");
  const DType dtype = result_dtype({self, other});
  const std::vector<Tensor> operands{condition.to(DType::Bool), self.to(dtype), other.to(dtype)};
  Tensor result = Tensor::empty(pointwise_layout(operands), dtype, pointwise_device(operands));
  if (!condition.has_values()) return result;
  Dims from_self = condition.expanded(result.sizes).integers();
  for (int64_t i = 0; i < result.numel(); ++i) from_self[i] = from_self[i] != 0 ? i : -1;
  result.copy_from(operands[2]);
  result.gather_from(operands[1].expanded(result.sizes), from_self);
  return result;
}

}  // namespace

void register_logic(Registry& registry) {
  registry.add("bitwise_and.Tensor", bitwise<std::bit_and<>, Tensor>);
  registry.add("bitwise_and.Scalar", bitwise<std::bit_and<>, Scalar>);
  registry.add("bitwise_or.Tensor", bitwise<std::bit_or<>, Tensor>);
  registry.add("bitwise_or.Scalar", bitwise<std::bit_or<>, Scalar>);
  registry.add("bitwise_xor.Tensor", bitwise<std::bit_xor<>, Tensor>);
  registry.add("bitwise_xor.Scalar", bitwise<std::bit_xor<>, Scalar>);
  registry.add("bitwise_not.default", bitwise_not);
  registry.add("logical_and.default", logical<std::bit_and<>>);
  registry.add("logical_or.default", logical<std::bit_or<>>);
  registry.add("logical_xor.default", logical<std::bit_xor<>>);
  registry.add("logical_not.default", logical_not);
  registry.add("where.self", where);
}

}  // namespace conform::oracle
