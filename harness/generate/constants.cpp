#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/mutate.h"

namespace conform {
namespace {

constexpr std::int64_t kLargestSize = 4096;
constexpr std::int64_t kMostItems = 8;

using Edit = std::function<void()>;

std::int64_t number_near(Draw& draw, std::int64_t number) {
  if (draw.chance(55)) return number;
  return draw.pick({number + 1, number + 1, number - 1, 2 * number, number + draw.between(2, 9)});
}

bool takes(const Type& type, const Value& constant) {
  if (!constant.is<Scalar>()) return type.base == BaseType::String;
  if (type.is_integer()) return constant.as<Scalar>().category() == Category::Integer;
  return type.base == BaseType::Float || type.base == BaseType::Scalar;
}

void add_argument_edits(Draw& draw, const Value& constant, Call& call, std::vector<Edit>& edits) {
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (!takes(parameter.type, constant) || (parameter.type.list && value.is<None>())) return;
    edits.emplace_back([&, type = parameter.type] {
      value = constant;
      if (type.is_integer()) value = number_near(draw, constant.as<Scalar>().to_int());
      if (type.base != BaseType::Float) return;
      value = constant.as<Scalar>().to_double() * draw.pick({1.0, 1.0, 0.9, 1.1, 0.99, 1.01});
    });
  });
}

void add_size_edits(Draw& draw, std::int64_t size, Call& call, std::vector<Edit>& edits) {
  for (const auto& slot : call.tensors()) {
    TensorSpec& tensor = *slot.spec;
    for (std::int64_t dim = 0; dim < tensor.rank(); ++dim) {
      edits.emplace_back([&, dim, size] {
        if (draw.chance(50)) {
          tensor = narrowed(tensor, dim, 0, size);
        } else {
          const Axis axis{draw.chance(50) ? dim : dim - tensor.rank()};
          call = with_axis_narrowed(call, axis, tensor.sizes[dim], 0, size);
        }
      });
    }
  }
}

void add_count_edits(Draw& draw, std::int64_t count, Call& call, std::vector<Edit>& edits) {
  const auto set_rank = [&draw, count](TensorSpec& tensor) {
    while (tensor.rank() > count) tensor = without_dim(tensor, 0);
    while (tensor.rank() < count) tensor = with_new_dim(tensor, 0, draw.between(1, 2));
  };
  for (const auto& slot : call.tensors()) {
    edits.emplace_back([&, set_rank, tensor = slot.spec] {
      const Dims sizes = tensor->sizes;
      set_rank(*tensor);
      if (draw.chance(50)) return;
      for (const auto& other : call.tensors()) {
        if (other.spec->sizes != sizes) continue;
        set_rank(*other.spec);
        *other.spec = with_sizes(*other.spec, tensor->sizes);
      }
    });
  }
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    Value& value = call.arguments[i];
    if (!value.is<Value::List>() || value.as<Value::List>().empty()) continue;
    if (call.schema->arguments[i].type.base == BaseType::Bool) continue;
    edits.emplace_back(
        [&list = value.as<Value::List>(), count] { list.resize(count, Value(list.back())); });
  }
}

void add_dtype_edits(Draw& draw, DType dtype, Call& call, std::vector<Edit>& edits) {
  for (const auto& slot : call.tensors()) {
    edits.emplace_back([&, dtype, tensor = slot.spec] {
      if (draw.chance(50)) {
        *tensor = with_dtype(*tensor, dtype);
      } else {
        call = with_dtype_replaced(call, tensor->dtype, dtype);
      }
    });
  }
}

}  // namespace

Call with_constant(Draw& draw, const Value& constant, Call call) {
  // By kind, lest the many sizes of a call crowd out its one rank.
  std::vector<std::vector<Edit>> kinds(4);
  add_argument_edits(draw, constant, call, kinds[0]);
  if (constant.is<Scalar>() && constant.as<Scalar>().category() == Category::Integer) {
    const std::int64_t number = number_near(draw, constant.as<Scalar>().to_int());
    if (number >= 0 && number <= kLargestSize) add_size_edits(draw, number, call, kinds[1]);
    if (number >= 0 && number <= kMostItems) add_count_edits(draw, number, call, kinds[2]);
  } else if (constant.is<std::string>()) {
    const std::optional<DType> dtype = find_dtype(constant.as<std::string>());
    if (dtype && (is_standard(*dtype) || draw.options().all_dtypes))
      add_dtype_edits(draw, *dtype, call, kinds[3]);
  }
  std::erase_if(kinds, [](const std::vector<Edit>& edits) { return edits.empty(); });
  if (!kinds.empty()) draw.pick(draw.pick(kinds))();
  return call;
}

}  // namespace conform
