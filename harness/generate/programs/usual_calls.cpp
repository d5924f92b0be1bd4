#include "harness/generate/programs/usual_calls.h"

#include <algorithm>

#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

std::int64_t some_dim(Draw& draw, const Held& x) { return draw.between(0, x.tensor.rank() - 1); }

std::int64_t size_of(const Held& x, std::int64_t dim) {
  return x.tensor.rank() == 0 ? 1 : x.tensor.sizes[dim];
}

/// Compilers fold the first of these, and may compute with the last in too few bits.
Scalar some_number(Draw& draw, DType dtype) {
  if (dtype == DType::Int64 && draw.chance(35))
    return draw.pick<std::int64_t>({1 << 30, INT32_MAX, INT32_MIN, std::int64_t{1} << 32});
  return draw.chance(is_inexact(dtype) ? 45 : 80) ? Scalar(draw.pick({1, 0, 2, -1, 3}))
                                                  : Scalar(draw.pick({1.0, 0.0, 0.5, -1.0, 2.5}));
}

bool add_slice(Growth& g, const Held& x, std::int64_t dim, std::int64_t start, std::int64_t end,
               std::int64_t step = 1) {
  return g.add("slice.Tensor",
               {{"self", x.use()}, {"dim", dim}, {"start", start}, {"end", end}, {"step", step}});
}

bool add_reordering_view(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  const std::int64_t dim = some_dim(draw, x);
  const std::int64_t other =
      (dim + draw.between(1, 2)) % std::max<std::int64_t>(x.tensor.rank(), 1);
  switch (draw.weighted({40, 35, 10, 8, 7})) {
    case 0:
      return g.add("transpose.int", {{"self", x.use()}, {"dim0", dim}, {"dim1", other}});
    case 1:
      return g.add("permute.default",
                   {{"self", x.use()}, {"dims", draw.permutation(x.tensor.rank())}});
    case 2:
      return g.add("unsqueeze.default",
                   {{"self", x.use()}, {"dim", draw.between(0, x.tensor.rank())}});
    case 3:
      return g.add("squeeze.dims", {{"self", x.use()}, {"dim", Dims{dim}}});
    default:
      return g.add("diagonal.default", {{"self", x.use()}, {"offset", draw.between(-1, 1)}});
  }
}

bool add_partial_view(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  const std::int64_t dim = some_dim(draw, x);
  const std::int64_t size = size_of(x, dim);
  const std::int64_t start = draw.between(0, size / 2);
  const std::int64_t end = draw.between(start + 1, size);
  switch (draw.weighted({55, 25, 12, 8})) {
    case 0:
      return add_slice(g, x, dim, start, end, draw.pick({1, 1, 2}));
    case 1:
      return g.add("select.int", {{"self", x.use()}, {"dim", dim}, {"index", start}});
    case 2:
      return g.add("split_with_sizes.default",
                   {{"self", x.use()}, {"split_sizes", Dims{end, size - end}}, {"dim", dim}});
    default:
      return g.add("unfold.default", {{"self", x.use()},
                                      {"dimension", dim},
                                      {"size", end - start},
                                      {"step", draw.between(1, 3)}});
  }
}

bool add_reshaping_view(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  Dims sizes = x.tensor.sizes;
  if (draw.chance(25)) {
    sizes.insert(sizes.begin(), 1);
    for (std::int64_t& size : sizes) size = size == 1 ? draw.between(1, 3) : size;
    return g.add("expand.default", {{"self", x.use()}, {"size", sizes}});
  }
  const std::int64_t size = size_of(x, some_dim(draw, x));
  sizes = draw.pick<Dims>({{-1}, {size, -1}, {-1, size}, {2, -1}, {sizes.rbegin(), sizes.rend()}});
  return g.add("view.default", {{"self", x.use()}, {"size", sizes}}) ||
         g.add("reshape.default", {{"self", x.use()}, {"shape", sizes}});
}

/// It reads only the tensor's own elements, since nothing says what lies between them.
bool add_storage_view(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  const TensorSpec& tensor = x.tensor;
  if (!draw.options().sees_storage || tensor.numel() < 2) return false;
  if (draw.chance(35) && tensor.dtype != DType::Bool) {
    // Bits that were integers could be a NaN.
    const DType dtype = draw.pick({DType::Int32, DType::Int16, DType::Int64, DType::UInt8});
    return g.add("view.dtype", {{"self", x.use()}, {"dtype", dtype}});
  }
  Dims sizes = tensor.sizes;
  Dims strides = tensor.strides;
  for (std::int64_t& size : sizes) size = draw.between((size + 1) / 2, size);
  if (tensor.storage_size() - tensor.offset == tensor.numel() && x.is_writable && draw.chance(60)) {
    const std::int64_t rows = draw.between(1, 2);
    const std::int64_t columns = draw.between(1, tensor.numel() / rows);
    sizes = {rows, columns};
    strides = draw.chance(50) ? Dims{columns, 1} : Dims{1, rows};
  }
  return g.add(draw.chance(70) ? "as_strided.default" : "as_strided_copy.default",
               {{"self", x.use()}, {"size", sizes}, {"stride", strides}});
}

