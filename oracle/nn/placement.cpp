#include "oracle/nn/placement.h"

#include <map>

#include "oracle/nn/choices.h"
#include "oracle/numbers/statistics.h"
#include "oracle/numbers/sum.h"

namespace conform::oracle {
namespace {

/// PyTorch holds both the sum and the count in the dtype, and rounds integers down.
Int mean_of(const Int& sum, int64_t count, DType dtype) {
  if (Int(count).wrapped_to(dtype).value != count) return Int::unknown();
  return {floor_divide(sum.wrapped_to(dtype).value, count), sum.known};
}

template <typename T>
T mean_of(const T& sum, int64_t count, DType dtype) {
  return sum.may_round_to(dtype) / T(stored_in(Real(count), dtype));
}

template <typename T>
T extreme_of(const std::vector<T>& numbers, bool largest) {
  T extreme = numbers.front();
  if constexpr (!std::is_same_v<T, Complex>) {
    for (const T& number : numbers) extreme = largest ? max(extreme, number) : min(extreme, number);
  }
  return extreme;
}

template <typename T>
T combined(std::vector<T> numbers, const Placement& placement, DType dtype) {
  switch (placement.combine) {
    case Combine::Replace:
      return any_one_of(numbers);
    case Combine::Sum:
      for (T& number : numbers) number = placement.sums_in_dtype ? number.in(dtype) : number;
      return sum_of<T>(numbers);
    case Combine::Product:
      return product_of(numbers, working_format(dtype));
    case Combine::Mean:
      return mean_of(sum_of<T>(numbers), std::ssize(numbers), dtype);
    default:
      return extreme_of(numbers, placement.combine == Combine::Maximum);
  }
}

}  // namespace

void place(const Tensor& output, const Dims& targets, const Tensor& values,
           const Placement& placement) {
  if (!output.has_values()) return;
  with_number_type(output.dtype, [&]<typename T>() {
    std::vector<T> elements = output.values<T>();
    const std::vector<T> sent = values.values<T>();
    std::map<int64_t, std::vector<T>> arrivals;
    for (std::size_t i = 0; i < targets.size(); ++i) arrivals[targets[i]].push_back(sent[i]);
    for (auto& [target, numbers] : arrivals) {
      if (placement.includes_self && placement.combine != Combine::Replace) {
        numbers.push_back(elements[target]);
      }
      elements[target] = combined(std::move(numbers), placement, output.dtype);
    }
    output.write(elements);
  });
}

}  // namespace conform::oracle
