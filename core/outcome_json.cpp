#include <algorithm>
#include <span>

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"

namespace conform {
namespace {

// In the order of Status.
const std::vector<std::string> kStatuses{"returned", "rejected", "unimplemented",
                                         "missing",  "crashed",  "declined"};

template <typename Number>
std::vector<Number> from_hex(const Json& json, std::int64_t count) {
  const auto& hex = json.get_ref<const std::string&>();
  std::vector<Number> numbers(hex.size() / 2 / sizeof(Number));
  if (std::ssize(numbers) != count) throw InputError("a result has the wrong count of values");
  const auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; };
  auto* bytes = reinterpret_cast<unsigned char*>(numbers.data());
  for (std::size_t i = 0; i < numbers.size() * sizeof(Number); ++i) {
    bytes[i] = 16 * digit(hex[2 * i]) + digit(hex[2 * i + 1]);
  }
  return numbers;
}

Elements elements_from_json(const Json& json, const TensorResult& tensor) {
  const std::int64_t count = element_count(tensor.sizes);
  Elements elements;
  if (is_inexact(tensor.dtype)) {
    const std::int64_t parts = is_complex(tensor.dtype) ? 2 : 1;
    elements.reals = from_hex<double>(json["values"], element_count({count, parts}));
  } else {
    elements.integers = from_hex<std::int64_t>(json["values"], count);
  }
  if (json.contains("bounds")) elements.bounds = from_hex<double>(json["bounds"], count);
  return elements;
}

TensorResult tensor_result_from_json(const Json& json) {
  TensorResult tensor{
      .dtype = find_dtype(json.at("dtype").get_ref<const std::string&>()).value_or(DType::Other),
      .sizes = json.at("sizes"),
      .strides = json.value("strides", Dims{}),
      .offset = json.value("offset", std::int64_t{0}),
      .device = parse_device(json.value("device", "cpu")),
      .shares = json.value("shares", ""),
      .layout = json.value("layout", "strided"),
      .flags = json.value("flags", std::vector<std::string>{}),
      .has_open_offset = json.value("open_offset", false)};
  if (tensor.layout == "strided" && tensor.strides.size() != tensor.sizes.size()) {
    throw InputError("a result has the wrong count of strides");
  }
  for (const Json& open : json.contains("open") ? json["open"] : Json()) {
    OpenSize& size = tensor.open_sizes.emplace_back(OpenSize{open.at(0), open.at(1), open.at(2)});
    if (open.size() > 3) size = {size.dim, size.min, size.max, open[3], open.at(4), open.at(5)};
    if (size.factor == 0) throw InputError("a size has a factor of 0");
    if (tensor.open_sizes.back().dim >= tensor.sizes.size()) throw InputError("no such dimension");
  }
  if (json.contains("values") && category(tensor.dtype) != Category::Opaque) {
    tensor.elements = elements_from_json(json, tensor);
  }
  return tensor;
}

Json tensor_result_to_json(const TensorResult& tensor) {
  Json json{{"dtype", name(tensor.dtype)}, {"sizes", tensor.sizes}, {"strides", tensor.strides}};
  if (tensor.offset != 0) json["offset"] = tensor.offset;
  if (tensor.has_open_offset) json["open_offset"] = true;
  if (!tensor.device.is_cpu()) json["device"] = name(tensor.device);
  if (!tensor.shares.empty()) json["shares"] = tensor.shares;
  if (tensor.layout != "strided") json["layout"] = tensor.layout;
  for (const OpenSize& open : tensor.open_sizes) {
    json["open"].push_back(
        open.symbol.empty()
            ? Json::array({open.dim, open.min, open.max})
            : Json::array({open.dim, open.min, open.max, open.symbol, open.factor, open.offset}));
  }
  if (!tensor.flags.empty()) json["flags"] = tensor.flags;
  if (!tensor.elements) return json;
  const auto& [integers, reals, bounds] = *tensor.elements;
  json["values"] = to_hex(is_inexact(tensor.dtype) ? std::as_bytes(std::span(reals))
                                                   : std::as_bytes(std::span(integers)));
  if (!bounds.empty()) json["bounds"] = to_hex(std::as_bytes(std::span(bounds)));
  return json;
}

Result result_from_json(const Json& json) {
  if (json.is_null()) return None{};
  if (json.is_string()) return json.get<std::string>();
  if (!json.contains("number")) return tensor_result_from_json(json);
  return json["number"].is_null() ? NumberResult{} : NumberResult{scalar_from_json(json["number"])};
}

Json result_to_json(const Result& result) {
  if (const auto* tensor = std::get_if<TensorResult>(&result))
    return tensor_result_to_json(*tensor);
  if (const auto* text = std::get_if<std::string>(&result)) return *text;
  const auto* number = std::get_if<NumberResult>(&result);
  if (number == nullptr) return nullptr;
  return {{"number", number->value ? scalar_to_json(*number->value) : Json()}};
}

}  // namespace

