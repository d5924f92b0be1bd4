#pragma once

#include "metaops/rules/dtypes.h"

namespace conform::metaops {

/// The dimension counted from the front. A 0-d tensor takes 0 and -1, as if it had one.
std::int64_t wrap_dim(Context& context, std::int64_t dim, std::int64_t rank);
/// For each dimension, whether the list names it. Naming one twice rejects the call.
std::vector<bool> dim_mask(Context& context, const Dims& dims, std::int64_t rank);

void require_rank(Context& context, const TensorMeta& tensor, std::int64_t rank);
void require_rank(Context& context, const TensorMeta& tensor, std::int64_t least,
                  std::int64_t most);
void require_sizes(Context& context, const TensorMeta& tensor, const Sizes& sizes);

void require_same_device(Context& context, const Operands& operands);
/// The same dtype and the same device.
void require_alike(Context& context, const Operands& operands);
/// A copy may cross devices, but not leave the meta device.
void require_has_data(Context& context, const TensorMeta& source, Device destination);
/// A tensor that is written may not have been expanded.
void require_no_overlap(Context& context, const TensorMeta& written);

}  // namespace conform::metaops
