#include "oracle/arguments.h"

#include <algorithm>

#include "core/argument.h"
#include "oracle/tensor/dtypes.h"

namespace conform::oracle {
namespace {

template <typename T>
const T& required(const Value& value) {
  if (value.is<None>()) decline("None stands for an argument that is not optional");
  return value.as<T>();
}

}  // namespace

Arguments::Arguments(const Call& call, bool wants_values) : call_(call), slots_(call.tensors()) {
  tensors_.reserve(slots_.size());
  for (const auto& [slot, parameter, spec] : slots_) {
    require_standard(spec->dtype);
    if (!spec->can_be_allocated()) decline("an argument is too large to allocate");
    tensors_.push_back({{spec->sizes, spec->strides},
                        spec->dtype,
                        spec->device,
                        spec->offset,
                        std::make_shared<Storage>(*spec, slot, wants_values)});
  }
}

const Value& Arguments::take_value() { return call_.arguments.at(position_++); }

Tensor& Arguments::tensor_of(const Value& value) {
  if (value.is<Scalar>()) decline("a number stands for a tensor");
  const TensorSpec* spec = &required<TensorSpec>(call_.resolve(value));
  return tensors_.at(std::ranges::find(slots_, spec, &TensorSlot<const TensorSpec>::spec) -
                     slots_.begin());
}

Destination Arguments::take_destination() {
  const Schema& schema = *call_.schema;
  if (schema.is_in_place()) return {&tensor_of(call_.arguments.front()), true};
  // PyTorch generates these forms as the functional one and a copy.
  if (!schema.has_out() || schema.has_tag("generated")) return {};
  kernel_writes_out_ = true;
  return {&tensor_of(call_.arguments.back()), call_.arguments.back().is<SameAs>()};
}

TensorOptions Arguments::take_options() {
  if (call_.schema->has_out()) {
    const Tensor& out = tensor_of(call_.arguments.back());
    return {out.dtype, out.device};
  }
  const auto dtype = next<std::optional<DType>>();
  const auto layout = next<std::optional<std::string>>();
  const auto device = next<std::optional<Device>>();
  if (layout.value_or("strided") != "strided") decline("the oracle has only strided tensors");
  if (next<std::optional<bool>>().value_or(false)) decline("the oracle has no pinned memory");
  return {dtype, device};
}

std::vector<Tensor*> Arguments::unwritten_outs() {
  std::vector<Tensor*> outs;
  for (std::size_t i = position_; i < call_.arguments.size() && !kernel_writes_out_; ++i) {
    outs.push_back(&tensor_of(call_.arguments[i]));
  }
  return outs;
}

bool Arguments::is_used_up() const {
  const std::vector<Parameter>& parameters = call_.schema->arguments;
  return position_ == parameters.size() || parameters[position_].is_out();
}

Operand Arguments::read(const Value& value, As<Operand> /*type*/) {
  return value.is<Scalar>() ? Operand(value.as<Scalar>()) : Operand(tensor_of(value));
}

Scalar Arguments::read(const Value& value, As<Scalar> /*type*/) { return required<Scalar>(value); }

int64_t Arguments::read(const Value& value, As<int64_t> /*type*/) {
  return required<Scalar>(value).to_int();
}

double Arguments::read(const Value& value, As<double> /*type*/) {
  return required<Scalar>(value).to_double();
}

bool Arguments::read(const Value& value, As<bool> /*type*/) {
  return required<Scalar>(value).to_bool();
}

std::string Arguments::read(const Value& value, As<std::string> /*type*/) {
  return required<std::string>(value);
}

DType Arguments::read(const Value& value, As<DType> /*type*/) {
  // TorchScript's overloads give the dtype by its number.
  const std::optional<DType> dtype = value.is<Scalar>()
                                         ? dtype_from_code(value.as<Scalar>().to_int())
                                         : find_dtype(required<std::string>(value));
  require_standard(dtype.value_or(DType::Other));
  return *dtype;
}

Device Arguments::read(const Value& value, As<Device> /*type*/) {
  return parse_device(required<std::string>(value));
}

MemoryFormat Arguments::read(const Value& value, As<MemoryFormat> /*type*/) {
  const std::vector<std::string>& names = memory_format_names();
  const auto found = std::find(names.begin(), names.end(), required<std::string>(value));
  require(found != names.end(), "the memory format is unknown");
  return static_cast<MemoryFormat>(found - names.begin());
}

const Value::List& Arguments::list_of(const Value& value) { return required<Value::List>(value); }

}  // namespace conform::oracle
