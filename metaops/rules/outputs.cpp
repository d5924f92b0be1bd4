#include "metaops/rules/outputs.h"

namespace conform::metaops {

Outputs with_indices(const TensorMeta& values) {
  TensorMeta indices = values;
  indices.dtype = DType::Int64;
  return {values, indices};
}

Outputs masked(Context& context, const std::vector<bool>& mask, Outputs gradients) {
  context.require(mask.size() == gradients.size(), "output_mask needs a flag for each gradient");
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (!mask[i]) gradients[i] = None{};
  }
  return gradients;
}

}  // namespace conform::metaops
