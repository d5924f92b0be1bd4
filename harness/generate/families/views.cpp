#include <algorithm>

#include "harness/edit/tensor_edits.h"
#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// Sets `self` to any tensor of these sizes, or for a backward tells it the sizes.
Operands draw_source(Draw& draw, Call& call, const Dims& sizes) {
  const Operands operands{draw, call, draw.dtype()};
  operands.set({"self"}, sizes);
  set_if_present(call, "input_sizes", sizes);
  return operands;
}

/// Sets the tensor that a scatter writes into a view, or that a backward gets for it.
void draw_part(const Operands& whole, const Dims& sizes) {
  const DType dtype = whole.draw.chance(10) ? whole.draw.dtype() : whole.dtype;
  Operands{whole.draw, whole.call, dtype}.set({"src", "grad_output", "grad_in"}, sizes);
}

std::int64_t draw_dim(Draw& draw, Call& call, std::int64_t rank) {
  const std::int64_t dim = draw.dim(rank);
  call[has(call, "dimension") ? "dimension" : "dim"] = dim;
  return dim;
}

void any_tensor(Draw& draw, Call& call) {
  const Dims shape = draw.shape(has(call, "dim") ? 1 : 0);
  draw_source(draw, call, shape);
  if (has(call, "dim")) draw_dim(draw, call, std::ssize(shape));
  set_if_present(call, "memory_format",
                 draw.pick({"contiguous_format", "channels_last", "channels_last_3d"}));
}

void single_element(Draw& draw, Call& call) {
  draw_source(draw, call, draw.chance(10) ? draw.shape() : Dims(draw.between(0, 3), 1));
}

void expansion(Draw& draw, Call& call) {
  Dims target = draw.shape();
  const Dims sizes = draw.broadcastable_to(draw.broadcastable_to(target));
  for (std::size_t dim = target.size() - sizes.size(); dim < target.size(); ++dim) {
    if (draw.chance(20)) target[dim] = -1;
  }
  draw_source(draw, call, sizes);
  call["size"] = target;
  set_if_present(call, "implicit", draw.chance(10));
}

/// The same elements, with dimensions split, merged and of size 1 added or dropped.
Dims regrouped(Draw& draw, const Dims& sizes, bool merges) {
  Dims result;
  for (std::int64_t size : sizes) {
    if (draw.chance(10)) result.push_back(1);
    const std::int64_t factor = draw.pick({2, 3, 4});
    if (size % factor == 0 && draw.chance(40)) {
      result.push_back(factor);
      size /= factor;
    }
    if (merges && !result.empty() && draw.chance(60)) {
      result.back() *= size;
    } else if (size != 1 || !draw.chance(50)) {
      result.push_back(size);
    }
  }
  if (draw.chance(12)) result.push_back(1);
  return result;
}

/// `percent_plain` is for operators that cannot merge the dimensions of every layout.
Family reshaping(int percent_plain) {
  return [percent_plain](Draw& draw, Call& call) {
    const Dims shape = draw.shape();
    draw_source(draw, call, shape);
    const bool merges = draw.chance(55);
    Dims target = regrouped(draw, shape, merges);
    if (merges && draw.chance(percent_plain)) {
      call["self"] = with_plain_layout(call["self"].as<TensorSpec>());
      if (draw.chance(20)) std::ranges::reverse(target);
    }
    if (draw.chance(element_count(shape) == 0 ? 15 : 35)) {
      target = with_size_at(target, draw.dim(std::ssize(target)), -1);
    }
    call[has(call, "shape") ? "shape" : "size"] = target;
  };
}

