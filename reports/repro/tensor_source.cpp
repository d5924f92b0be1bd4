#include "reports/repro/tensor_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/text.h"
#include "reports/call_text.h"

namespace conform::repro {
namespace {

/// A formula is shorter than this many seeded values.
constexpr std::int64_t kMostSeededLiterals = 48;

std::string literal(DType dtype, const Scalar& element) {
  return to_python(with_few_digits(dtype, element));
}

std::string dtype_argument(DType dtype) { return "dtype=" + attribute("torch", name(dtype)); }

std::string nested_list(DType dtype, std::span<const Scalar> values,
                        std::span<const std::int64_t> sizes) {
  if (sizes.empty()) return literal(dtype, values.front());
  const std::size_t step = values.size() / sizes.front();
  std::vector<std::string> items;
  for (std::size_t start = 0; start < values.size(); start += step) {
    items.push_back(nested_list(dtype, values.subspan(start, step), sizes.subspan(1)));
  }
  return "[" + join(items, ", ") + "]";
}

/// A constructor's call, given all but its dtype and closing bracket.
std::string constructed(const std::string& start, DType dtype) {
  if (is_standard(dtype)) return fmt::format("{}, {})", start, dtype_argument(dtype));
  // Not every constructor takes the rarer dtypes in every version, but a cast does.
  const DType inexact = is_complex(dtype) ? DType::Complex128 : DType::Float64;
  return fmt::format("{}.to({})", constructed(start, is_integer(dtype) ? DType::Int64 : inexact),
                     attribute("torch", name(dtype)));
}

std::string uniform(DType dtype, const Dims& sizes, const Scalar& element) {
  if (element == nearest_element(dtype, 0)) {
    return constructed("torch.zeros(" + to_string(sizes), dtype);
  }
  if (element == nearest_element(dtype, 1)) {
    return constructed("torch.ones(" + to_string(sizes), dtype);
  }
  return constructed(fmt::format("torch.full({}, {}", to_string(sizes), literal(dtype, element)),
                     dtype);
}

/// The whole storage, as a contiguous tensor of these sizes.
std::string listed_storage(const TensorSpec& tensor, const Dims& sizes) {
  if (const auto* fill = std::get_if<TensorSpec::Fill>(&tensor.data)) {
    return uniform(tensor.dtype, sizes, nearest_element(tensor.dtype, fill->value));
  }
  const TensorSpec::Values cells = tensor.storage();
  if (std::count(cells.begin(), cells.end(), cells.front()) == std::ssize(cells)) {
    return uniform(tensor.dtype, sizes, cells.front());
  }
  return constructed("torch.tensor(" + nested_list(tensor.dtype, cells, sizes), tensor.dtype);
}

/// Detached, since fake modes treat a view otherwise than a tensor that has the same layout.
std::string laid_out(const std::string& storage, const TensorSpec& tensor) {
  return fmt::format("{}.as_strided({}, {}{}).detach()", storage, to_string(tensor.sizes),
                     to_string(tensor.strides),
                     tensor.offset == 0 ? "" : fmt::format(", {}", tensor.offset));
}

std::string uninitialised(const TensorSpec& tensor, std::string_view device_argument) {
  const std::string options = dtype_argument(tensor.dtype) + std::string(device_argument);
  if (tensor.has_plain_layout()) {
    return fmt::format("torch.empty({}, {})", to_string(tensor.sizes), options);
  }
  if (tensor.offset == 0) {
    return fmt::format("torch.empty_strided({}, {}, {})", to_string(tensor.sizes),
                       to_string(tensor.strides), options);
  }
  return laid_out(fmt::format("torch.empty({}, {})", tensor.storage_size(), options), tensor);
}

}  // namespace

std::string real_tensor(const TensorSpec& tensor, Source& source) {
  const std::int64_t length = tensor.storage_size();
  if (length == 0) return uninitialised(tensor, "");
  const auto* seed = std::get_if<TensorSpec::Seed>(&tensor.data);
  if (seed != nullptr && length > kMostSeededLiterals) {
    source.quote(*PythonModule::find("arguments"), "seeded");
    return laid_out(fmt::format("seeded({}, {}, {})", length, seed->number % kSeedPeriod,
                                attribute("torch", name(tensor.dtype))),
                    tensor);
  }
  if (tensor.has_plain_layout()) return listed_storage(tensor, tensor.sizes);
  return laid_out(listed_storage(tensor, {length}), tensor);
}

std::string brief_tensor(const TensorSpec& tensor, Source& source) {
  std::string made;
  const auto* seed = std::get_if<TensorSpec::Seed>(&tensor.data);
  if (seed != nullptr && tensor.storage_size() > kMostSeededLiterals) {
    const std::string k = fmt::format("(1 + 12 * ({} + torch.arange({})) % 31)",
                                      seed->number % kSeedPeriod, tensor.storage_size());
    const std::string values = is_complex(tensor.dtype)
                                   ? fmt::format("({0} / 32 + 1j - {0} * 1j / 32)", k)
                               : is_inexact(tensor.dtype)    ? fmt::format("({} / 32)", k)
                               : tensor.dtype == DType::Bool ? fmt::format("({} % 2)", k)
                                                             : fmt::format("(1 + {} % 3)", k);
    made =
        laid_out(fmt::format("{}.to({})", values, attribute("torch", name(tensor.dtype))), tensor);
  } else {
    made = real_tensor(tensor, source);
  }
  return tensor.gradient == Gradient::None ? made : made + ".requires_grad_()";
}

std::string fake_tensor(const TensorSpec& tensor, Source& source) {
  source.use("fake_on");
  return fmt::format("fake_on(\"{}\", {})", name(tensor.device),
                     uninitialised(tensor, ", device=\"meta\""));
}

}  // namespace conform::repro
