#include "harness/generate/guess.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/argument.h"
#include "core/text.h"
#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/generate/positions.h"

namespace conform {
namespace {

/// PyTorch's usual words for string arguments, by the argument's name.
const std::map<std::string_view, std::vector<std::string>> kWords{
    {"reduce", {"sum", "mean", "prod", "amax", "amin", "add", "multiply", "max", "min"}},
    {"reduction", {"mean", "sum", "none", "max", "min"}},
    {"rounding_mode", {"floor", "trunc"}},
    {"approximate", {"none", "tanh"}},
    {"norm", {"backward", "forward", "ortho"}},
    {"mode",
     {"constant", "reflect", "replicate", "circular", "reduced", "complete", "r", "nearest",
      "bilinear", "sum", "mean", "max"}},
    {"pad_mode", {"reflect", "constant", "replicate", "circular"}},
    {"padding", {"valid", "same"}},
    {"padding_side", {"right", "left"}},
    {"interpolation", {"linear", "lower", "higher", "midpoint", "nearest"}},
    {"side", {"left", "right"}},
    {"indexing", {"ij", "xy"}},
    {"UPLO", {"L", "U"}},
    {"ord", {"fro", "nuc"}},
    {"p", {"fro", "nuc"}},
    {"driver", {"gels", "gelsy", "gelsd", "gelss"}},
    {"equation", {"ij->ji", "ij,jk->ik", "...i,...i->...", "ii->i", "i,j->ij"}}};

}  // namespace

Guesser::Guesser(Draw& draw, const Hints& hints)
    : draw_(draw),
      hints_(hints),
      dtype_(draw.dtype(draw.chance(45) ? DTypes::Any : DTypes::Wide)),
      sizes_(draw.shape()),
      uniform_(draw.chance(35)),
      tensors_in_list_(draw.between(1, 3)) {
  if (!sizes_.empty() && !hints.numbers.empty() && draw.chance(15)) {
    const std::int64_t dim =
        draw.chance(50) ? draw.between(0, std::ssize(sizes_) - 1) : std::ssize(sizes_) - 1;
    if (element_count(sizes_) <= kMaxSpelledOut) sizes_[dim] = draw.pick(hints.numbers);
  }
  if (sizes_.size() > 1 && sizes_.back() < 8 && draw.chance(15)) sizes_.end()[-2] = sizes_.back();
  seen_sizes_ = sizes_;
}

Guesser::Guesser(Draw& draw, const Hints& hints, const Call& call) : Guesser(draw, hints) {
  const auto slots = call.tensors();
  if (slots.empty()) return;
  dtype_ = slots[0].spec->dtype;
  sizes_ = slots[0].spec->sizes;
  seen_sizes_ = distinct_sizes(call);
  has_main_ = true;
}

Call Guesser::call(const SchemaPtr& schema) {
  Call result = Call::with_defaults(schema);
  for (std::size_t i = 0; i < result.arguments.size(); ++i) {
    result.arguments[i] = argument(schema->arguments[i]);
  }
  return draw_.options().is_custom && draw_.chance(70) ? with_positions_anew(draw_, result)
                                                       : result;
}

Value Guesser::argument(const Parameter& parameter) {
  const bool is_fixed = parameter.type.base == BaseType::Other || parameter.name == "pin_memory";
  if (parameter.default_value && (is_fixed || !draw_.chance(45))) return *parameter.default_value;
  if (parameter.type.optional && (is_fixed || !draw_.chance(70))) return None{};
  return parameter.type.list ? list(parameter) : item(parameter);
}

Value Guesser::list(const Parameter& parameter) {
  const auto rank = std::ssize(sizes_);
  const Role role = role_of(parameter);
  if (role == Role::Dimension) {
    return draw_.dims(rank,
                      draw_.chance(20) ? rank : draw_.between(draw_.chance(12) ? 0 : 1, rank));
  }
  const bool is_free_length = parameter.type.length <= 1;
  if (role == Role::Extent && is_free_length && draw_.chance(60)) return related_sizes();
  std::int64_t length = parameter.type.length;
  if (is_free_length && parameter.type.is_integer()) {
    length = draw_.pick<std::int64_t>({1, 2, 3, rank, std::max<std::int64_t>(rank - 2, 0), 4});
  } else if (is_free_length) {
    length = draw_.chance(8) ? draw_.between(0, 4) : tensors_in_list_;
  }
  Value::List items;
  for (std::int64_t i = 0; i < length; ++i) {
    items.push_back(parameter.type.optional_elements && draw_.chance(25) ? Value()
                                                                         : item(parameter));
  }
  return items;
}

Value Guesser::item(const Parameter& parameter) {
  switch (parameter.type.base) {
    case BaseType::Tensor:
      return tensor(parameter);
    case BaseType::Int:
    case BaseType::SymInt:
      return integer(parameter);
    case BaseType::Float:
      return draw_.chance(15) ? draw_.scalar(DType::Float32).to_double()
                              : draw_.pick({0.5, 1.0, 0.0, 2.0, 0.1, 1e-5, 1.5});
    case BaseType::Complex:
    case BaseType::Scalar:
      return draw_.scalar(dtype_);
    case BaseType::Bool:
      return draw_.chance(50);
    case BaseType::String:
      return word(parameter);
    case BaseType::DType:
      return draw_.dtype_beside(draw_.dtype_beside(dtype_));
    case BaseType::Device:
      return Device{};
    case BaseType::Layout:
      return layout_names()[0];
    case BaseType::MemoryFormat:
      return draw_.pick(memory_format_names());
    case BaseType::Other:
      break;
  }
  return None{};
}

TensorSpec Guesser::tensor(const Parameter& parameter) {
  const bool is_main = !std::exchange(has_main_, true);
  const Dims sizes = is_main || uniform_ ? sizes_ : related_sizes();
  seen_sizes_.insert(seen_sizes_.end(), sizes.begin(), sizes.end());
  const Role role = role_of(parameter);
  if (role == Role::Mask && draw_.chance(85)) return draw_.tensor(DType::Bool, sizes);
  if (draw_.chance(role == Role::Index ? 75 : is_main ? 0 : 3)) {
    const std::int64_t limit = sizes_.empty() ? 1 : *std::min_element(sizes_.begin(), sizes_.end());
    return draw_.tensor_between(draw_.chance(15) ? DType::Int32 : DType::Int64, sizes, 0,
                                static_cast<double>(limit - 1));
  }
  return draw_.tensor(!is_main && draw_.chance(12) ? draw_.dtype() : dtype_, sizes);
}

Dims Guesser::related_sizes() {
  Dims sizes = sizes_;
  switch (draw_.weighted({35, 20, 12, 10, 8, 8, 7})) {
    case 0:
      return draw_.broadcastable_to(sizes);
    case 1:
      return {known_size()};
    case 2:
      return {known_size(), known_size()};
    case 3:
      if (!sizes.empty()) {
        const std::int64_t size = draw_.size();
        sizes[draw_.between(0, std::ssize(sizes) - 1)] = size;
      }
      return sizes;
    case 4:
      if (!sizes.empty()) sizes.erase(sizes.begin() + draw_.between(0, std::ssize(sizes) - 1));
      return sizes;
    case 5:
      if (sizes.size() > 1) std::swap(sizes.back(), sizes.end()[-2]);
      return sizes;
    default:
      return draw_.shape(0, 4);
  }
}

std::int64_t Guesser::known_size() {
  if (!hints_.numbers.empty() && draw_.chance(10)) return draw_.pick(hints_.numbers);
  return seen_sizes_.empty() || draw_.chance(25) ? draw_.size() : draw_.pick(seen_sizes_);
}

std::int64_t Guesser::integer(const Parameter& parameter) {
  const bool is_custom = draw_.options().is_custom;
  if (is_custom && !hints_.integers.empty() && draw_.chance(20)) return draw_.pick(hints_.integers);
  switch (role_of(parameter)) {
    case Role::Dimension:
      return draw_.dim(std::ssize(sizes_));
    case Role::Extent:
      return is_custom && draw_.chance(20) ? draw_.pick({4, 8, 16, 32, 64, 128}) : known_size();
    case Role::Window:
      return draw_.pick({1, 1, 2, 2, 3});
    case Role::Padding:
      return draw_.pick({0, 0, 1, 1, 2});
    case Role::Choice:
      return draw_.between(0, 2);
    default:
      return draw_.chance(30) ? known_size() : draw_.pick({1, 0, 2, 3, 1, 2, -1});
  }
}

std::string Guesser::word(const Parameter& parameter) {
  if (!hints_.options.empty() && draw_.chance(draw_.options().is_custom ? 75 : 25))
    return draw_.pick(hints_.options);
  const auto usual = kWords.find(parameter.name);
  if (usual != kWords.end() && (hints_.words.empty() || draw_.chance(70))) {
    return draw_.pick(usual->second);
  }
  if (!hints_.words.empty() && draw_.chance(75)) return draw_.pick(hints_.words);
  return draw_.pick(draw_.pick(kWords).second);
}

std::optional<std::string> inexpressible_argument(const Schema& schema) {
  for (const Parameter& parameter : schema.arguments) {
    if (parameter.type.base == BaseType::Other && !parameter.type.optional &&
        !parameter.default_value) {
      return fmt::format("a case cannot hold its argument '{}' of type {}", parameter.name,
                         parameter.type.text);
    }
  }
  return std::nullopt;
}

}  // namespace conform
