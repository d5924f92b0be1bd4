#include "harness/generate/positions.h"

#include <algorithm>
#include <numeric>

#include "harness/edit/call_edits.h"
#include "harness/edit/roles.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

/// `total` is what offsets end at, what lengths add up to, and what indices stay below.
void fill_positions(Draw& draw, Positions kind, std::int64_t total, TensorSpec& tensor) {
  const std::int64_t count = tensor.numel();
  if (count == 0 || count > kLargestDrawn) return;
  Dims numbers(count);
  for (std::int64_t& one : numbers) one = draw.between(0, total - (kind == Positions::Indices));
  if (kind == Positions::Permutation) {
    numbers = draw.permutation(count);
  } else if (kind != Positions::Indices) {
    std::ranges::sort(numbers);
    numbers.back() = total;
    if (kind == Positions::Offsets) numbers.front() = 0;
    if (kind == Positions::Lengths)
      std::adjacent_difference(numbers.begin(), numbers.end(), numbers.begin());
  }
  if (is_expanded(tensor)) tensor = with_plain_layout(tensor);
  auto next = numbers.begin();
  tensor = Draw::filled(tensor, [&] { return nearest_element(tensor.dtype, *next++); });
}

bool counts_elements(Positions kind) {
  return kind == Positions::Offsets || kind == Positions::Lengths;
}

/// The first sizes of the tensors that positions may point into.
Dims lengths_of_data(const Call& call, bool with_indices) {
  Dims lengths;
  for (const auto& slot : call.tensors()) {
    const Positions kind = positions_in(*slot.parameter);
    if (slot.spec->rank() > 0 &&
        (kind == Positions::None || (with_indices && kind == Positions::Indices)))
      lengths.push_back(slot.spec->sizes[0]);
  }
  return lengths;
}

std::int64_t total_of(Positions kind, const TensorSpec& tensor) {
  std::int64_t total = 0;
  if (!can_be_listed(tensor)) return total;
  for (const Scalar& element : tensor.elements()) {
    const std::int64_t number = std::clamp<std::int64_t>(element.to_int(), 0, kMaxAllocated);
    total = kind == Positions::Lengths ? total + number : std::max(total, number);
  }
  return total;
}

/// What the size of that value in the parent has become.
std::int64_t successor_of(std::int64_t size, const Call& parent, const Call& call) {
  const auto before = parent.tensors();
  const auto after = call.tensors();
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    const Dims& old_sizes = before[i].spec->sizes;
    const Dims& sizes = after[i].spec->sizes;
    const std::size_t dim = std::ranges::find(old_sizes, size) - old_sizes.begin();
    if (dim < old_sizes.size() && dim < sizes.size() &&
        !counts_elements(positions_in(*before[i].parameter)))
      return sizes[dim];
  }
  return size;
}

}  // namespace

Call with_positions_anew(Draw& draw, Call call) {
  const auto slots = call.tensors();
  const auto holds_positions = [](const auto& slot) {
    return positions_in(*slot.parameter) != Positions::None;
  };
  if (std::ranges::none_of(slots, holds_positions)) return call;
  const DType dtype = draw.chance(35) ? DType::Int32 : DType::Int64;
  const std::int64_t segments = draw.between(1, 4);
  const Dims of_data = lengths_of_data(call, /*with_indices=*/false);
  const std::int64_t total = of_data.empty()   ? draw.size(1)
                             : draw.chance(30) ? draw.pick(of_data)
                                               : of_data[0];
  const std::int64_t rows = of_data.empty() ? draw.size(1) : std::ranges::min(of_data);
  for (const auto& slot : slots) {
    const Positions kind = positions_in(*slot.parameter);
    if (kind == Positions::None || draw.chance(8)) continue;
    const std::int64_t usual = kind == Positions::Offsets   ? segments + 1
                               : kind == Positions::Indices ? total
                                                            : segments;
    Dims sizes = draw.chance(15) ? slot.spec->sizes : Dims{usual};
    if (kind == Positions::Lengths && draw.chance(20)) sizes = {segments, draw.between(1, 2)};
    *slot.spec = TensorSpec::contiguous(dtype, sizes);
    fill_positions(draw, kind, kind == Positions::Indices ? rows : total, *slot.spec);
  }
  for_each_value(call, [&](const Parameter& parameter, Value& value) {
    if (!value.is<Scalar>() || !parameter.type.is_integer()) return;
    const auto has = [&](const char* word) {
      return std::ranges::count(parameter.words, word) > 0;
    };
    if ((has("total") || has("sum") || has("max") || has("output")) && draw.chance(80))
      value = total;
  });
  return call;
}

Call with_positions_in_step(Draw& draw, const Call& parent, Call call) {
  const auto before = parent.tensors();
  const auto after = call.tensors();
  const auto sizes_of = [](const auto& slot) { return slot.spec->sizes; };
  if (before.size() != after.size() || std::ranges::equal(before, after, {}, sizes_of, sizes_of))
    return call;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const Positions kind = positions_in(*after[i].parameter);
    if (kind == Positions::None || !is_integer(after[i].spec->dtype)) continue;
    const Dims of_data = lengths_of_data(call, /*with_indices=*/false);
    std::int64_t total = total_of(kind, *before[i].spec);
    if (counts_elements(kind)) {
      total = successor_of(total, parent, call);
    } else {
      total = of_data.empty() ? total + 1 : std::min(total + 1, std::ranges::min(of_data));
    }
    fill_positions(draw, kind, total, *after[i].spec);
  }
  return call;
}

void fill_with_positions(Draw& draw, const Call& call, TensorSpec& tensor) {
  const Dims lengths = lengths_of_data(call, /*with_indices=*/true);
  const auto kind = static_cast<Positions>(draw.between(1, 4));
  const std::int64_t total = lengths.empty() ? draw.size(1) : draw.pick(lengths);
  if (!is_integer(tensor.dtype)) tensor = with_dtype(tensor, DType::Int64);
  if (tensor.rank() != 1 || tensor.numel() < 2)
    tensor = TensorSpec::contiguous(tensor.dtype, {draw.size(2)});
  fill_positions(draw, kind, total, tensor);
}

}  // namespace conform
