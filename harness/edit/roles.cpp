#include "harness/edit/roles.h"

#include <algorithm>

#include "core/text.h"

namespace conform {
namespace {

using Words = std::initializer_list<std::string_view>;

bool has_word(const Parameter& parameter, Words words) {
  return std::ranges::find_first_of(parameter.words, words) != parameter.words.end();
}

/// `start_dim` says which dimension, and `head_dim` how long one is.
bool is_about_a_place(const Parameter& parameter) {
  const Words of_a_place{
      "dim",     "dims",    "dimension", "start",  "end",       "first", "last",   "self",
      "other",   "batch",   "cat",       "concat", "stack",     "split", "reduce", "gather",
      "scatter", "softmax", "ragged",    "unroll", "expand",    "src",   "dst",    "sum",
      "norm",    "channel", "seq",       "time",   "reduction", "a",     "b"};
  return std::ranges::all_of(parameter.words, [&](const std::string& word) {
    return std::ranges::count(of_a_place, word) > 0;
  });
}

Role integer_role(const Parameter& parameter) {
  if (has_word(parameter, {"dim", "dims", "dimension"}))
    return is_about_a_place(parameter) ? Role::Dimension : Role::Extent;
  if (has_word(parameter, {"kernel", "stride", "strides", "dilation", "groups", "step", "steps"}))
    return Role::Window;
  if (has_word(parameter, {"mode", "reduction", "normalization", "type"})) return Role::Choice;
  if (has_word(parameter, {"size", "sizes", "blocksize", "shape", "shapes", "length", "lengths",
                           "num", "total", "height", "width", "channels"}) ||
      parameter.name.starts_with("d_"))
    return Role::Extent;
  if (has_word(parameter, {"axis", "axes", "source", "destination"})) return Role::Dimension;
  return has_word(parameter, {"pad", "pads", "padding"}) ? Role::Padding : Role::Other;
}

}  // namespace

Positions positions_in(const Parameter& parameter) {
  if (parameter.type.base != BaseType::Tensor) return Positions::None;
  if (has_word(parameter, {"offsets", "offset", "ptr", "indptr", "rowptr", "csr", "cu", "cumsum"}))
    return Positions::Offsets;
  if (has_word(parameter, {"lengths", "lens", "seqlens", "counts", "sizes", "repeats"}))
    return Positions::Lengths;
  if (has_word(parameter, {"perm", "permute", "permutation", "sorter"}))
    return Positions::Permutation;
  return has_word(parameter, {"index", "indices", "idx", "idxs", "ids", "target", "targets",
                              "label", "labels", "pivots", "seq", "argmax"}) ||
                 parameter.name == "bag_size"
             ? Positions::Indices
             : Positions::None;
}

Role role_of(const Parameter& parameter) {
  if (parameter.type.is_integer()) return integer_role(parameter);
  if (parameter.type.base != BaseType::Tensor) return Role::Other;
  if (has_word(parameter, {"mask", "masks", "condition"})) return Role::Mask;
  return positions_in(parameter) != Positions::None ? Role::Index : Role::Other;
}

bool is_operand(const Parameter& parameter, const TensorSpec& tensor) {
  return !parameter.is_out() && (is_inexact(tensor.dtype) || role_of(parameter) == Role::Other);
}

bool is_internal(const Schema& schema) {
  if (schema.is_custom()) return schema.has_tag("native");
  const std::string_view name = without_prefix(schema.base_name, "aten::");
  return name.starts_with('_') || name.starts_with("native_") || name.starts_with("mkldnn_") ||
         contains(name, "backward") || contains(name, "forward");
}

}  // namespace conform
