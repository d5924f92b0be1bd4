#include "reports/call_text.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "core/text.h"
#include "reports/escape.h"
#include "reports/program_text.h"

namespace conform {
namespace {

constexpr std::size_t kMostValuesShown = 8;

double few_digits(DType dtype, double exact) {
  constexpr std::size_t kShortEnough = 10;
  constexpr int kDigitsOfFloat32 = 9;
  if (fmt::format("{}", exact).size() <= kShortEnough) return exact;
  for (int digits = 1; digits <= kDigitsOfFloat32; ++digits) {
    const double shorter = std::strtod(fmt::format("{:.{}g}", exact, digits).c_str(), nullptr);
    // Some kernels refuse a number above the dtype's largest, though it would round to it.
    const bool in_range = std::abs(shorter) <= float_format(dtype).max;
    if (in_range && round_to(dtype, shorter) == exact) return shorter;
  }
  return exact;
}

std::string values_text(DType dtype, const TensorSpec::Values& values) {
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(values.size(), kMostValuesShown); ++i) {
    shown.push_back(number_text(with_few_digits(dtype, nearest_element(dtype, values[i]))));
  }
  if (values.size() > shown.size()) shown.emplace_back("...");
  return fmt::format("values=[{}]", join(shown, ", "));
}

std::string tensor_text(const TensorSpec& tensor) {
  std::vector<std::string> details;
  if (tensor.strides != row_major_strides(tensor.sizes)) {
    details.push_back("strides=" + to_string(tensor.strides));
  }
  if (tensor.offset != 0) details.push_back(fmt::format("offset={}", tensor.offset));
  if (!tensor.device.is_cpu()) details.push_back("device=" + name(tensor.device));
  if (tensor.gradient != Gradient::None) details.emplace_back("requires_grad");
  if (tensor.gradient > Gradient::Contiguous)
    details.push_back(
        fmt::format("incoming={}", kGradientNames[static_cast<int>(tensor.gradient)]));
  if (const auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data); fill && tensor.numel() > 0) {
    details.push_back("fill=" + number_text(with_few_digits(tensor.dtype, fill->value)));
  }
  if (const auto* values = std::get_if<TensorSpec::Values>(&tensor.data);
      values && !values->empty()) {
    details.push_back(values_text(tensor.dtype, *values));
  }
  const std::string type = std::string(name(tensor.dtype)) + to_string(tensor.sizes);
  return details.empty() ? type : fmt::format("{}({})", type, join(details, ", "));
}

std::string value_text(const Value& value, BaseType type) {
  if (value.is<None>()) return "None";
  if (value.is<Scalar>()) return number_text(value.as<Scalar>());
  if (value.is<TensorSpec>()) return tensor_text(value.as<TensorSpec>());
  if (value.is<SameAs>()) return printable(value.as<SameAs>().argument);
  if (value.is<std::string>()) {
    const auto& text = value.as<std::string>();
    return type == BaseType::String ? python_string(text) : printable(text);
  }
  std::vector<std::string> items;
  for (const Value& item : value.as<Value::List>()) items.push_back(value_text(item, type));
  return "[" + join(items, ", ") + "]";
}

Lines argument_texts(const Call& call) {
  Lines texts;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.is_default(i)) continue;
    const Parameter& parameter = call.schema->arguments[i];
    texts.push_back(printable(parameter.name) + "=" +
                    value_text(call.arguments[i], parameter.type.base));
  }
  return texts;
}

Lines program_lines(const Call& program) {
  Lines lines;
  for (const auto& slot : program.tensors())
    lines.push_back(slot.name + " = " + tensor_text(*slot.spec));
  for (const std::string& line : program_statements(program_of(program), ""))
    lines.push_back(printable(line));
  return lines;
}

}  // namespace

std::string call_text(const Call& call) {
  if (call.schema->program) return join(program_lines(call), "; ");
  return fmt::format("{}({})", printable(call.op()), join(argument_texts(call), ", "));
}

Lines call_lines(const Call& call, std::size_t width) {
  if (call.schema->program) return program_lines(call);
  const std::string one_line = call_text(call);
  if (width_of(one_line) <= width) return {one_line};
  Lines lines{printable(call.op()) + "("};
  for (const std::string& argument : argument_texts(call)) lines.push_back("    " + argument + ",");
  lines.back().back() = ')';
  return lines;
}

std::string number_text(const Scalar& number) {
  if (number.category() == Category::Complex) {
    const std::string imaginary = number_text(number.to_complex().imag());
    return fmt::format("({}{}{}j)", number_text(number.to_double()),
                       imaginary.starts_with('-') ? "" : "+", imaginary);
  }
  if (std::isnan(number.to_double())) return "nan";
  return std::isinf(number.to_double()) ? fmt::format("{}", number.to_double()) : to_python(number);
}

Scalar with_few_digits(DType dtype, const Scalar& element) {
  if (!is_inexact(dtype) || element.category() < Category::Floating) return element;
  const double real = few_digits(dtype, element.to_double());
  if (element.category() == Category::Floating) return real;
  return std::complex(real, few_digits(dtype, element.to_complex().imag()));
}

}  // namespace conform
