#include <algorithm>

#include "oracle/nn/lanes.h"
#include "oracle/nn/nn.h"
#include "oracle/nn/placement.h"
#include "oracle/nn/ranking.h"
#include "oracle/numbers/sum.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

template <typename T>
std::vector<T> row_gradients(const Tensor& grad_output, const Dims& rows, const Tensor& grad_weight,
                             int64_t padding_idx, bool scale_by_frequency) {
  const std::vector<T> gradients = grad_output.values<T>();
  const DType dtype = grad_output.dtype;
  const int64_t width = grad_weight.sizes[1];
  std::vector<Sum<T>> sums(grad_weight.numel());
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    if (rows[i] == padding_idx) continue;
    const auto count = scale_by_frequency ? std::count(rows.begin(), rows.end(), rows[i]) : 1;
    const T scale = scalar_as<T>(1.0 / count, dtype);
    for (int64_t j = 0; j < width; ++j) {
      // The rows are scaled and added up in the dtype itself, half precision included.
      const T gradient = gradients[i * width + j].in(dtype);
      sums[rows[i] * width + j].add(count == 1 && !is_complex(dtype) ? gradient : gradient * scale);
    }
  }
  return totals(sums);
}

Tensor embedding_backward(const Tensor& grad_output, const Tensor& indices, int64_t num_weights,
                          int64_t padding_idx, bool scale_by_frequency) {
  common_device({grad_output, indices});
  require_index_dtype(indices.dtype);
  const int64_t width = grad_output.size(-1);
  require(grad_output.numel() == checked_multiply(indices.numel(), width),
          "the gradient must have one row for each index");
  Tensor grad_weight = grad_output.new_empty({num_weights, width});
  if (num_weights == 0) return grad_weight;
  Dims rows = indices.integers();
  // Unless it is counted, an index outside the weight is passed over like the padding.
  for (int64_t& row : rows) {
    if (row >= 0 && row < num_weights) continue;
    require(!scale_by_frequency, "an index is out of range");
    row = padding_idx;
  }
  if (!grad_output.has_values()) return grad_weight;
  if (scale_by_frequency) require_affordable({indices.numel(), indices.numel()});
  with_number_type(grad_output.dtype, [&]<typename T>() {
    grad_weight.write(
        row_gradients<T>(grad_output, rows, grad_weight, padding_idx, scale_by_frequency));
  });
  return grad_weight;
}

enum class BagMode { Sum, Mean, Max };

/// For each bag, its positions among the indices.
std::vector<Dims> bags_of(const Tensor& offsets, int64_t count, bool include_last_offset) {
  require(offsets.rank() == 1, "the offsets must be 1-d");
  Dims bounds = offsets.integers();
  require(!include_last_offset || !bounds.empty(), "the last offset is missing");
  require(bounds.empty() || bounds[0] == 0, "the first offset must be zero");
  if (!include_last_offset) bounds.push_back(count);
  require(std::is_sorted(bounds.begin(), bounds.end()), "the offsets decrease or are out of range");
  require(bounds.back() == count, "the last offset must be the number of indices");
  std::vector<Dims> bags(bounds.size() - 1);
  for (std::size_t bag = 0; bag < bags.size(); ++bag) {
    for (int64_t i = bounds[bag]; i < bounds[bag + 1]; ++i) bags[bag].push_back(i);
  }
  return bags;
}

/// One column of one bag, and for a maximum the position of its member.
std::pair<Real, Int> reduce_bag(const std::vector<Real>& members, BagMode mode, DType dtype) {
  if (members.empty()) return {0.0, Int::unknown()};
  const Real sum = sum_of<Real>(members);
  if (mode == BagMode::Sum) return {sum, Int::unknown()};
  // The sum and the count are stored in the dtype before they are divided.
  const Real count = stored_in(Real(members.size()), dtype);
  if (mode == BagMode::Mean) return {sum.may_round_to(dtype) / count, Int::unknown()};
  const Int best = position_of_largest(members);
  // PyTorch passes on a NaN only from a bag's first member.
  if (std::isnan(members[best.value].value)) return {Real::unknown(), Int::unknown()};
  return {members[best.value], best};
}

struct EmbeddingBag {
  Tensor weight;
  Dims rows;
  std::vector<Dims> bags;
  BagMode mode;
  OptionalTensor scales;
  int64_t padding_idx;

