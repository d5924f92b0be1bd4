#pragma once

#include "harness/generate/families/families.h"

// What several families share.

namespace conform {

/// Overloads that play the same part often name it differently.
using Names = std::initializer_list<std::string_view>;

/// Fills the tensor arguments of a call that have one dtype.
struct Operands {
  Draw& draw;
  Call& call;
  DType dtype;

  /// A tensor for each of these arguments that the overload has.
  void set(Names names, const Dims& sizes) const;
  /// The same, with values from `low` to `high`.
  void set_between(Names names, const Dims& sizes, double low, double high) const;
  /// The same with these values, and laid out as a forward pass returns what it saves.
  void set_saved(Names names, const Dims& sizes, const std::vector<double>& values) const;
  void set_saved_between(std::string_view name, const Dims& sizes, double low, double high) const;
  /// Now and then None, if the argument is optional. Returns whether it holds a tensor.
  bool maybe_omit(std::string_view name) const;
};

/// Sets each of these flags that the overload has, half of the time.
void draw_flags(Draw& draw, Call& call, Names names);
/// For kernels that refuse other layouts: makes all tensors contiguous, in most calls.
void make_mostly_plain(Draw& draw, Call& call);
/// For kernels that lack some dtypes: mostly `usual`, and now and then the wider set.
DTypes mostly(Draw& draw, DTypes usual, DTypes wider);
/// For kernels that have little else: the family's calls, most of them in float32.
Family mostly_float32(const Family& family);
const Type& type_of(const Call& call, std::string_view argument);
/// The 2 of "avg_pool2d"; 0 if the operator's name has no such number.
std::int64_t spatial_rank(const Call& call);
bool is_backward(const Call& call);

Dims joined(Dims front, const Dims& back);
/// A dimension counted from the front; 0 for a tensor without dimensions.
std::int64_t from_front(std::int64_t dim, const Dims& sizes);
/// A tensor without dimensions counts as one of a single element.
std::int64_t size_at(const Dims& sizes, std::int64_t dim);
Dims with_size_at(Dims sizes, std::int64_t dim, std::int64_t size);

/// The length of a sum: mostly tiny, now and then near a vector width, or several hundred.
std::int64_t inner_size(Draw& draw);
/// A shape in which one size is now and then several hundred.
Dims shape_to_reduce(Draw& draw, std::int64_t least_rank = 0, std::int64_t most_rank = 6);
/// Small, and seldom 0.
std::int64_t batch_size(Draw& draw);
/// At least 1. Now and then near a vector width, if that many planes of `plane` elements are cheap.
std::int64_t channel_count(Draw& draw, std::int64_t plane);
/// The sizes in front of an image's own: a batch and channels, or where allowed channels alone.
Dims batch_and_channels(Draw& draw, const Dims& image, bool may_be_unbatched);

/// int64, and now and then int32.
DType index_dtype(Draw& draw);
/// With values from 0 to below `count`.
TensorSpec indices_below(Draw& draw, DType dtype, const Dims& sizes, std::int64_t count);
/// With a drawn layout that keeps every one of these values.
TensorSpec tensor_holding(Draw& draw, DType dtype, const Dims& sizes, const Dims& values);
/// With few, many or nothing but zeros.
TensorSpec tensor_with_zeros(Draw& draw, DType dtype, const Dims& sizes);

}  // namespace conform
