#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/json.h"
#include "core/text.h"
#include "harness/worker/protocol.h"
#include "reports/program_text.h"

namespace conform {
namespace {

constexpr std::size_t kUsualBytes = 512;

/// As int64, double or two doubles.
std::string cells_in_hex(const TensorSpec::Values& cells, DType dtype) {
  std::vector<std::int64_t> words;
  for (const Scalar& cell : cells) {
    words.push_back(is_inexact(dtype) ? std::bit_cast<std::int64_t>(cell.to_double())
                                      : cell.to_int());
    if (is_complex(dtype)) words.push_back(std::bit_cast<std::int64_t>(cell.to_complex().imag()));
  }
  return to_hex(std::as_bytes(std::span(words)));
}

/// Writes text, since building a document first would take as long as an eager call. Names from a
/// schema are identifiers, and need no escaping.
class Encoder {
 public:
  /// `shape` decides which arguments are passed, so that a resized call passes the same ones.
  Encoder(const Call& shape, bool with_data, bool with_symints, std::string& text)
      : shape_(shape), with_data_(with_data), with_symints_(with_symints), text_(text) {}

  /// By position where the schema allows, since decompositions name their parameters as they like.
  void add_call(const Call& call) {
    const std::vector<Parameter>& parameters = call.schema->arguments;
    std::size_t positional = 0;
    for (std::size_t i = 0; i < parameters.size() && !parameters[i].keyword_only; ++i) {
      if (!shape_.is_default(i)) positional = i + 1;
    }
    text_ += R"({"args":[)";
    for (std::size_t i = 0; i < positional; ++i) add_argument(i, call.arguments[i]);
    end(']');
    text_ += R"("kwargs":{)";
    for (std::size_t i = positional; i < parameters.size(); ++i) {
      if (shape_.is_default(i)) continue;
      add(FMT_COMPILE("\"{}\":"), parameters[i].name);
      add_argument(i, call.arguments[i]);
    }
    end('}');
  }

  /// Each value is followed by a comma, which the end of its list or object takes back.
  void end(char bracket) {
    if (text_.back() == ',') text_.pop_back();
    text_ += {bracket, ','};
  }

 private:
  template <typename Format, typename... Values>
  void add(const Format& format, const Values&... values) {
    fmt::memory_buffer piece;
    fmt::format_to(fmt::appender(piece), format, values...);
    text_.append(piece.data(), piece.size());
  }

  void add_dims(std::string_view key, const Dims& dims) {
    add(FMT_COMPILE("\"{}\":["), key);
    for (const std::int64_t dim : dims) add(FMT_COMPILE("{},"), dim);
    end(']');
  }

  void add_argument(std::size_t index, const Value& value) {
    const std::string& name = shape_.schema->arguments[index].name;
    if (!value.is<Value::List>()) return add_item(index, name, value);
    text_ += '[';
    std::size_t position = 0;
    for (const Value& one : value.as<Value::List>()) {
      add_item(index, item_name(name, position++), one);
    }
    end(']');
  }

  void add_item(std::size_t index, const std::string& name, const Value& value) {
    const BaseType type = shape_.schema->arguments[index].type.base;
    if (value.is<TensorSpec>()) return add_tensor(name, value.as<TensorSpec>());
    if (value.is<None>()) {
      text_ += "null,";
    } else if (value.is<Scalar>() && value.as<Scalar>().category() == Category::Bool) {
      text_ += value.as<Scalar>().to_bool() ? "true," : "false,";
    } else if (value.is<std::string>() && type != BaseType::String) {
      add(FMT_COMPILE("{{\"{}\":{}}},"), type == BaseType::Device ? "device" : "constant",
          dump_json(value.as<std::string>()));
    } else if (!value.is<Scalar>() || value.as<Scalar>().category() != Category::Integer) {
      text_ += dump_json(value_to_json(value)) + ',';
    } else if (with_symints_ && type == BaseType::SymInt && !shape_.is_default(index)) {
      add(FMT_COMPILE(R"({{"symint":{},"name":"{}"}},)"), value.as<Scalar>().to_int(), name);
    } else {
      add(FMT_COMPILE("{},"), value.as<Scalar>().to_int());
    }
  }

  void add_tensor(const std::string& slot, const TensorSpec& spec) {
    add(FMT_COMPILE(R"({{"name":"{}","dtype":"{}","offset":{},"length":{},"device":"{}",)"), slot,
        name(spec.dtype), spec.offset, spec.storage_size(), name(spec.device));
    add_dims("sizes", spec.sizes);
    add_dims("strides", spec.strides);
    if (std::ranges::any_of(shape_.parameters_of(slot), &Parameter::written))
      text_ += R"("written":true,)";
    if (spec.gradient != Gradient::None) text_ += R"("requires_grad":true,)";
    if (with_data_) add_data(spec);
    end('}');
  }

  void add_data(const TensorSpec& spec) {
    if (const auto* seed = std::get_if<TensorSpec::Seed>(&spec.data)) {
      return add(FMT_COMPILE(R"("seed":{})"), seed->number);
    }
    const auto* fill = std::get_if<TensorSpec::Fill>(&spec.data);
    const TensorSpec::Values cells =
        fill != nullptr ? TensorSpec::Values{nearest_element(spec.dtype, fill->value)}
                        : spec.storage();
    add(FMT_COMPILE(R"("storage":"{}")"), cells_in_hex(cells, spec.dtype));
  }

  const Call& shape_;
  bool with_data_;
  bool with_symints_;
  std::string& text_;
};

}  // namespace

std::string encode_request(std::string_view side, bool holds_data, const Request& request) {
  std::string text;
  text.reserve(kUsualBytes);
  Encoder encoder(request.call, holds_data || !request.question.empty(), request.mode.symbolic,
                  text);
  encoder.add_call(request.call);
  if (request.mode.symbolic) {
    text += R"("resized":[)";
    for (const Call& call : request.resized) {
      encoder.add_call(call);
      encoder.end('}');
    }
    encoder.end(']');
  }
  text.append(R"("side":")").append(side).append(R"(","op":")").append(request.call.op());
  text.append(R"(","mode":)")
      .append(request.mode.name.empty() ? R"("")" : dump_json(request.mode.name));
  if (request.call.schema->program)
    text.append(R"(,"program":)").append(dump_json(program_as_operator(*request.call.schema)));
  if (request.wants_gradients) {
    text += fmt::format(R"(,"incoming":"{}")",
                        kGradientNames[static_cast<int>(gradient_of(request.call))]);
  }
  if (request.gradient_nudge != 0) text += fmt::format(R"(,"nudge":{})", request.gradient_nudge);
  if (!request.question.empty()) text.append(R"(,"question":)").append(request.question);
  text.append(request.is_alone ? R"(,"alone":true)" : R"(,"alone":false)");
  text.append(request.wants_values ? R"(,"values":true})" : R"(,"values":false})");
  return text;
}

}  // namespace conform