/// Elements of another width come from whole, adjacent elements of the last dimension.
void reinterpretation(Draw& draw, Call& call) {
  const DType from = draw.dtype();
  // Most bytes are no valid bool.
  const DType to = draw.dtype(DTypes::Numeric);
  const bool keeps_width = byte_size(from) == byte_size(to);
  Dims shape = draw.shape(keeps_width ? 0 : 1, 4);
  if (byte_size(to) > byte_size(from)) shape.back() = draw.size() * byte_size(to) / byte_size(from);
  const TensorSpec self = draw.tensor(from, shape);
  call["self"] = keeps_width || draw.chance(25) ? self : with_plain_layout(self);
  call["dtype"] = to;
}

/// Any sizes and strides that stay inside the storage.
void striding(Draw& draw, Call& call) {
  draw_source(draw, call, draw.shape());
  const auto& self = call["self"].as<TensorSpec>();
  std::int64_t offset = self.offset;
  if (draw.chance(50)) call["storage_offset"] = offset = draw.between(0, self.storage_size() / 2);
  std::int64_t room = self.storage_size() - offset - 1;
  Dims sizes = draw.shape(0, 4);
  if (room < 0) sizes.push_back(0);
  Dims strides(sizes.size());
  for (const std::int64_t dim : draw.permutation(std::ssize(sizes))) {
    const std::int64_t steps = std::max<std::int64_t>(sizes[dim] - 1, 0);
    const std::int64_t most = steps == 0 ? 9 : std::max<std::int64_t>(room, 0) / steps;
    strides[dim] = draw.chance(40) ? std::min<std::int64_t>(most, 1) : draw.between(0, most);
    room -= steps * strides[dim];
  }
  call["size"] = sizes;
  call["stride"] = strides;
}

void permuting(Draw& draw, Call& call) {
  const Dims shape = draw.shape();
  draw_source(draw, call, shape);
  call["dims"] = draw.dims(std::ssize(shape), std::ssize(shape));
}

void squeezing(Draw& draw, Call& call) {
  Dims shape = draw.shape();
  for (std::int64_t& size : shape) {
    if (draw.chance(35)) size = 1;
  }
  draw_source(draw, call, shape);
  if (!has(call, "dim")) return;
  const auto rank = std::ssize(shape);
  if (type_of(call, "dim").list) {
    call["dim"] = draw.dims(rank, draw.between(0, std::max<std::int64_t>(rank, 1)));
  } else {
    draw_dim(draw, call, rank);
  }
}

void unsqueezing(Draw& draw, Call& call) {
  const Dims shape = draw.shape();
  draw_source(draw, call, shape);
  draw_dim(draw, call, std::ssize(shape) + 1);
}

void selecting(Draw& draw, Call& call) {
  Dims shape = draw.shape(1);
  const std::int64_t dim = from_front(draw_dim(draw, call, std::ssize(shape)), shape);
  shape[dim] = std::max<std::int64_t>(shape[dim], 1);
  const Operands whole = draw_source(draw, call, shape);
  call["index"] = draw.dim(shape[dim]);
  shape.erase(shape.begin() + dim);
  draw_part(whole, shape);
}

/// Sets one end of a slice in any of its spellings: left open, from the back, or out of range.
void spell_bound(Draw& draw, Call& call, std::string_view name, std::int64_t position,
                 std::int64_t size) {
  const bool is_open = position == (name == "start" ? 0 : size);
  if (is_open && type_of(call, name).optional && !draw.chance(60)) return;
  if (position == size && draw.chance(40)) {
    call[name] = draw.chance(50) ? INT64_MAX : size + 2;
  } else if (position == 0 && draw.chance(15)) {
    call[name] = -size - 2;
  } else {
    call[name] = position < size && draw.chance(30) ? position - size : position;
  }
}

