#include "oracle/ops/ops.h"

namespace conform::oracle {
namespace {

Tensor expand(const Tensor& self, Dims size, bool /*implicit*/) {
  const int64_t added = std::ssize(size) - self.rank();
  require(added >= 0, "fewer sizes are given than the tensor has dimensions");
  for (int64_t dim = 0; dim < std::ssize(size); ++dim) {
    if (size[dim] == -1 && dim >= added) size[dim] = self.sizes[dim - added];
    require(size[dim] >= 0, "a size is negative");
  }
  return self.expanded(size);
}

}  // namespace

void register_views(Registry& registry) { registry.add("expand.default", expand); }

}  // namespace conform::oracle