bool add_copy(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  if (draw.chance(35)) {
    return g.add("clone.default",
                 {{"self", x.use()},
                  {"memory_format", draw.chance(50) ? Value("contiguous_format") : Value()}});
  }
  using enum DType;
  // A float that a narrow integer cannot hold has no defined image in it.
  const DType narrow = is_inexact(x.tensor.dtype) ? Int32 : draw.pick({Int8, UInt8, Int16});
  return g.add("_to_copy.default", {{"self", x.use()},
                                    {"dtype", draw.pick({Float32, Float32, Float16, BFloat16,
                                                         Float64, Int64, Int32, Bool, narrow})}});
}

bool add_reduction(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  const std::int64_t dim = draw.dim(x.tensor.rank());
  const bool keeps = draw.chance(30);
  switch (x.is_open ? 3 : draw.weighted({45, 22, 18, 15})) {
    case 0:
      return g.add(draw.pick({"sum.dim_IntList", "sum.dim_IntList", "mean.dim", "amax.default",
                              "amin.default"}),
                   {{"self", x.use()}, {"dim", Dims{dim}}, {"keepdim", keeps}});
    case 1: {
      const Value along = draw.chance(50) ? Value(dim) : Value();
      return g.add(draw.pick({"argmax.default", "argmin.default"}),
                   {{"self", x.use()}, {"dim", along}});
    }
    case 2:
      return g.add(draw.pick({"cumsum.default", "cumsum.default", "softmax.int"}),
                   {{"self", x.use()}, {"dim", dim}});
    default:
      return g.add("sum.default", {{"self", x.use()}});
  }
}

bool add_product(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  const TensorSpec& left = x.tensor;
  if (left.rank() < 2 || left.rank() > 3 || !is_floating(left.dtype)) return false;
  const std::int64_t columns = draw.chance(25) ? draw.vector_length() : draw.size(1);
  Dims sizes = left.sizes;
  sizes.end()[-2] = sizes.back();
  sizes.back() = columns;
  const TensorSpec right = draw.tensor(left.dtype, sizes);
  const TensorSpec bias = draw.tensor(left.dtype, {columns});
  const bool is_added =
      left.rank() == 2 && draw.chance(30)
          ? g.add("addmm.default", {{"self", bias}, {"mat1", x.use()}, {"mat2", right}})
          : g.add(left.rank() == 2 ? "mm.default" : "bmm.default",
                  {{"self", x.use()}, {"mat2", right}});
  if (is_added && draw.chance(35)) g.add("add.Tensor", {{"self", g.last()}, {"other", bias}});
  if (is_added && draw.chance(35)) add_unary(g, Held(g.held.back()));
  return is_added;
}

bool add_rearrangement(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  const std::int64_t dim = some_dim(draw, x);
  if (x.tensor.rank() == 0) return false;
  switch (draw.weighted({35, 35, 15, 15})) {
    case 0: {
      const Value other =
          draw.chance(40) ? Value(x.use()) : draw.tensor(x.tensor.dtype, x.tensor.sizes);
      return g.add("cat.default", {{"tensors", Value::List{x.use(), other}}, {"dim", dim}});
    }
    case 1: {
      Dims pad(2 * draw.between(1, std::min<std::int64_t>(x.tensor.rank(), 2)));
      for (std::int64_t& one : pad) one = draw.pick({0, 0, 0, 1, 2, 3, -1, -2});
      return g.add("constant_pad_nd.default",
                   {{"self", x.use()}, {"pad", pad}, {"value", draw.pick({0, 0, 1})}});
    }
    case 2:
      return g.add("flip.default", {{"self", x.use()}, {"dims", Dims{dim}}});
    default: {
      const auto last = static_cast<double>(size_of(x, dim) - 1);
      const TensorSpec index = draw.tensor_between(DType::Int64, {draw.size(1)}, 0, last);
      return g.add("index_select.default", {{"self", x.use()}, {"dim", dim}, {"index", index}});
    }
  }
}

bool add_size_from_data(Growth& g, const Held& x) {
  if (g.draw.chance(50)) return g.add("nonzero.default", {{"self", x.use()}});
  return g.add("masked_select.default",
               {{"self", x.use()}, {"mask", g.draw.tensor(DType::Bool, x.tensor.sizes)}});
}

bool add_use_of_a_size(Growth& g, const Held& x) {
  if (!add_number_from_size(g, x, false)) return false;
  const SameAs number = g.last();
  switch (g.draw.below(3)) {
    case 0:
      return g.add("arange.default", {{"end", number}});
    case 1:
      return g.add("slice.Tensor",
                   {{"self", x.use()}, {"dim", some_dim(g.draw, x)}, {"end", number}});
    default:
      return g.add("reshape.default", {{"self", x.use()}, {"shape", Value::List{number, -1}}});
  }
}

}  // namespace

