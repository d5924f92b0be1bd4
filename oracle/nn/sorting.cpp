#include "oracle/nn/choices.h"
#include "oracle/nn/lanes.h"
#include "oracle/nn/nn.h"
#include "oracle/nn/ranking.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

/// Which of a lane's elements are returned.
struct Selection {
  int64_t dim;
  int64_t count;
  bool descending;
  bool in_order;
};

int64_t lane_length(const Tensor& self, int64_t dim) {
  return self.rank() == 0 ? 1 : self.sizes[dim];
}

/// The positions in order of rank. Neither operator promises an order among equal elements.
template <typename T>
std::vector<Int> ranking(std::span<const T> lane, bool descending) {
  Dims order = all_dims(std::ssize(lane));
  std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    if (is_tied(lane[a], lane[b])) return a < b;
    return ranks_below(lane[a], lane[b]) != descending;
  });
  std::vector<Int> positions(order.begin(), order.end());
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (is_tied(lane[order[i - 1]], lane[order[i]])) {
      positions[i - 1].known = positions[i].known = false;
    }
  }
  return positions;
}

template <typename T>
void write_selection(const Tensor& self, const Selection& selection, const Tensor& values,
                     const Tensor& indices) {
  const std::vector<T> input = self.with_dims_last({selection.dim}).values<T>();
  const int64_t length = lane_length(self, selection.dim);
  std::vector<T> chosen;
  std::vector<Int> positions;
  for (int64_t index = 0; index < self.numel() / length; ++index) {
    const std::span<const T> lane = lane_of(input, index, length);
    const std::vector<Int> ranked = ranking(lane, selection.descending);
    const T& first = lane[ranked.front().value];
    const T& last = lane[ranked[selection.count - 1].value];
    const bool is_placed = selection.in_order || selection.count == 1;
    for (int64_t rank = 0; rank < selection.count; ++rank) {
      const T& value = lane[ranked[rank].value];
      chosen.push_back(is_placed ? value : either(either(value, first), last));
      positions.emplace_back(ranked[rank].value, ranked[rank].known && is_placed);
    }
  }
  values.with_dims_last({selection.dim}).write(chosen);
  indices.with_dims_last({selection.dim}).write(positions);
}

Outputs select_ranked(const Tensor& self, const Selection& selection, const Layout& layout) {
  require(!is_complex(self.dtype), "complex numbers have no order");
  const Tensor values = Tensor::empty(layout, self.dtype, self.device);
  const Tensor indices = Tensor::empty(layout, DType::Int64, self.device);
  if (self.has_values() && values.numel() > 0) {
    with_ordered_type(self.dtype,
                      [&]<typename T>() { write_selection<T>(self, selection, values, indices); });
  }
  return {values, indices};
}

Outputs sort(const Tensor& self, int64_t dim, bool descending) {
  dim = wrap_dim(dim, self.rank());
  return select_ranked(self, {dim, lane_length(self, dim), descending, true},
                       self.of_copy(MemoryFormat::Preserve));
}

Outputs topk(const Tensor& self, int64_t k, int64_t dim, bool largest, bool sorted) {
  dim = wrap_dim(dim, self.rank());
  require(k >= 0 && k <= lane_length(self, dim), "k is out of range");
  require(self.dtype != DType::Bool, "topk takes no bool tensor");
  Dims sizes = self.sizes;
  if (self.rank() > 0) sizes[dim] = k;
  return select_ranked(self, {dim, self.rank() == 0 ? 1 : k, largest, sorted},
                       Layout::packed(sizes));
}

}  // namespace

void register_sorting(Registry& registry) {
  registry.add("sort.default", sort);
  registry.add("topk.default", topk);
}

}  // namespace conform::oracle
