#include "oracle/results.h"

#include <algorithm>

#include "core/catalog.h"

namespace conform::oracle {
namespace {

double bound_of(const Real& number, DType dtype) {
  // An overflow on the way leaves an infinity where the result's own dtype would have had room.
  const bool has_room = std::abs(number.value) + number.error <= float_format(dtype).max;
  return number.may_overflow && has_room ? kInfinity : number.error;
}

void append(Elements& elements, const Int& number, DType /*dtype*/) {
  elements.integers.push_back(number.value);
  elements.bounds.push_back(number.known ? number.slack : kInfinity);
}

void append(Elements& elements, const Real& number, DType dtype) {
  elements.reals.push_back(number.value);
  elements.bounds.push_back(bound_of(number, dtype));
}

void append(Elements& elements, const Complex& number, DType dtype) {
  elements.reals.push_back(number.re.value);
  elements.reals.push_back(number.im.value);
  elements.bounds.push_back(std::max(bound_of(number.re, dtype), bound_of(number.im, dtype)));
}

Elements elements_of(const Tensor& tensor) {
  Elements elements;
  const auto append_all = [&](const auto& numbers) {
    for (const auto& number : numbers) append(elements, number, tensor.dtype);
  };
  std::visit(append_all, tensor.load());
  return elements;
}

TensorResult describe_tensor(const Tensor& tensor, const Request& request) {
  if (tensor.numel() > kMaxAllocated) decline("a result has too many elements");
  TensorResult result{.dtype = tensor.dtype,
                      .sizes = tensor.sizes,
                      .strides = tensor.strides,
                      .offset = tensor.offset,
                      .device = tensor.device,
                      .shares = tensor.storage->argument};
  const bool has_values =
      tensor.device != Device::meta() && (tensor.has_values() || tensor.numel() == 0);
  if (request.wants_values && has_values && has_defined_values(*request.call.schema)) {
    result.elements = elements_of(tensor);
  }
  return result;
}

/// The index of the first output that lies in this storage, or the number of outputs.
std::size_t first_sharing(const Outputs& outputs, const Tensor& tensor) {
  const auto shares = [&](const Output& output) {
    const auto* other = std::get_if<Tensor>(&output);
    return other != nullptr && other->storage == tensor.storage;
  };
  return std::find_if(outputs.begin(), outputs.end(), shares) - outputs.begin();
}

Result describe_output(const Outputs& outputs, std::size_t index, const Request& request) {
  if (const auto* number = std::get_if<Scalar>(&outputs[index])) return NumberResult{*number};
  const auto* tensor = std::get_if<Tensor>(&outputs[index]);
  if (tensor == nullptr) return None{};
  TensorResult result = describe_tensor(*tensor, request);
  const std::size_t first = first_sharing(outputs, *tensor);
  if (result.shares.empty() && first < index) result.shares = "result " + std::to_string(first);
  return result;
}

bool is_marked_written(const Call& call, const std::string& slot) {
  if (std::ranges::none_of(call.schema->arguments, &Parameter::written)) return false;
  const std::vector<const Parameter*> parameters = call.parameters_of(slot);
  return std::any_of(parameters.begin(), parameters.end(),
                     [](const Parameter* parameter) { return parameter->written; });
}

}  // namespace

Outcome describe(const Request& request, Arguments& arguments, const Outputs& outputs) {
  Outcome outcome;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outcome.results.push_back(describe_output(outputs, i, request));
  }
  for (const Tensor& tensor : arguments.tensors()) {
    const std::string& slot = tensor.storage->argument;
    if (tensor.storage->has_changed()) outcome.written.push_back(slot);
    const bool is_returned = first_sharing(outputs, tensor) < outputs.size();
    if (!is_returned && is_marked_written(request.call, slot)) {
      outcome.arguments_after.push_back({slot, describe_tensor(tensor, request)});
    }
  }
  return outcome;
}

}  // namespace conform::oracle