Outcome Outcome::hang(double seconds) {
  return {.status = Status::Crashed,
          .message = fmt::format("hung for {} s", seconds),
          .hung_after = seconds};
}

Outcome outcome_from_json(const Json& json) {
  const auto status = std::ranges::find(kStatuses, json.at("status").get_ref<const std::string&>());
  if (status == kStatuses.end()) throw InputError("unknown status {}", dump_json(json["status"]));
  Outcome outcome{.status = static_cast<Status>(status - kStatuses.begin())};
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
    if (key == "results") {
      for (const Json& result : value) outcome.results.push_back(result_from_json(result));
    } else if (key == "after") {
      for (const auto& [name, tensor] : value.get_ref<const Json::object_t&>()) {
        outcome.arguments_after.push_back({name, tensor_result_from_json(tensor)});
      }
    } else if (key == "other_sizes") {
      for (const Json& other : value) outcome.at_other_sizes.push_back(outcome_from_json(other));
    } else if (key == "message" || key == "expressions") {
      value.get_to(key == "message" ? outcome.message : outcome.expressions);
    } else if (key == "written" || key == "pinned") {
      value.get_to(key == "written" ? outcome.written : outcome.pinned);
    } else if (key == "gradients") {
      value.get_to(outcome.gradients);
    } else if (key == "in_backward") {
      outcome.failed_in_backward = true;
    } else if (key == "check" || key == "doubt") {
      value.get_to(key == "check" ? outcome.check : outcome.doubt);
    } else if (key == "deliberate" || key == "ruled_out") {
      value.get_to(key == "deliberate" ? outcome.is_deliberate : outcome.is_ruled_out);
    } else if (key == "own_fault") {
      value.get_to(outcome.own_fault);
    } else if (key == "gap") {
      outcome.gap = parse_gap(value.get_ref<const std::string&>());
    } else if (key == "hung_after") {
      value.get_to(outcome.hung_after);
    } else if (key == "branches") {
      value.get_to(outcome.trail.branches);
    } else if (key == "constants") {
      for (const Json& pair : value) {
        outcome.trail.constants.emplace_back(pair.at(0), value_from_json(pair.at(1)));
      }
    }
  }
  // The first release kept it in the message alone.
  if (outcome.status == Status::Crashed && outcome.hung_after == 0)
    std::sscanf(outcome.message.c_str(), "hung for %lf", &outcome.hung_after);
  return outcome;
}

Json outcome_to_json(const Outcome& outcome) {
  Json json{{"status", kStatuses[static_cast<std::size_t>(outcome.status)]}};
  if (!outcome.message.empty()) json["message"] = outcome.message;
  if (outcome.gap) json["gap"] = name(*outcome.gap);
  if (outcome.hung_after > 0) json["hung_after"] = outcome.hung_after;
  for (const Result& result : outcome.results) json["results"].push_back(result_to_json(result));
  for (const auto& [name, tensor] : outcome.arguments_after) {
    json["after"][name] = tensor_result_to_json(tensor);
  }
  if (!outcome.gradients.empty()) json["gradients"] = outcome.gradients;
  if (!outcome.written.empty()) json["written"] = outcome.written;
  if (!outcome.expressions.empty()) json["expressions"] = outcome.expressions;
  if (!outcome.pinned.empty()) json["pinned"] = outcome.pinned;
  for (const Outcome& other : outcome.at_other_sizes) {
    json["other_sizes"].push_back(outcome_to_json(other));
  }
  return json;
}

}  // namespace conform
