#include "harness/generate/programs/feeds.h"

#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"
#include "harness/generate/programs/usual_calls.h"

namespace conform {
namespace {

/// The last call on the way to a tensor, and what it is to be made from.
struct LastStep {
  TensorSpec source;
  std::function<bool(Growth&, const Held&)> add;
};

LastStep by_call(TensorSpec source, const std::string& op, const NamedArguments& others) {
  return {std::move(source), [=](Growth& growth, const Held& x) {
            NamedArguments arguments = others;
            arguments.emplace_back("self", x.use());
            return growth.add(op, arguments);
          }};
}

TensorSpec with_same_numbers(const TensorSpec& tensor, const Dims& sizes) {
  TensorSpec other = TensorSpec::contiguous(tensor.dtype, sizes);
  other.data = tensor.data;
  return other;
}

LastStep by_permuting(Draw& draw, const TensorSpec& wanted) {
  Dims order = draw.permutation(wanted.rank());
  if (std::ranges::is_sorted(order)) std::ranges::reverse(order);
  Dims sizes(order.size());
  for (std::size_t dim = 0; dim < order.size(); ++dim) sizes[order[dim]] = wanted.sizes[dim];
  return by_call(with_same_numbers(wanted, sizes), "permute.default", {{"dims", order}});
}

LastStep by_slicing(Draw& draw, const TensorSpec& wanted) {
  const std::int64_t dim = draw.between(0, wanted.rank() - 1);
  const std::int64_t start = draw.between(0, 2);
  const std::int64_t step = draw.pick({1, 1, 2});
  const std::int64_t end = start + step * wanted.sizes[dim];
  Dims sizes = wanted.sizes;
  sizes[dim] = end + draw.between(0, 1);
  return by_call(with_sizes(wanted, sizes), "slice.Tensor",
                 {{"dim", dim}, {"start", start}, {"end", end}, {"step", step}});
}

LastStep by_selecting(Draw& draw, const TensorSpec& wanted) {
  const std::int64_t dim = draw.between(0, wanted.rank());
  return by_call(with_new_dim(wanted, dim, 3), "select.int",
                 {{"dim", dim}, {"index", draw.between(-1, 2)}});
}

LastStep by_expanding(Draw& draw, const TensorSpec& wanted) {
  Dims sizes = wanted.sizes;
  sizes[draw.below(sizes.size())] = 1;
  return by_call(with_sizes(wanted, sizes), "expand.default", {{"size", wanted.sizes}});
}

LastStep by_reshaping(Draw& /*draw*/, const TensorSpec& wanted) {
  return by_call(with_same_numbers(wanted, {wanted.numel()}), "reshape.default",
                 {{"shape", wanted.sizes}});
}

LastStep by_casting(Draw& draw, const TensorSpec& wanted) {
  // A float that an integer cannot hold has no defined image in it.
  const DType from = draw.dtype(DTypes::Ordered);
  const bool is_defined = is_inexact(wanted.dtype) || !is_inexact(from);
  return by_call(with_dtype(wanted, is_defined ? from : DType::Int32), "_to_copy.default",
                 {{"dtype", wanted.dtype}});
}

LastStep by_arithmetic(Draw& draw, const TensorSpec& wanted) {
  return {wanted, draw.chance(30) ? add_unary : add_binary};
}

LastStep by_writing(Draw& draw, const TensorSpec& wanted) {
  return {wanted, draw.chance(60) ? add_write : add_write_through_a_view};
}

/// A tensor like that one, made in so many steps.
std::optional<Held> made(Growth& growth, const TensorSpec& wanted, std::int64_t steps) {
  Draw& draw = growth.draw;
  if (steps == 0) return growth.add_input(wanted);
  if (steps == 1 && draw.chance(25)) {
    if (!add_constructor(growth, wanted.dtype, wanted.sizes)) return std::nullopt;
    return growth.held.back();
  }
  constexpr LastStep (*kWays[])(Draw&, const TensorSpec&){by_arithmetic, by_casting,   by_writing,
                                                          by_selecting,  by_reshaping, by_slicing,
                                                          by_expanding,  by_permuting};
  const int has_dim = wanted.rank() > 0 && wanted.numel() > 0 ? 1 : 0;
  const auto way = kWays[draw.weighted({26, 14, draw.options().writes ? 14 : 0, 5, 6, 10 * has_dim,
                                        7 * has_dim, wanted.rank() > 1 ? 22 : 0})];
  const LastStep last = way(draw, wanted);
  std::optional<Held> source = made(growth, last.source, steps - 1);
  if (!source || !last.add(growth, *source)) return std::nullopt;
  return way == by_writing ? source : growth.held.back();
}

}  // namespace

bool add_with_operands_made(Growth& growth, Call call) {
  Draw& draw = growth.draw;
  std::vector<Value*> left;
  for_each_value(call, [&](const Parameter& /*parameter*/, Value& value) {
    if (value.is<TensorSpec>()) left.push_back(&value);
  });
  if (left.empty() || growth.room() < 2) return false;
  do {
    const auto operand = left.begin() + (draw.chance(45) ? 0 : draw.below(left.size()));
    const std::int64_t steps = growth.room() > 2 && draw.chance(35) ? 2 : 1;
    const std::optional<Held> one = made(growth, (*operand)->as<TensorSpec>(), steps);
    if (!one) return false;
    **operand = one->use();
    left.erase(operand);
  } while (!left.empty() && growth.room() > 1 && draw.chance(35));
  return growth.add(std::move(call));
}

bool add_with_a_size_as_number(Growth& growth, Call call) {
  std::vector<std::size_t> places;
  for (std::size_t i = 1; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.schema->arguments[i];
    const bool is_operand = parameter.name == "other" && call.schema->has_tag("pointwise");
    if (is_operand || (parameter.type.base == BaseType::Scalar && !parameter.type.list))
      places.push_back(i);
  }
  if (places.empty() || !call.arguments[0].is<TensorSpec>()) return false;
  const Held x = growth.add_input(call.arguments[0].as<TensorSpec>());
  if (!add_number_from_size(growth, x, /*may_be_float=*/true)) return false;
  call.arguments[0] = x.use();
  call.arguments[growth.draw.pick(places)] = growth.last();
  return growth.add(std::move(call));
}

bool add_with_overlapping_operands(Growth& growth, Call call) {
  if (!call.schema->is_in_place() || call.arguments.size() < 2 ||
      !call.arguments[0].is<TensorSpec>() || !call.arguments[1].is<TensorSpec>())
    return false;
  const Held x = growth.add_input(call.arguments[0].as<TensorSpec>());
  const std::optional<SameAs> source = add_overlapping_parts(growth, x);
  if (!source) return false;
  call.arguments[0] = growth.last();
  call.arguments[1] = *source;
  return growth.add(std::move(call));
}

}  // namespace conform
