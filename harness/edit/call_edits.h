#pragma once

#include <functional>

#include "core/call.h"

namespace conform {

// Edits that change all arguments of a call in step, so that a valid call tends to stay valid.

using SizeMap = std::function<std::int64_t(std::int64_t)>;

/// Which integer arguments follow the sizes of the tensors.
enum class Follow { Nothing, Extents, SymInts };

/// Gives every size of every tensor its image, and so too the integers that follow them.
Call with_mapped_sizes(Call call, const SizeMap& map, Follow follow);
Call with_size_replaced(const Call& call, std::int64_t from, std::int64_t to, Follow follow);

/// A dimension that several tensors share: counted from the front, or if negative from the back.
/// Tensors of lower rank than `least_rank` have no part in it.
struct Axis {
  std::int64_t position;
  std::int64_t least_rank = 0;

  std::optional<std::size_t> in(std::int64_t rank) const;
};

/// Also renumbers `dim` arguments and shortens lists of sizes.
Call without_axis(Call call, Axis axis);
/// Cuts the tensors that have `size` elements along the axis, and lists of sizes with them.
Call with_axis_narrowed(Call call, Axis axis, std::int64_t size, std::int64_t start,
                        std::int64_t length);
/// Tensors and dtype arguments alike.
Call with_dtype_replaced(Call call, DType from, DType to);
/// Tensors and device arguments alike.
Call on_device(Call call, Device device);
/// Of the tensors that require a gradient.
Call with_gradient(Call call, Gradient gradient);
bool is_all_on_cpu(const Call& call);

/// Calls `visit` on each value, and each item of a list, with its parameter.
void for_each_value(Call& call, const std::function<void(const Parameter&, Value&)>& visit);
void for_each_value(const Call& call,
                    const std::function<void(const Parameter&, const Value&)>& visit);

/// The sizes that occur in its tensors, each once, in order of appearance.
Dims distinct_sizes(const Call& call);
std::int64_t highest_rank(const Call& call);
/// The most elements, or storage, that one of its tensors has.
std::int64_t largest_tensor(const Call& call);
bool has_empty_tensor(const Call& call);
/// Tensors that had the same sizes still have, and a vector as long as another tensor's first,
/// second or last dimension still is. Where nothing checks a call, this keeps it making sense.
bool keeps_ties(const Call& before, const Call& after);
/// Every SameAs still names a tensor.
bool repeats_are_sound(const Call& call);

}  // namespace conform
