#include <cmath>
#include <limits>

#include "core/error.h"
#include "core/json.h"
#include "core/program.h"
#include "core/text.h"

namespace conform {
namespace {

/// Kernels and the shrinker take more than linear time over an argument.
constexpr std::size_t kLongestArgument = 4096;
constexpr std::size_t kLongestSchema = 1 << 16;

Json real_to_json(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return {{"float", "nan"}};
  return {{"float", value > 0 ? "inf" : "-inf"}};
}

Json tensor_to_json(const TensorSpec& tensor) {
  Json json{{"dtype", name(tensor.dtype)}, {"sizes", tensor.sizes}};
  if (tensor.strides != row_major_strides(tensor.sizes)) json["strides"] = tensor.strides;
  if (tensor.offset != 0) json["offset"] = tensor.offset;
  if (!tensor.device.is_cpu()) json["device"] = name(tensor.device);
  if (tensor.gradient != Gradient::None) json["requires_grad"] = true;
  if (tensor.gradient > Gradient::Contiguous)
    json["incoming"] = kGradientNames[static_cast<int>(tensor.gradient)];
  if (const auto* values = std::get_if<TensorSpec::Values>(&tensor.data)) {
    Json& list = json["values"] = Json::array();
    for (const Scalar& value : *values) list.push_back(scalar_to_json(value));
  } else if (const auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data)) {
    json["fill"] = scalar_to_json(fill->value);
  } else if (const std::int64_t seed = std::get<TensorSpec::Seed>(tensor.data).number; seed != 0) {
    json["seed"] = seed;
  }
  return json;
}

double special_real(const Json& word) {
  if (word == "nan") return std::nan("");
  if (word == "inf") return HUGE_VAL;
  if (word == "-inf") return -HUGE_VAL;
  throw InputError(R"("float" must be "nan", "inf" or "-inf", not {})", dump_json(word));
}

double complex_part(const Json& json) {
  return json.is_string() ? special_real(json) : scalar_from_json(json).to_double();
}

std::int64_t natural_number(const Json& json, std::string_view key) {
  if (!json.is_number_integer() || json.get<std::int64_t>() < 0) {
    throw InputError("'{}' takes whole numbers from 0 to 2^63 - 1, not {}", key, dump_json(json));
  }
  return json.get<std::int64_t>();
}

Dims dims_from_json(const Json& json, std::string_view key) {
  if (!json.is_array()) throw InputError("'{}' must be a list", key);
  if (json.size() > kMaxRank) throw InputError("'{}' has more than {} dimensions", key, kMaxRank);
  Dims dims;
  for (const Json& item : json) dims.push_back(natural_number(item, key));
  return dims;
}

/// Floats are rounded to the dtype; any other change of value would be a silent misreading.
Scalar element_from_json(const Json& json, DType dtype) {
  const Scalar given = scalar_from_json(json);
  const Scalar held = nearest_element(dtype, given);
  const bool fits = is_inexact(dtype) ? is_complex(dtype) || given.to_complex().imag() == 0
                                      : held.to_complex() == given.to_complex();
  if (!fits) throw InputError("a tensor of {} cannot hold {}", name(dtype), dump_json(json));
  return held;
}

void read_data(const Json& json, TensorSpec& tensor) {
  if (json.count("values") + json.count("fill") + json.count("seed") > 1) {
    throw InputError("give only one of 'values', 'fill' and 'seed'");
  }
  if (json.contains("seed")) tensor.data = TensorSpec::Seed{natural_number(json["seed"], "seed")};
  if (json.contains("fill")) {
    tensor.data = TensorSpec::Fill{element_from_json(json["fill"], tensor.dtype)};
  }
  if (!json.contains("values")) return;
  const Json& list = json["values"];
  if (!list.is_array() || std::ssize(list) != tensor.numel()) {
    throw InputError("'values' must be a flat list of {} numbers for the sizes {}", tensor.numel(),
                     to_string(tensor.sizes));
  }
  TensorSpec::Values values;
  for (const Json& item : list) values.push_back(element_from_json(item, tensor.dtype));
  tensor.data = std::move(values);
}

Gradient gradient_from_json(const Json& json, DType dtype) {
  const Json is_required = json.value("requires_grad", Json(false));
  const std::optional<std::string> incoming = string_field(json, "incoming");
  if (!is_required.is_boolean()) throw InputError("'requires_grad' must be true or false");
  if (is_required == false && incoming) throw InputError("'incoming' needs 'requires_grad'");
  if (is_required == false) return Gradient::None;
  if (!is_inexact(dtype)) throw InputError("a tensor of {} cannot require a gradient", name(dtype));
  const auto* found =
      std::find(kGradientNames + 1, std::end(kGradientNames), incoming.value_or("contiguous"));
  if (found == std::end(kGradientNames))
    throw InputError("'incoming' must be contiguous, transposed, stepped or expanded");
  return static_cast<Gradient>(found - kGradientNames);
}

/// PyTorch's own words for the parts of a tensor mean the same.
std::optional<Json> with_our_keys(const Json& json) {
  constexpr std::pair<const char*, const char*> kSynonyms[]{
      {"shape", "sizes"}, {"size", "sizes"}, {"stride", "strides"}, {"storage_offset", "offset"}};
  for (const auto& [theirs, ours] : kSynonyms) {
    if (!json.contains(theirs)) continue;
    if (json.contains(ours)) throw InputError("give only one of '{}' and '{}'", ours, theirs);
    Json renamed = json;
    renamed[ours] = json[theirs];
    renamed.erase(theirs);
    return renamed;
  }
  return std::nullopt;
}

TensorSpec tensor_from_json(const Json& json) {
  if (const auto renamed = with_our_keys(json)) return tensor_from_json(*renamed);
  require_keys_among(json, {"dtype", "sizes", "strides", "offset", "device", "values", "fill",
                            "seed", "requires_grad", "incoming"});
  const std::optional<std::string> dtype = string_field(json, "dtype");
  if (!dtype || !json.contains("sizes")) throw InputError("a tensor needs 'dtype' and 'sizes'");
  auto tensor = TensorSpec::contiguous(parse_dtype(*dtype), dims_from_json(json["sizes"], "sizes"));
  if (category(tensor.dtype) == Category::Opaque) {
    throw InputError("a case cannot hold a tensor of {}", *dtype);
  }
  if (json.contains("strides")) tensor.strides = dims_from_json(json["strides"], "strides");
  if (tensor.strides.size() != tensor.sizes.size()) {
    throw InputError("{} strides for {} sizes", tensor.strides.size(), tensor.sizes.size());
  }
  if (json.contains("offset")) tensor.offset = natural_number(json["offset"], "offset");
  const std::int64_t limit = std::numeric_limits<std::int64_t>::max() / byte_size(tensor.dtype);
  if (tensor.numel() >= limit || tensor.storage_size() >= limit) {
    throw InputError("the sizes {} and strides {} overflow 64 bits", to_string(tensor.sizes),
                     to_string(tensor.strides));
  }
  tensor.device = parse_device(string_field(json, "device").value_or("cpu"));
  read_data(json, tensor);
  tensor.gradient = gradient_from_json(json, tensor.dtype);
  return tensor;
}

}  // namespace

