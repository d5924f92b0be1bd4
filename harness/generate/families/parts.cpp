#include "harness/generate/families/parts.h"

#include <algorithm>

#include "core/text.h"
#include "harness/edit/tensor_edits.h"

namespace conform {
namespace {

constexpr std::int64_t kLeastLongSize = 300;
constexpr std::int64_t kMostCheapElements = 2400;

std::int64_t long_size(Draw& draw) { return draw.between(kLeastLongSize, 700); }

template <typename Number>
TensorSpec holding(TensorSpec tensor, const std::vector<Number>& numbers) {
  TensorSpec::Values values;
  for (const Number number : numbers) values.push_back(nearest_element(tensor.dtype, number));
  tensor.data = std::move(values);
  return tensor;
}

}  // namespace

void Operands::set(Names names, const Dims& sizes) const {
  const bool is_long = std::ranges::any_of(sizes, [](auto size) { return size >= kLeastLongSize; });
  // Terms of one sign do not cancel, so an accumulator that is too narrow falls far behind.
  if (is_long && draw.options().values && is_floating(dtype) && draw.chance(50))
    return set_between(names, sizes, 0.8, 1.2);
  for (const std::string_view name : names) {
    if (has(call, name)) call[name] = draw.tensor(dtype, sizes);
  }
}

void Operands::set_between(Names names, const Dims& sizes, double low, double high) const {
  for (const std::string_view name : names) {
    if (has(call, name)) call[name] = draw.tensor_between(dtype, sizes, low, high);
  }
}

void Operands::set_saved(Names names, const Dims& sizes, const std::vector<double>& values) const {
  for (const std::string_view name : names) {
    if (has(call, name)) call[name] = holding(TensorSpec::contiguous(dtype, sizes), values);
  }
}

void Operands::set_saved_between(std::string_view name, const Dims& sizes, double low,
                                 double high) const {
  if (!has(call, name)) return;
  TensorSpec tensor = TensorSpec::contiguous(dtype, sizes);
  tensor.data = draw.tensor_between(dtype, sizes, low, high).data;
  call[name] = tensor;
}

bool Operands::maybe_omit(std::string_view name) const {
  if (!has(call, name)) return false;
  if (type_of(call, name).optional && !draw.chance(65)) call[name] = None{};
  return call[name].is<TensorSpec>();
}

void draw_flags(Draw& draw, Call& call, Names names) {
  for (const std::string_view name : names) {
    if (!has(call, name)) continue;
    call[name] = type_of(call, name).optional && !draw.chance(75) ? Value() : draw.chance(50);
  }
}

void make_mostly_plain(Draw& draw, Call& call) {
  if (draw.chance(20)) return;
  for (const auto& slot : call.tensors()) *slot.spec = with_plain_layout(*slot.spec);
}

DTypes mostly(Draw& draw, DTypes usual, DTypes wider) { return draw.chance(20) ? wider : usual; }

Family mostly_float32(const Family& family) {
  return [family](Draw& draw, Call& call) {
    family(draw, call);
    if (draw.chance(20)) return;
    for (const auto& slot : call.tensors()) *slot.spec = with_dtype(*slot.spec, DType::Float32);
  };
}

const Type& type_of(const Call& call, std::string_view argument) {
  const auto index = &call[argument] - call.arguments.data();
  return call.schema->arguments[index].type;
}

std::int64_t spatial_rank(const Call& call) {
  for (const std::int64_t rank : {1, 2, 3}) {
    if (contains(call.schema->base_name, std::to_string(rank) + "d")) return rank;
  }
  return 0;
}

bool is_backward(const Call& call) { return contains(call.schema->base_name, "backward"); }

Dims joined(Dims front, const Dims& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

std::int64_t from_front(std::int64_t dim, const Dims& sizes) {
  return dim < 0 ? dim + std::max<std::int64_t>(std::ssize(sizes), 1) : dim;
}

std::int64_t size_at(const Dims& sizes, std::int64_t dim) {
  return sizes.empty() ? 1 : sizes[from_front(dim, sizes)];
}

Dims with_size_at(Dims sizes, std::int64_t dim, std::int64_t size) {
  if (!sizes.empty()) sizes[from_front(dim, sizes)] = size;
  return sizes;
}

std::int64_t inner_size(Draw& draw) {
  if (draw.chance_for_compilers(50)) return draw.vector_length();
  switch (draw.weighted({82, 10, 8})) {
    case 0:
      return draw.size();
    case 1:
      return draw.boundary_size();
    default:
      return long_size(draw);
  }
}

Dims shape_to_reduce(Draw& draw, std::int64_t least_rank, std::int64_t most_rank) {
  if (!draw.chance(10)) return draw.shape(least_rank, most_rank);
  const std::int64_t least = std::max<std::int64_t>(least_rank, 1);
  Dims sizes(draw.between(least, std::min(least + 1, most_rank)), 1);
  const std::int64_t short_dim = draw.dim(std::ssize(sizes));
  sizes = with_size_at(sizes, short_dim, draw.between(1, 3));
  const std::int64_t long_dim = draw.dim(std::ssize(sizes));
  return with_size_at(sizes, long_dim, long_size(draw));
}

std::int64_t batch_size(Draw& draw) {
  constexpr std::int64_t kSizes[] = {1, 2, 3, 0};
  return kSizes[draw.weighted({38, 42, 14, 6})];
}

std::int64_t channel_count(Draw& draw, std::int64_t plane) {
  if (draw.chance_for_compilers(15) || draw.chance(16)) {
    const std::int64_t wide = draw.chance(40) ? draw.boundary_size() : draw.pick({8, 9, 16, 17});
    if (wide * plane <= kMostCheapElements) return wide;
  }
  return draw.pick({1, 2, 3, 2, 4});
}

Dims batch_and_channels(Draw& draw, const Dims& image, bool may_be_unbatched) {
  if (may_be_unbatched && draw.chance(25)) return {channel_count(draw, element_count(image))};
  const std::int64_t batch = batch_size(draw);
  return {batch, channel_count(draw, std::max<std::int64_t>(batch, 1) * element_count(image))};
}

DType index_dtype(Draw& draw) { return draw.chance(20) ? DType::Int32 : DType::Int64; }

TensorSpec indices_below(Draw& draw, DType dtype, const Dims& sizes, std::int64_t count) {
  return draw.tensor_between(dtype, sizes, 0, static_cast<double>(count - 1));
}

TensorSpec tensor_holding(Draw& draw, DType dtype, const Dims& sizes, const Dims& values) {
  const TensorSpec plain = TensorSpec::contiguous(dtype, sizes);
  const TensorSpec drawn = draw.laid_out(plain);
  return holding(is_expanded(drawn) ? plain : drawn, values);
}

TensorSpec tensor_with_zeros(Draw& draw, DType dtype, const Dims& sizes) {
  TensorSpec tensor = draw.laid_out(TensorSpec::contiguous(dtype, sizes));
  const int percent_zero = draw.pick({50, 50, 15, 85, 100});
  return Draw::filled(std::move(tensor), [&] {
    if (draw.chance(percent_zero)) return nearest_element(dtype, 0);
    return dtype == DType::Bool ? Scalar(true) : draw.element(dtype);
  });
}

}  // namespace conform
