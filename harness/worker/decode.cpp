#include <cstring>
#include <map>

#include "core/json.h"
#include "harness/worker/protocol.h"

namespace conform {
namespace {

template <typename Number>
std::vector<Number> from_hex(const std::string& hex) {
  const auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; };
  std::vector<Number> numbers(hex.size() / 2 / sizeof(Number));
  auto* bytes = reinterpret_cast<unsigned char*>(numbers.data());
  for (std::size_t i = 0; i < numbers.size() * sizeof(Number); ++i) {
    bytes[i] = 16 * digit(hex[2 * i]) + digit(hex[2 * i + 1]);
  }
  return numbers;
}

TensorResult decode_tensor(const Json& json) {
  TensorResult tensor{
      .dtype = find_dtype(json.at("dtype").get<std::string>()).value_or(DType::Other),
      .sizes = json.at("sizes"),
      .strides = json.value("strides", Dims{}),
      .offset = json.value("offset", std::int64_t{0}),
      .device = parse_device(json.at("device").get<std::string>()),
      .shares = json.value("shares", ""),
      .layout = json.value("layout", "strided")};
  for (const Json& open : json.value("open", Json::array())) {
    tensor.open_sizes.push_back({open.at(0), open.at(1), open.at(2)});
  }
  if (json.contains("values") && tensor.dtype != DType::Other) {
    const auto& hex = json["values"].get_ref<const std::string&>();
    tensor.elements = is_inexact(tensor.dtype) ? Elements{.reals = from_hex<double>(hex)}
                                               : Elements{.integers = from_hex<std::int64_t>(hex)};
  }
  return tensor;
}

Result decode_result(const Json& json) {
  if (json.is_null()) return None{};
  if (json.is_string()) return json.get<std::string>();
  if (!json.contains("number")) return decode_tensor(json);
  return json["number"].is_null() ? NumberResult{} : NumberResult{scalar_from_json(json["number"])};
}

Outcome decode(const Json& json) {
  static const std::map<std::string, Status> kFailures{{"rejected", Status::Rejected},
                                                       {"unimplemented", Status::Unimplemented},
                                                       {"missing", Status::Missing},
                                                       {"declined", Status::Declined}};
  if (json.at("status") != "returned") {
    return Outcome::failure(kFailures.at(json["status"]), json.at("message"));
  }
  Outcome outcome{.written = json.value("written", std::vector<std::string>{}),
                  .expressions = json.value("expressions", ""),
                  .pinned = json.value("pinned", std::vector<std::string>{})};
  for (const Json& result : json.at("results")) outcome.results.push_back(decode_result(result));
  for (const auto& argument : json.at("after").items()) {
    outcome.arguments_after.push_back({argument.key(), decode_tensor(argument.value())});
  }
  for (const Json& other : json.value("other_sizes", Json::array())) {
    outcome.at_other_sizes.push_back(decode(other));
  }
  return outcome;
}

}  // namespace

Outcome decode_outcome(std::string_view line) {
  try {
    return decode(Json::parse(line));
  } catch (const std::exception& error) {
    // A kernel that has overrun its memory, or a device that no case can name.
    return Outcome::failure(Status::Declined, std::string("unreadable outcome: ") + error.what());
  }
}

}  // namespace conform
