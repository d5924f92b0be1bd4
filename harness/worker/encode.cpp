#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/json.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

template <typename Number>
void append_bytes(std::string& hex, Number number) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const unsigned char byte : std::bit_cast<std::array<unsigned char, sizeof number>>(number)) {
    hex += kDigits[byte >> 4];
    hex += kDigits[byte & 15];
  }
}

/// As int64, double or two doubles.
std::string to_hex(const TensorSpec::Values& cells, DType dtype) {
  std::string hex;
  for (const Scalar& cell : cells) {
    if (is_inexact(dtype)) {
      append_bytes(hex, cell.to_double());
    } else {
      append_bytes(hex, cell.to_int());
    }
    if (is_complex(dtype)) append_bytes(hex, cell.to_complex().imag());
  }
  return hex;
}

class Encoder {
 public:
  /// `shape` decides which arguments are passed, so that a resized call passes the same ones.
  Encoder(const Call& shape, bool with_data, bool with_symints)
      : shape_(shape), with_data_(with_data), with_symints_(with_symints) {}

  /// By position where the schema allows, since decompositions name their parameters as they like.
  Json call(const Call& call) const {
    const std::vector<Parameter>& parameters = call.schema->arguments;
    std::size_t positional = 0;
    for (std::size_t i = 0; i < parameters.size() && !parameters[i].keyword_only; ++i) {
      if (!shape_.is_default(i)) positional = i + 1;
    }
    Json args = Json::array();
    Json kwargs = Json::object();
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (i < positional) {
        args.push_back(argument(i, call.arguments[i]));
      } else if (!shape_.is_default(i)) {
        kwargs[parameters[i].name] = argument(i, call.arguments[i]);
      }
    }
    Json json = Json::object();
    json["args"] = std::move(args);
    json["kwargs"] = std::move(kwargs);
    return json;
  }

 private:
  Json argument(std::size_t index, const Value& value) const {
    const std::string& name = shape_.schema->arguments[index].name;
    if (!value.is<Value::List>()) return item(index, name, value);
    Json list = Json::array();
    for (const Value& one : value.as<Value::List>()) {
      list.push_back(item(index, fmt::format("{}[{}]", name, list.size()), one));
    }
    return list;
  }

  Json item(std::size_t index, const std::string& name, const Value& value) const {
    const BaseType type = shape_.schema->arguments[index].type.base;
    if (value.is<TensorSpec>()) return tensor(name, value.as<TensorSpec>());
    if (value.is<std::string>() && type != BaseType::String) {
      return {{type == BaseType::Device ? "device" : "constant", value.as<std::string>()}};
    }
    if (with_symints_ && type == BaseType::SymInt && value.is<Scalar>() &&
        !shape_.is_default(index)) {
      return {{"symint", value.as<Scalar>().to_int()}, {"name", name}};
    }
    return value_to_json(value);
  }

  Json tensor(const std::string& slot, const TensorSpec& spec) const {
    Json json = Json::object();
    json["name"] = slot;
    json["dtype"] = name(spec.dtype);
    json["sizes"] = spec.sizes;
    json["strides"] = spec.strides;
    json["offset"] = spec.offset;
    json["length"] = spec.storage_size();
    json["device"] = name(spec.device);
    json["written"] = std::ranges::any_of(shape_.parameters_of(slot), &Parameter::written);
    if (!with_data_) return json;
    if (const auto* seed = std::get_if<TensorSpec::Seed>(&spec.data)) {
      json["seed"] = seed->number;
    } else if (const auto* fill = std::get_if<TensorSpec::Fill>(&spec.data)) {
      json["storage"] = to_hex({nearest_element(spec.dtype, fill->value)}, spec.dtype);
    } else {
      json["storage"] = to_hex(spec.storage(), spec.dtype);
    }
    return json;
  }

  const Call& shape_;
  bool with_data_;
  bool with_symints_;
};

}  // namespace

std::string encode_request(std::string_view side, bool holds_data, const Request& request) {
  const Encoder encoder(request.call, holds_data, request.mode.symbolic);
  Json json = encoder.call(request.call);
  json["side"] = side;
  json["op"] = request.call.op();
  json["values"] = request.wants_values;
  if (request.mode.symbolic) {
    json["python_dispatcher"] = request.mode.name == kDispatcherOn;
    Json& resized = json["resized"] = Json::array();
    for (const Call& call : request.resized) resized.push_back(encoder.call(call));
  }
  return dump_json(json);
}

}  // namespace conform