void slicing(Draw& draw, Call& call) {
  const Dims shape = draw.shape(1);
  const Operands whole = draw_source(draw, call, shape);
  const std::int64_t dim = draw_dim(draw, call, std::ssize(shape));
  const std::int64_t size = size_at(shape, dim);
  const bool is_anywhere = draw.chance(15);
  const std::int64_t start = draw.between(0, is_anywhere ? size : size / 2);
  const std::int64_t end = size - draw.between(0, is_anywhere ? size : (size - start) / 2);
  spell_bound(draw, call, "start", start, size);
  spell_bound(draw, call, "end", end, size);
  const std::int64_t step = draw.pick({1, 1, 1, 2, 2, 3, 9});
  call["step"] = step;
  const std::int64_t count = (std::max<std::int64_t>(end - start, 0) + step - 1) / step;
  draw_part(whole, with_size_at(shape, dim, count));
}

void diagonal(Draw& draw, Call& call) {
  const Dims shape = draw.shape(2);
  const Operands whole = draw_source(draw, call, shape);
  const Dims dims = draw.dims(std::ssize(shape), 2);
  const std::int64_t offset = draw.pick({0, 0, 1, -1, 2, -2, 7, -7});
  call["dim1"] = dims[0];
  call["dim2"] = dims[1];
  call["offset"] = offset;
  const std::int64_t rows = size_at(shape, dims[0]) + std::min<std::int64_t>(offset, 0);
  const std::int64_t columns = size_at(shape, dims[1]) - std::max<std::int64_t>(offset, 0);
  Dims part = with_size_at(with_size_at(shape, dims[0], -1), dims[1], -1);
  std::erase(part, -1);
  part.push_back(std::max<std::int64_t>(std::min(rows, columns), 0));
  draw_part(whole, part);
}

void unfolding(Draw& draw, Call& call) {
  const Dims shape = draw.shape(is_backward(call) ? 1 : 0, 4);
  const Operands whole = draw_source(draw, call, shape);
  const std::int64_t dim = draw_dim(draw, call, std::ssize(shape));
  const std::int64_t length = size_at(shape, dim);
  const std::int64_t size = std::min<std::int64_t>(draw.size(), length);
  const std::int64_t step = draw.between(1, 3);
  call["size"] = size;
  call["step"] = step;
  draw_part(whole, joined(with_size_at(shape, dim, (length - size) / step + 1), {size}));
}

void splitting(Draw& draw, Call& call) {
  const Dims shape = draw.shape(1);
  draw_source(draw, call, shape);
  std::int64_t rest = size_at(shape, draw_dim(draw, call, std::ssize(shape)));
  Dims pieces(draw.between(0, 3));
  for (std::int64_t& piece : pieces) {
    piece = draw.between(0, rest);
    rest -= piece;
  }
  if (rest > 0 || !draw.chance(50)) pieces.push_back(rest);
  call["split_sizes"] = pieces;
}

}  // namespace

void add_view_families(Families& families) {
  families.add({"alias", "alias_copy", "sym_size", "sym_stride", "sym_numel", "sym_storage_offset",
                "sym_is_contiguous"},
               any_tensor);
  families.add({"_local_scalar_dense"}, single_element);
  families.add({"expand", "expand_copy"}, expansion);
  families.add({"view", "_unsafe_view"}, reshaping(60));
  families.add({"reshape", "view_copy"}, reshaping(0));
  families.add({"view.dtype", "view_copy.dtype"}, reinterpretation);
  families.add({"as_strided", "as_strided_copy"}, striding);
  families.add({"permute", "permute_copy"}, permuting);
  families.add({"squeeze", "squeeze_copy"}, squeezing);
  families.add({"unsqueeze", "unsqueeze_copy"}, unsqueezing);
  families.add({"select", "select_copy", "select_scatter", "select_backward"}, selecting);
  families.add({"slice", "slice_copy", "slice_scatter", "slice_backward"}, slicing);
  families.add({"diagonal", "diagonal_copy", "diagonal_scatter", "diagonal_backward"}, diagonal);
  families.add({"unfold", "unfold_copy", "unfold_backward"}, unfolding);
  families.add({"split_with_sizes", "split_with_sizes_copy", "unsafe_split_with_sizes"}, splitting);
}

}  // namespace conform
