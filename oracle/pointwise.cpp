#include "oracle/pointwise.h"

#include <Eigen/Core>
#include <algorithm>

namespace conform::oracle {
namespace {

Dims common_sizes(const std::vector<Tensor>& operands) {
  Dims sizes;
  for (const Tensor& operand : operands) sizes = broadcast_sizes(sizes, operand.sizes);
  return sizes;
}

/// Operands of one shape that are all packed alike pass their layout on as it is.
std::optional<Layout> shared_layout(const std::vector<Tensor>& operands) {
  const Layout& first = operands.front();
  const auto all = [&](const auto& holds) {
    return std::all_of(operands.begin(), operands.end(), holds);
  };
  if (!all([&](const Tensor& each) { return each.sizes == first.sizes; })) return std::nullopt;
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
    if (all([&](const Tensor& each) { return each.is_contiguous(format); })) {
      return Layout::packed(first.sizes, format);
    }
  }
  const bool alike = all([&](const Tensor& each) { return each.strides == first.strides; });
  return alike && first.is_dense() ? std::optional(first) : std::nullopt;
}

}  // namespace

Device pointwise_device(const std::vector<Tensor>& operands) {
  const Tensor* placed = nullptr;
  for (const Tensor& operand : operands) {
    if (operand.rank() == 0 && operand.device.is_cpu()) continue;
    require(placed == nullptr || placed->device == operand.device,
            "the tensors are on different devices");
    placed = &operand;
  }
  return placed != nullptr ? placed->device : Device{};
}

Layout pointwise_layout(const std::vector<Tensor>& operands) {
  if (const auto layout = shared_layout(operands)) return *layout;
  const Dims sizes = common_sizes(operands);
  std::vector<Dims> guides;
  for (const Tensor& operand : operands) guides.push_back(operand.expanded(sizes).strides);
  return Layout::packed_like(sizes, guides);
}

Pointwise::Pointwise(Destination into, std::vector<Tensor> operands, Typing typing, Casts casts)
    : operands_(std::move(operands)), dtype_(result_dtype(operands_)) {
  if (typing == Typing::Inexact && !is_inexact(dtype_)) dtype_ = DType::Float32;
  result_dtype_ = typing == Typing::Predicate ? DType::Bool : dtype_;
  // The converted copies, not the originals, are what the result's layout follows.
  for (Tensor& operand : operands_) {
    if (operand.dtype == dtype_) continue;
    operand = casts == Casts::Rounded ? operand.rounded_to(dtype_) : operand.to(dtype_);
  }
  result_ = destination(into, typing);
}

Tensor Pointwise::destination(Destination into, Typing typing) const {
  const Layout layout = pointwise_layout(operands_);
  const Device device = pointwise_device(operands_);
  if (into.tensor == nullptr) return Tensor::empty(layout, result_dtype_, device);

  Tensor& out = *into.tensor;
  require(!out.is_expanded(), "elements of the written tensor overlap");
  require(typing == Typing::Unchanged ? out.dtype == dtype_ : can_cast(result_dtype_, out.dtype),
          "the result cannot be cast to the written tensor's dtype");
  std::vector<Tensor> all = operands_;
  all.push_back(out.view({{1}, {1}}, 0));  // a written tensor never yields, even if it is 0-d
  pointwise_device(all);
  if (typing == Typing::Unchanged) common_device({operands_.front(), out});
  if (out.sizes != layout.sizes) {
    require(!into.is_read, "a tensor that is also an operand cannot be resized");
    out.resize(layout);
  }
  return out;
}

bool Pointwise::has_values() const {
  return std::all_of(operands_.begin(), operands_.end(),
                     [](const Tensor& operand) { return operand.has_values(); });
}

template <typename Result, typename T>
Numbers Pointwise::apply_to_columns(
    const std::function<Result(std::span<const T>)>& formula) const {
  Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic> table(operands_.size(), result_.numel());
  for (Eigen::Index row = 0; row < table.rows() && table.cols() > 0; ++row) {
    const std::vector<T> values = operands_[row].expanded(result_.sizes).values<T>();
    table.row(row) = Eigen::Array<T, 1, Eigen::Dynamic>::Map(values.data(), table.cols());
  }
  std::vector<Result> numbers;
  numbers.reserve(table.cols());
  for (const auto& column : table.colwise()) {
    numbers.push_back(formula({column.data(), operands_.size()}));
  }
  return numbers;
}

template <typename Result, typename T>
using Formula = const std::function<Result(std::span<const T>)>&;
template Numbers Pointwise::apply_to_columns(Formula<Int, Int>) const;
template Numbers Pointwise::apply_to_columns(Formula<Int, Real>) const;
template Numbers Pointwise::apply_to_columns(Formula<Int, Complex>) const;
template Numbers Pointwise::apply_to_columns(Formula<Real, Real>) const;
template Numbers Pointwise::apply_to_columns(Formula<Real, Complex>) const;
template Numbers Pointwise::apply_to_columns(Formula<Complex, Complex>) const;

Tensor Pointwise::finish(const std::optional<Numbers>& numbers) const {
  if (!numbers && !result_.has_values()) return result_;
  // A result is rounded to its own dtype first, even on its way to a wider one.
  const Tensor computed = Tensor::empty(result_.sizes, result_dtype_, result_.device);
  if (numbers) computed.write(*numbers);
  result_.copy_from(computed);
  return result_;
}

}  // namespace conform::oracle