  Dims members_of(Dims bag) const {
    std::erase_if(bag, [&](int64_t i) { return rows[i] == padding_idx; });
    return bag;
  }

  /// PyTorch's kernel for plain sums of contiguous rows does not note each index's bag.
  bool is_plain_sum() const {
    return mode == BagMode::Sum && weight.dtype != DType::Float64 && weight.strides[1] == 1 &&
           padding_idx < 0 && (!scales || scales->strides[0] == 1);
  }

  void write_results(const Tensor& output, const Tensor& max_indices) const {
    const std::vector<Real> table = weight.values<Real>();
    const std::vector<Real> factors = scales ? scales->values<Real>() : std::vector<Real>();
    const int64_t width = weight.sizes[1];
    require_affordable({std::ssize(rows), width});
    std::vector<Real> values;
    std::vector<Int> winners;
    for (int64_t element = 0; element < output.numel(); ++element) {
      const Dims members = members_of(bags[element / width]);
      std::vector<Real> column;
      for (const int64_t i : members) {
        const Real& entry = table[rows[i] * width + element % width];
        column.push_back(scales ? entry * factors[i] : entry);
      }
      const auto [value, best] = reduce_bag(column, mode, weight.dtype);
      values.push_back(value);
      winners.push_back(best.known ? rows[members[best.value]] : best);
    }
    output.write(values);
    if (mode == BagMode::Max) max_indices.write(winners);
  }

  /// A sum leaves the sizes open, as its gradient has no use for them.
  void write_bookkeeping(const Tensor& bag_of_index, const Tensor& bag_sizes) const {
    std::vector<Int> owners(rows.size(), Int::unknown());
    std::vector<Int> sizes;
    for (int64_t bag = 0; bag < std::ssize(bags); ++bag) {
      for (const int64_t i : bags[bag]) owners[i] = bag;
      sizes.emplace_back(std::ssize(members_of(bags[bag])), mode != BagMode::Sum);
    }
    bag_of_index.write(owners);
    bag_sizes.write(sizes);
  }
};

Outputs embedding_bag(const Tensor& weight, const Tensor& indices, const Tensor& offsets,
                      bool /*scale_grad_by_freq*/, int64_t mode, bool /*sparse*/,
                      const OptionalTensor& scales, bool include_last_offset, int64_t padding_idx) {
  common_device({weight, indices, offsets, scales});
  const DType index_dtype = promote(indices.dtype, offsets.dtype);
  require_index_dtype(index_dtype);
  require(weight.rank() == 2 && is_floating(weight.dtype), "the weight must be 2-d and floating");
  require(indices.rank() == 1, "the indices must be 1-d");
  require(mode >= 0 && mode <= 2, "the mode is unknown");
  if (scales) {
    require(static_cast<BagMode>(mode) == BagMode::Sum, "only a sum takes weights for its samples");
    require(scales->dtype == weight.dtype && scales->sizes == indices.sizes,
            "the samples' weights must have the weight's dtype and the indices' size");
  }
  // Before the offsets are read, so that no data of theirs hides what is wrong with the sizes.
  const bool has_bags = offsets.numel() > (include_last_offset ? 1 : 0);
  if (has_bags) require_within(indices.integers(), 0, weight.sizes[0]);
  const EmbeddingBag call{weight,
                          indices.integers(),
                          bags_of(offsets, indices.numel(), include_last_offset),
                          static_cast<BagMode>(mode),
                          scales,
                          padding_idx};

  const int64_t count = std::ssize(call.bags);
  const auto integers = [&](const Dims& sizes) {
    return Tensor::empty(sizes, index_dtype, weight.device);
  };
  const Tensor output = weight.new_empty({count, weight.sizes[1]});
  const Tensor bag_of_index = integers({call.is_plain_sum() ? 0 : indices.numel()});
  const Tensor bag_sizes = integers({count});
  const Tensor max_indices = integers(call.mode == BagMode::Max ? output.sizes : Dims{count});
  if (weight.has_values()) {
    call.write_results(output, max_indices);
    call.write_bookkeeping(bag_of_index, bag_sizes);
  }
  return {output, bag_of_index, bag_sizes, max_indices};
}

}  // namespace

void register_embedding(Registry& registry) {
  registry.add("embedding_dense_backward.default", embedding_backward);
  registry.add("_embedding_bag.default", embedding_bag);
}

}  // namespace conform::oracle
