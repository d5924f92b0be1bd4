#include "harness/generate/outputs.h"

#include <algorithm>

#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

bool same_type(const Parameter& a, const Parameter& b) {
  return a.type.list == b.type.list && a.type.optional == b.type.optional &&
         (a.type.base == b.type.base || (a.type.is_integer() && b.type.is_integer()));
}

/// `out` stands in for the dtype and device of a constructor, so the sibling may take more.
bool stands_for(const Schema& candidate, const Schema& schema) {
  if (candidate.has_out() || candidate.results.empty()) return false;
  const auto is_covered_by = [](const Schema& other) {
    return [&other](const Parameter& parameter) {
      const auto index = other.find(parameter.name);
      return parameter.is_out() || (index && same_type(parameter, other.arguments[*index]));
    };
  };
  return std::ranges::all_of(schema.arguments, is_covered_by(candidate)) &&
         std::ranges::all_of(candidate.arguments, [&](const Parameter& parameter) {
           return is_covered_by(schema)(parameter) ||
                  (parameter.keyword_only && parameter.default_value);
         });
}

TensorSpec draw_output(Draw& draw, const Result* result, const TensorSpec& main) {
  const auto* known = result != nullptr ? std::get_if<TensorResult>(result) : nullptr;
  DType dtype =
      known != nullptr && category(known->dtype) != Category::Opaque ? known->dtype : main.dtype;
  if (draw.chance(known != nullptr ? 10 : 25)) dtype = draw.dtype();
  const Dims& sizes = known != nullptr ? known->sizes : main.sizes;
  // An eager kernel may return sizes that no case can hold, even negative ones.
  const bool fits = element_count(sizes) <= kLargestDrawn && sizes.size() <= kMaxRank &&
                    std::ranges::none_of(sizes, [](std::int64_t size) { return size < 0; });
  switch (!fits ? 1 : draw.weighted({55, 38, 7})) {
    case 0:
      return draw.laid_out(TensorSpec::contiguous(dtype, sizes));
    case 1:
      return TensorSpec::contiguous(dtype, {0});
    default:
      return TensorSpec::contiguous(dtype, draw.shape(0, 3));
  }
}

}  // namespace

SchemaPtr functional_sibling(const Schema& schema, const Catalog& catalog) {
  if (!schema.has_out()) return nullptr;
  const std::string prefix = schema.base_name + ".";
  SchemaPtr best;
  const std::vector<std::string>& names = catalog.names();
  for (auto name = std::lower_bound(names.begin(), names.end(), prefix);
       name != names.end() && name->starts_with(prefix); ++name) {
    const SchemaPtr candidate = catalog.at(*name);
    if (stands_for(*candidate, schema) &&
        (!best || candidate->arguments.size() < best->arguments.size())) {
      best = candidate;
    }
  }
  return best;
}

Call converted(const Call& call, const SchemaPtr& schema) {
  Call result = Call::with_defaults(schema);
  for (std::size_t i = 0; i < schema->arguments.size(); ++i) {
    const auto source = call.schema->find(schema->arguments[i].name);
    if (source && same_type(call.schema->arguments[*source], schema->arguments[i])) {
      result.arguments[i] = call.arguments[*source];
    }
  }
  return result;
}

void draw_outputs(Draw& draw, Call& call, const Outcome& expected) {
  TensorSpec main = TensorSpec::contiguous(draw.dtype(DTypes::Wide), {0});
  if (const auto slots = call.tensors(); !slots.empty()) main = *slots[0].spec;
  const std::size_t outputs = std::ranges::count_if(call.schema->arguments, &Parameter::is_out);
  std::size_t next = 0;
  const auto next_output = [&] {
    const std::size_t index = next++;
    return draw_output(draw, index < expected.results.size() ? &expected.results[index] : nullptr,
                       main);
  };
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    if (!parameter.is_out()) continue;
    if (!parameter.type.list) {
      call.arguments[i] = next_output();
      continue;
    }
    Value::List list(expected.returned() ? expected.results.size() / outputs : draw.between(1, 3));
    for (Value& item : list) item = next_output();
    call.arguments[i] = std::move(list);
  }
}

}  // namespace conform
