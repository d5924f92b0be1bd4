#include <algorithm>
#include <numeric>

#include "harness/generate/draw.h"

namespace conform {
namespace {

constexpr std::int64_t kUsualElements = 240;
constexpr std::int64_t kElementsBesideBoundary = 12;

void trim_to(Dims& sizes, std::int64_t most_elements, std::int64_t least_size) {
  const auto room = [&] {
    return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1},
                           [](auto total, auto size) { return size > 0 ? total * size : total; });
  };
  while (room() > most_elements) {
    std::int64_t& largest = *std::max_element(sizes.begin(), sizes.end());
    if (largest <= least_size) return;
    --largest;
  }
}

}  // namespace

std::int64_t Draw::size(std::int64_t least) {
  constexpr std::int64_t kSizes[] = {1, 2, 3, 4, 5, 6, 7, 0};
  return std::max(least, kSizes[weighted({22, 28, 22, 12, 7, 3, 3, 3})]);
}

std::int64_t Draw::vector_length(std::int64_t least) {
  const std::int64_t width = pick({8, 16, 16, 32, 32, 64});
  const std::int64_t tail = between(-2, 2);
  return width + tail >= least ? width + tail : vector_length(least);
}

std::int64_t Draw::boundary_size() {
  if (chance_for_compilers(85)) return vector_length();
  const std::int64_t block = pick({8, 16, 32, 64, 128, 256});
  const std::int64_t blocks = block < 128 && chance(25) ? between(2, 3) : 1;
  return block * blocks + pick({0, 0, 1, -1});
}

Dims Draw::shape(std::int64_t least_rank, std::int64_t most_rank, std::int64_t least_size) {
  auto rank = static_cast<std::int64_t>(weighted({8, 18, 25, 21, 18, 7, 3}));
  if (rank < least_rank || rank > most_rank) rank = between(least_rank, most_rank);
  Dims sizes(rank);
  // Among dimensions of size 1, the rules that order strides have ties to break.
  const bool is_thin = rank > 1 && chance(10);
  for (std::int64_t& one : sizes)
    one = is_thin ? std::max(least_size, between(1, 2)) : size(least_size);
  trim_to(sizes, kUsualElements, least_size);
  if (rank > 0 && (chance_for_compilers(55) || chance(12))) {
    std::int64_t& long_one = sizes[chance(50) ? rank - 1 : between(0, rank - 1)];
    long_one = 1;
    trim_to(sizes, kElementsBesideBoundary, least_size);
    long_one = std::max(least_size, boundary_size());
  }
  return sizes;
}

Dims Draw::broadcastable_to(const Dims& shape) {
  if (!chance(50)) return shape;
  Dims sizes(shape.begin() + (chance(50) ? between(0, std::ssize(shape)) : 0), shape.end());
  for (std::int64_t& one : sizes) {
    if (chance(35)) one = 1;
  }
  return sizes;
}

std::int64_t Draw::dim(std::int64_t rank) {
  const std::int64_t count = std::max<std::int64_t>(rank, 1);
  const std::int64_t from_front = between(0, count - 1);
  return chance(35) ? from_front - count : from_front;
}

Dims Draw::dims(std::int64_t rank, std::int64_t count) {
  const std::int64_t available = std::max<std::int64_t>(rank, 1);
  Dims chosen = permutation(available);
  chosen.resize(std::min(count, available));
  for (std::int64_t& one : chosen) {
    if (chance(25)) one -= available;
  }
  return chosen;
}

Dims Draw::permutation(std::int64_t count) {
  Dims order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::int64_t i = 0; i + 1 < count; ++i) std::swap(order[i], order[between(i, count - 1)]);
  return order;
}

}  // namespace conform
