#include "metaops/symbolic/size.h"

#include <bit>

#include "metaops/refusal.h"

namespace conform::metaops {

std::int64_t Size::number() const {
  if (!term_.is_number()) reject("a symbolic size was used where a number is needed");
  return term_.value;
}

Size scaled(Size size, double factor) {
  return Size(combine(Op::Scale, size.term(), {std::bit_cast<std::int64_t>(factor)}));
}

Size product(const Sizes& sizes) {
  Size result = 1;
  for (const Size size : sizes) result *= size;
  return result;
}

Condition equal(const Sizes& a, const Sizes& b) {
  if (a.size() != b.size()) return false;
  Condition result = true;
  for (std::size_t i = 0; i < a.size(); ++i) result = result && a[i] == b[i];
  return result;
}

Condition all_at_least(const Sizes& sizes, Size least) {
  Condition result = true;
  for (const Size size : sizes) result = result && size >= least;
  return result;
}

Sizes part(const Sizes& sizes, std::int64_t begin, std::int64_t end) {
  return {sizes.begin() + begin, sizes.begin() + end};
}

Sizes concatenate(Sizes front, const Sizes& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

}  // namespace conform::metaops
