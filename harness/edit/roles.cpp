#include "harness/edit/roles.h"

#include <algorithm>

#include "core/text.h"

namespace conform {
namespace {

bool mentions(const Parameter& parameter, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return contains(parameter.name, part); });
}

Role integer_role(const Parameter& parameter) {
  if (mentions(parameter, {"kernel", "stride", "dilation", "groups", "step"})) return Role::Window;
  if (mentions(parameter, {"mode", "reduction", "normalization", "_type"})) return Role::Choice;
  if (mentions(parameter, {"size", "shape", "length", "embed_dim", "num_"})) return Role::Extent;
  if (mentions(parameter, {"dim", "axis", "axes", "source", "destination"})) return Role::Dimension;
  return mentions(parameter, {"pad"}) ? Role::Padding : Role::Other;
}

}  // namespace

Role role_of(const Parameter& parameter) {
  if (parameter.type.is_integer()) return integer_role(parameter);
  if (parameter.type.base != BaseType::Tensor) return Role::Other;
  if (mentions(parameter, {"mask", "condition"})) return Role::Mask;
  const bool is_index =
      mentions(parameter, {"index", "indices", "idx", "ids", "offset", "lengths", "target", "label",
                           "pivots", "repeats", "sorter", "batch_sizes", "bag_size", "seq"});
  return is_index ? Role::Index : Role::Other;
}

bool is_operand(const Parameter& parameter, const TensorSpec& tensor) {
  return !parameter.is_out() && (is_inexact(tensor.dtype) || role_of(parameter) == Role::Other);
}

bool is_internal(const Schema& schema) {
  const std::string_view name = without_prefix(schema.base_name, "aten::");
  return schema.base_name.starts_with("aten::") &&
         (name.starts_with('_') || name.starts_with("native_") || name.starts_with("mkldnn_") ||
          contains(name, "backward") || contains(name, "forward"));
}

}  // namespace conform
