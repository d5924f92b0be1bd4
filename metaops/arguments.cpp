#include "metaops/arguments.h"

#include <algorithm>

#include "core/argument.h"
#include "metaops/refusal.h"
#include "metaops/symbolic/trace.h"

namespace conform::metaops {
namespace {

DType standard(std::optional<DType> dtype) {
  if (!dtype || !is_standard(*dtype)) decline("metaops knows only the twelve standard dtypes");
  return *dtype;
}

}  // namespace

Arguments::Arguments(const Call& call, Trace* trace) : call_(call), trace_(trace) {
  tensors_.reserve(call.arguments.size());
  for (std::size_t argument = 0; argument < call.arguments.size(); ++argument) {
    const Value& value = call.arguments[argument];
    if (!value.is<Value::List>()) {
      add_tensor({argument});
      continue;
    }
    for (std::size_t i = 0; i < value.as<Value::List>().size(); ++i) add_tensor({argument, i});
  }
}

void Arguments::add_tensor(const Place& place) {
  if (!at(place).is<TensorSpec>()) return;
  const auto& spec = at(place).as<TensorSpec>();
  TensorMeta tensor{
      .dtype = standard(spec.dtype), .device = spec.device, .storage = name_of(place)};
  const auto field = [&](Source::Field kind, const char* method, std::size_t dim,
                         std::int64_t value) -> Size {
    if (trace_ == nullptr) return value;
    const std::string index = kind == Source::Field::Offset ? "" : std::to_string(dim);
    return symbol({place.argument, place.item.value_or(0), kind, dim},
                  tensor.storage + "." + method + "(" + index + ")", value);
  };
  tensor.sizes.reserve(spec.sizes.size());
  tensor.strides.reserve(spec.sizes.size());
  for (std::size_t dim = 0; dim < spec.sizes.size(); ++dim) {
    tensor.sizes.push_back(field(Source::Field::Size, "size", dim, spec.sizes[dim]));
    tensor.strides.push_back(field(Source::Field::Stride, "stride", dim, spec.strides[dim]));
  }
  tensor.offset = field(Source::Field::Offset, "storage_offset", 0, spec.offset);
  tensors_.push_back(std::move(tensor));
}

Size Arguments::symbol(const Source& source, const std::string& name, std::int64_t value) const {
  return Size(trace_->symbol(source, name, value));
}

const Value& Arguments::at(const Place& place) const {
  const Value& value = call_.arguments.at(place.argument);
  return place.item ? value.as<Value::List>()[*place.item] : value;
}

std::string Arguments::name_of(const Place& place) const {
  const std::string& name = call_.schema->arguments[place.argument].name;
  return place.item ? item_name(name, *place.item) : name;
}

std::vector<TensorMeta> Arguments::written() const {
  std::vector<TensorMeta> tensors;
  for (std::size_t argument = 0; argument < call_.arguments.size(); ++argument) {
    if (call_.schema->arguments[argument].written) read({argument}, tensors.emplace_back());
  }
  return tensors;
}

bool Arguments::was_read(const TensorMeta& tensor) const {
  return call_.schema->find(tensor.storage).value_or(0) < position_;
}

template <>
Options Arguments::next<Options>() {
  if (call_.schema->has_out()) {
    const TensorMeta out = written().front();
    return {out.dtype, out.device};
  }
  const auto dtype = next<std::optional<DType>>();
  if (next<std::optional<std::string>>().value_or("strided") != "strided") {
    decline("metaops knows only the strided layout");
  }
  const auto device = next<std::optional<Device>>();
  if (next<std::optional<bool>>().value_or(false)) {
    decline("whether memory can be pinned depends on the machine");
  }
  return {dtype, device};
}

template <>
TensorOrNumber Arguments::next<TensorOrNumber>() {
  if (at({position_}).is<Scalar>()) return next<Scalar>();
  return next<TensorMeta>();
}

void Arguments::read(const Place& place, TensorMeta& tensor) const {
  const Value& value = at(place);
  if (value.is<None>() || value.is<Scalar>()) {
    decline("None or a number stands where the operator needs a tensor");
  }
  const std::string name = value.is<SameAs>() ? value.as<SameAs>().argument : name_of(place);
  const auto found = std::ranges::find(tensors_, name, &TensorMeta::storage);
  if (found == tensors_.end()) decline("same_as names no tensor");
  tensor = *found;
}

void Arguments::read(const Place& place, Size& size) const {
  const std::int64_t value = at(place).as<Scalar>().to_int();
  const bool is_symbol =
      trace_ != nullptr && call_.schema->arguments[place.argument].type.base == BaseType::SymInt;
  size =
      is_symbol ? symbol({place.argument, place.item.value_or(0)}, name_of(place), value) : value;
}

void Arguments::read(const Place& place, std::int64_t& number) const {
  number = at(place).as<Scalar>().to_int();
}

void Arguments::read(const Place& place, double& number) const {
  number = at(place).as<Scalar>().to_double();
}

void Arguments::read(const Place& place, bool& flag) const {
  flag = at(place).as<Scalar>().to_bool();
}

void Arguments::read(const Place& place, Scalar& number) const { number = at(place).as<Scalar>(); }

void Arguments::read(const Place& place, std::string& text) const {
  text = at(place).as<std::string>();
}

void Arguments::read(const Place& place, DType& dtype) const {
  // TorchScript's schemas pass a dtype as its number.
  const Value& value = at(place);
  dtype = standard(value.is<Scalar>() ? dtype_from_code(value.as<Scalar>().to_int())
                                      : find_dtype(value.as<std::string>()));
}

void Arguments::read(const Place& place, Device& device) const {
  device = parse_device(at(place).as<std::string>());
}

void Arguments::read(const Place& place, MemoryFormat& format) const {
  const std::vector<std::string>& names = memory_format_names();
  const auto found = std::ranges::find(names, at(place).as<std::string>());
  format = static_cast<MemoryFormat>(found - names.begin());
}

}  // namespace conform::metaops
