#include "oracle/tensor/storage.h"

#include <algorithm>

namespace conform::oracle {
namespace {

bool surely_differs(const Int& before, const Int& after, DType /*dtype*/) {
  return after.known && before.value != after.value;
}

bool surely_differs(const Real& before, const Real& after, DType dtype) {
  if (after.is_unknown()) return false;
  if (std::isnan(before.value) || std::isnan(after.value)) {
    return std::isnan(before.value) != std::isnan(after.value);
  }
  return before.value < round_to(dtype, after.lowest()) ||
         before.value > round_to(dtype, after.highest());
}

bool surely_differs(const Complex& before, const Complex& after, DType dtype) {
  return surely_differs(before.re, after.re, dtype) || surely_differs(before.im, after.im, dtype);
}

}  // namespace

Numbers numbers_of(const std::vector<Scalar>& elements, DType dtype) {
  return with_number_type(dtype, [&]<typename T>() -> Numbers {
    std::vector<T> numbers;
    numbers.reserve(elements.size());
    for (const Scalar& element : elements) {
      if constexpr (std::is_same_v<T, Int>) {
        numbers.emplace_back(element.to_int());
      } else {
        const Complex number(element.to_double(), element.to_complex().imag());
        numbers.push_back(convert<T>(number, DType::Float64));
      }
    }
    return numbers;
  });
}

Numbers unknown_numbers(std::int64_t count, DType dtype) {
  return with_number_type(
      dtype, [&]<typename T>() -> Numbers { return std::vector<T>(count, T::unknown()); });
}

Numbers& Storage::cells() {
  if (!cells_) cells_ = spec_ ? numbers_of(spec_->storage(), dtype_) : unknown_numbers(0, dtype_);
  std::visit([&]<typename T>(std::vector<T>& cells) { cells.resize(size_, T::unknown()); },
             *cells_);
  return *cells_;
}

void Storage::grow_to(std::int64_t size) { size_ = std::max(size_, size); }

Numbers Storage::load(const Dims& positions) {
  const auto pick = [&]<typename T>(const std::vector<T>& cells) -> Numbers {
    std::vector<T> numbers;
    numbers.reserve(positions.size());
    for (const std::int64_t position : positions) numbers.push_back(cells.at(position));
    return numbers;
  };
  return std::visit(pick, cells());
}

void Storage::store(const Dims& positions, const Numbers& numbers) {
  const auto put = [&]<typename T>(std::vector<T>& cells, const auto& source) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      cells.at(positions[i]) = convert<T>(source.at(i), dtype_);
    }
  };
  std::visit(put, cells(), numbers);
  stored_ = true;
}

bool Storage::has_changed() {
  if (spec_ == nullptr || !stored_) return false;
  const auto compare = [&]<typename T>(const std::vector<T>& after) {
    const auto before = std::get<std::vector<T>>(numbers_of(spec_->storage(), dtype_));
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (surely_differs(before[i], after[i], dtype_)) return true;
    }
    return false;
  };
  return std::visit(compare, cells());
}

}  // namespace conform::oracle