Json scalar_to_json(const Scalar& scalar) {
  switch (scalar.category()) {
    case Category::Bool:
      return scalar.to_bool();
    case Category::Integer:
      return scalar.to_int();
    case Category::Floating:
      return real_to_json(scalar.to_double());
    default:
      return {{"complex", Json::array({real_to_json(scalar.to_double()),
                                       real_to_json(scalar.to_complex().imag())})}};
  }
}

Json value_to_json(const Value& value) {
  if (value.is<None>()) return nullptr;
  if (value.is<Scalar>()) return scalar_to_json(value.as<Scalar>());
  if (value.is<std::string>()) return value.as<std::string>();
  if (value.is<TensorSpec>()) return tensor_to_json(value.as<TensorSpec>());
  if (value.is<SameAs>()) return {{"same_as", value.as<SameAs>().argument}};
  Json list = Json::array();
  for (const Value& item : value.as<Value::List>()) list.push_back(value_to_json(item));
  return list;
}

Scalar scalar_from_json(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned() && json.get<std::int64_t>() < 0) {
    throw InputError("{} does not fit in int64", dump_json(json));
  }
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.size() == 1 && json.contains("float")) return special_real(json["float"]);
  if (json.size() == 1 && json.contains("complex")) {
    const Json& parts = json["complex"];
    if (!parts.is_array() || parts.size() != 2) throw InputError("\"complex\" must be [re, im]");
    return std::complex(complex_part(parts[0]), complex_part(parts[1]));
  }
  throw InputError("{} is not a number", dump_json(json).substr(0, 80));
}

Value value_from_json(const Json& json) {
  if (json.is_null()) return None{};
  if (json.is_string()) {
    const auto& text = json.get_ref<const std::string&>();
    require_at_most(kLongestArgument, text.size(), "bytes in a string");
    return text;
  }
  if (json.is_array()) {
    require_at_most(kLongestArgument, json.size(), "items in a list");
    Value::List list;
    for (const Json& item : json) list.push_back(value_from_json(item));
    return list;
  }
  if (!json.is_object() || json.contains("float") || json.contains("complex")) {
    return scalar_from_json(json);
  }
  if (!json.contains("same_as")) return tensor_from_json(json);
  require_keys_among(json, {"same_as"});
  return SameAs{string_field(json, "same_as").value_or("")};
}

Json arguments_to_json(const NamedArguments& arguments) {
  Json json = Json::object();
  for (const auto& [name, value] : arguments) json[name] = value_to_json(value);
  return json;
}

NamedArguments arguments_from_json(const Json& json) {
  if (!json.is_object()) throw InputError("'args' must be an object, by the schema's names");
  NamedArguments arguments;
  for (const auto& item : json.items()) {
    try {
      arguments.emplace_back(item.key(), value_from_json(item.value()));
    } catch (const InputError& error) {
      throw InputError("args.{}: {}", item.key(), error.what());
    }
  }
  return arguments;
}

Json schema_to_json(const Schema& schema) {
  Json json = Json::array({schema.text, std::vector(schema.tags.begin(), schema.tags.end())});
  if (schema.program) json.push_back(body_to_json(schema));
  return json;
}

SchemaPtr schema_from_json(const Json& json) {
  const auto& text = json.at(0).get_ref<const std::string&>();
  require_at_most(kLongestSchema, text.size(), "bytes in a schema");
  Schema schema = parse_schema(text);
  require_at_most(kLongestName, schema.name.size(), "bytes in an operator's name");
  for (const Json& tag : json.at(1)) schema.tags.insert(tag.get<std::string>());
  if (json.size() > 2) add_body(json[2], schema);
  return std::make_shared<const Schema>(std::move(schema));
}

}  // namespace conform
