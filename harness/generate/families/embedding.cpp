#include <algorithm>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

enum BagMode { kSum, kMean, kMax };

/// Sets the table and what refers to its rows. Returns its sizes.
Dims draw_table(const Operands& operands) {
  Draw& draw = operands.draw;
  Call& call = operands.call;
  const std::int64_t rows = draw.size(1);
  Dims sizes{rows, draw.chance(10) ? draw.pick({8, 17, 32, 65}) : draw.size()};
  operands.set({"weight"}, sizes);
  set_if_present(call, "num_weights", rows);
  if (has(call, "padding_idx")) {
    const Value unused = type_of(call, "padding_idx").optional ? Value() : -1;
    call["padding_idx"] = draw.chance(45) ? draw.between(0, rows - 1) : unused;
  }
  set_if_present(call, "scale_grad_by_freq", draw.chance(30));
  // A sparse gradient is not a result that can be compared.
  set_if_present(call, "sparse", !is_backward(call) && draw.chance(15));
  return sizes;
}

void lookup(Draw& draw, Call& call) {
  const Operands operands{draw, call,
                          draw.dtype(is_backward(call) ? DTypes::Floating : DTypes::Any)};
  const Dims table = draw_table(operands);
  const Dims indices = table[1] < 8 ? shape_to_reduce(draw, 0, 3) : Dims{draw.size()};
  call["indices"] = indices_below(draw, index_dtype(draw), indices, table[0]);
  operands.set({"grad_output", "grad"}, joined(indices, {table[1]}));
}

/// What the forward pass saves about bags of these sizes.
void draw_saved_bags(const Operands& saved, const Dims& bag_sizes, const Dims& table) {
  std::vector<double> bag_of_index;
  for (std::size_t bag = 0; bag < bag_sizes.size(); ++bag) {
    bag_of_index.insert(bag_of_index.end(), bag_sizes[bag], static_cast<double>(bag));
  }
  const auto bags = std::ssize(bag_sizes);
  saved.set_saved({"offset2bag"}, {std::ssize(bag_of_index)}, bag_of_index);
  saved.set_saved({"bag_size"}, {bags}, {bag_sizes.begin(), bag_sizes.end()});
  saved.set_saved_between("maximum_indices", {bags, table[1]}, 0,
                          static_cast<double>(table[0] - 1));
}

void bags(Draw& draw, Call& call) {
  const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
  const Dims table = draw_table(operands);
  Dims bag_sizes(draw.size());
  Dims offsets;
  std::int64_t count = 0;
  for (std::int64_t& size : bag_sizes) {
    offsets.push_back(count);
    size = draw.chance(15) ? 0 : count < 20 ? inner_size(draw) : 1;
    count += size;
  }
  if (has(call, "include_last_offset") && draw.chance(40)) {
    call["include_last_offset"] = true;
    offsets.push_back(count);
  }
  const DType dtype = index_dtype(draw);
  call["indices"] = indices_below(draw, dtype, {count}, table[0]);
  const DType offset_dtype = !is_backward(call) && draw.chance(15) ? index_dtype(draw) : dtype;
  set_if_present(call, "offsets",
                 tensor_holding(draw, offset_dtype, {std::ssize(offsets)}, offsets));
  // Only a sum can be weighted, and the one overload without weights computes their gradient.
  const BagMode mode =
      has(call, "per_sample_weights") ? draw.pick({kSum, kSum, kMean, kMax}) : kSum;
  call["mode"] = static_cast<int>(mode);
  if (mode == kSum && draw.chance(50)) operands.set({"per_sample_weights"}, {count});
  if (!is_backward(call)) return;
  operands.set({"grad"}, {std::ssize(bag_sizes), table[1]});
  draw_saved_bags({draw, call, dtype}, bag_sizes, table);
}

}  // namespace

void add_embedding_families(Families& families) {
  families.add({"embedding", "embedding_backward", "embedding_dense_backward"}, lookup);
  families.add(
      {"embedding_bag", "_embedding_bag", "_embedding_bag_forward_only", "_embedding_bag_backward",
       "_embedding_bag_dense_backward", "_embedding_bag_per_sample_weights_backward"},
      bags);
}

}  // namespace conform