bool add_unary(Growth& g, const Held& x) {
  return g.add(
      g.draw.pick({"relu.default", "relu.default", "neg.default", "abs.default", "sigmoid.default",
                   "tanh.default", "sin.default", "floor.default", "gelu.default", "exp.default"}),
      {{"self", x.use()}});
}

bool add_number_from_size(Growth& g, const Held& x, bool may_be_float) {
  Draw& draw = g.draw;
  if (g.room() < 2 || !g.add("sym_size.int", {{"self", x.use()}, {"dim", some_dim(draw, x)}}))
    return false;
  while (g.room() > 1 && draw.chance(55)) {
    const char* op = draw.pick({"add.int", "sub.int", "mul.int", "floordiv.int", "remainder.int"});
    const int other = draw.pick({2, 3, 4, -2});
    if (!g.add(op, {{"a", g.last()}, {"b", other}}) || draw.chance(50)) break;
  }
  if (may_be_float && g.room() > 1 && draw.chance(60)) g.add("Float.int", {{"a", g.last()}});
  return true;
}

bool add_binary(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  const DType dtype = x.tensor.dtype;
  Value other = some_number(draw, dtype);
  const std::size_t how =
      x.is_open ? 0 : draw.weighted({35, 43, g.room() > 1 ? 14 : 0, g.room() > 1 ? 14 : 0});
  if (how == 1) other = g.operand_beside(x);
  if (how == 2 && add_constructor(g, dtype, draw.broadcastable_to(x.tensor.sizes)))
    other = g.last();
  if (how == 3 && add_number_from_size(g, x, true)) other = g.last();
  const char* op =
      how == 1 || how == 2
          ? draw.pick({"add.Tensor", "add.Tensor", "mul.Tensor", "mul.Tensor", "sub.Tensor",
                       "div.Tensor", "maximum.default", "gt.Tensor", "eq.Tensor"})
          : draw.pick({"add.Tensor", "add.Tensor", "mul.Tensor", "mul.Tensor", "sub.Tensor",
                       "div.Tensor", "gt.Scalar", "mul.Scalar"});
  return g.add(op, {{"self", x.use()}, {"other", other}});
}

bool add_write(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  if (!draw.options().writes) return false;
  const Scalar number = draw.pick({2, 1, 0});
  switch (draw.weighted({35, 25, 20, 20})) {
    case 0:
      return g.add(draw.pick({"add_.Tensor", "mul_.Tensor"}),
                   {{"self", x.use()}, {"other", number}});
    case 1:
      return g.add("copy_.default", {{"self", x.use()}, {"src", g.operand_beside(x, false)}});
    case 2:
      return g.add("add_.Tensor", {{"self", x.use()}, {"other", g.operand_beside(x, false)}});
    default:
      return g.add("fill_.Scalar", {{"self", x.use()}, {"value", number}});
  }
}

std::optional<SameAs> add_overlapping_parts(Growth& g, const Held& x) {
  const std::int64_t dim = some_dim(g.draw, x);
  const std::int64_t size = size_of(x, dim);
  if (g.room() < 4 || size < 3) return std::nullopt;
  const std::int64_t from = g.draw.between(0, 1);
  if (!add_slice(g, x, dim, from, size - 1 + from) || !g.add("clone.default", {{"self", g.last()}}))
    return std::nullopt;
  const SameAs copy = g.last();
  return add_slice(g, x, dim, 1 - from, size - from) ? std::optional(copy) : std::nullopt;
}

bool add_write_through_a_view(Growth& g, const Held& x) {
  Draw& draw = g.draw;
  if (!draw.options().writes || g.room() < 2 || !x.is_writable) return false;
  if (const auto source = draw.chance(45) ? add_overlapping_parts(g, x) : std::nullopt)
    return g.add("copy_.default", {{"self", g.last()}, {"src", *source}});
  const bool has_view = draw.chance(70) ? add_partial_view(g, x) : add_reordering_view(g, x);
  return has_view && add_write(g, Held(g.held.back()));
}

bool add_constructor(Growth& g, DType dtype, const Dims& sizes) {
  if (sizes.size() == 1 && dtype != DType::Bool && g.draw.chance(55))
    return g.add("arange.default", {{"end", sizes[0]}, {"dtype", dtype}});
  return g.add("full.default",
               {{"size", sizes}, {"fill_value", some_number(g.draw, dtype)}, {"dtype", dtype}});
}

bool add_usual_calls(Growth& growth, const Held& x) {
  constexpr bool (*kKinds[])(Growth&, const Held&){
      add_unary,           add_binary,        add_reduction,      add_copy,
      add_reordering_view, add_partial_view,  add_reshaping_view, add_storage_view,
      add_product,         add_rearrangement, add_write,          add_write_through_a_view,
      add_size_from_data,  add_use_of_a_size};
  // A size that depends on data must not become a constant of the program.
  const std::size_t kind =
      x.is_open ? growth.draw.below(4)
                : growth.draw.weighted({8, 20, 13, 8, 11, 5, 6, 6, 9, 7, 7, 9, 1, 2});
  return kKinds[kind](growth, x);
}

}  // namespace conform
