#include "harness/run/variants.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/edit/call_edits.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

constexpr std::size_t kMostVariants = 7;
constexpr std::int64_t kLargestVariant = 1 << 15;

/// Of the other parity, and far enough that a size which merely equalled an argument does no more.
std::int64_t grown(std::int64_t size) { return size < 16 ? size + 5 : size + 37; }

bool is_resizable(std::int64_t size) { return size > 1 && size < kMaxAllocated; }

void for_each_symint(const Call& call,
                     const std::function<void(std::size_t, std::size_t, std::int64_t)>& visit) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.schema->arguments[i].type.base != BaseType::SymInt || call.is_default(i)) continue;
    std::size_t position = 0;
    for_each_item(call.arguments[i], [&](const Value& item) {
      if (item.is<Scalar>()) visit(i, position, item.as<Scalar>().to_int());
      ++position;
    });
  }
}

std::vector<Call> candidates(const Call& call) {
  Dims sizes = distinct_sizes(call);
  std::erase_if(sizes, [](std::int64_t size) { return !is_resizable(size); });
  const auto all_grown = [&](std::int64_t size) {
    return std::ranges::count(sizes, size) > 0 ? grown(size) : size;
  };
  std::vector<Call> calls{with_mapped_sizes(call, all_grown, Follow::SymInts)};
  if (const auto slots = call.tensors(); !slots.empty() && slots[0].spec->rank() > 0) {
    const Dims& first = slots[0].spec->sizes;
    if (is_resizable(first.back())) {
      calls.push_back(with_size_replaced(call, first.back(), 2 * first.back(), Follow::SymInts));
      calls.push_back(with_axis_narrowed(call, {-1}, first.back(), 0, grown(first.back())));
    }
  }
  for_each_symint(call, [&](std::size_t argument, std::size_t position, std::int64_t value) {
    if (!is_resizable(value) || calls.size() + 2 >= kMostVariants) return;
    Value& target = calls.emplace_back(call).arguments[argument];
    (target.is<Value::List>() ? target.as<Value::List>()[position] : target) = grown(value);
  });
  for (const std::int64_t size : sizes) {
    calls.push_back(with_size_replaced(call, size, grown(size), Follow::SymInts));
  }
  return calls;
}

/// Any other integer is a constant to the traced code, and a default was never made a symbol.
bool differs_only_in_symbols(const Call& call, const Call& variant) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const BaseType type = call.schema->arguments[i].type.base;
    const bool is_symbolic =
        type == BaseType::Tensor || (type == BaseType::SymInt && !call.is_default(i));
    if (!is_symbolic && call.arguments[i] != variant.arguments[i]) return false;
  }
  return true;
}

TensorSpec::Values patterned(const TensorSpec& tensor, int pattern) {
  const std::int64_t columns = tensor.rank() > 0 ? tensor.sizes.back() : 1;
  const std::int64_t rows = tensor.rank() > 1 ? tensor.sizes.end()[-2] : 1;
  TensorSpec::Values values(tensor.numel());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const bool on_diagonal = tensor.rank() < 2 || i % columns == i / columns % rows;
    const double inexact[] = {on_diagonal ? 1.0 : 0.0, 0.5, 0.0};
    const std::int64_t exact[] = {0, 1, i % columns};
    values[i] = nearest_element(
        tensor.dtype, is_inexact(tensor.dtype) ? Scalar(inexact[pattern]) : Scalar(exact[pattern]));
  }
  return values;
}

void select_first(const TensorSlot<TensorSpec>& slot, std::int64_t count) {
  TensorSpec& mask = *slot.spec;
  // An expanded mask selects all or nothing, which no meta kernel can be asked to see.
  if (is_expanded(mask) && !slot.parameter->written) mask = with_plain_layout(mask);
  TensorSpec::Values selected(mask.numel(), 0);
  std::fill_n(selected.begin(), count, 1);
  mask.data = std::move(selected);
}

}  // namespace

std::vector<Call> resized_variants(const Call& call) {
  std::vector<Call> variants;
  for (Call& candidate : candidates(call)) {
    const bool is_new = candidate != call && std::ranges::count(variants, candidate) == 0;
    if (is_new && differs_only_in_symbols(call, candidate) &&
        largest_tensor(candidate) <= kLargestVariant && variants.size() < kMostVariants) {
      variants.push_back(std::move(candidate));
    }
  }
  return variants;
}

std::vector<Call> data_variants(const Call& call) {
  if (largest_tensor(call) > kMaxAllocated / 16) return {};
  std::vector<Call> variants(largest_tensor(call) > 0 ? 3 : 0, call);
  for (std::size_t pattern = 0; pattern < variants.size(); ++pattern) {
    for (const auto& slot : variants[pattern].tensors()) {
      slot.spec->data = patterned(*slot.spec, static_cast<int>(pattern));
    }
  }
  // How many elements a mask selects may have to match any other size of the call, or be one.
  Dims counts = distinct_sizes(call);
  counts.push_back(1);
  const auto slots = call.tensors();
  Call one_each = call;
  int masks = 0;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].spec->dtype != DType::Bool && slots[i].spec->dtype != DType::UInt8) continue;
    for (const std::int64_t count : counts) {
      if (count < slots[i].spec->numel())
        select_first(variants.emplace_back(call).tensors()[i], count);
    }
    if (slots[i].spec->numel() > 0) select_first(one_each.tensors()[i], 1);
    ++masks;
  }
  if (masks > 1) variants.push_back(std::move(one_each));
  return variants;
}

std::optional<std::int64_t> integer_named(const Call& call, std::string_view name) {
  for (const auto& slot : call.tensors()) {
    for (std::size_t dim = 0; dim < slot.spec->sizes.size(); ++dim) {
      if (name == fmt::format("{}.size({})", slot.name, dim)) return slot.spec->sizes[dim];
    }
  }
  std::optional<std::int64_t> found;
  for_each_symint(call, [&](std::size_t argument, std::size_t position, std::int64_t value) {
    const std::string& own = call.schema->arguments[argument].name;
    if (name == own || name == fmt::format("{}[{}]", own, position)) found = value;
  });
  return found;
}

}  // namespace conform
