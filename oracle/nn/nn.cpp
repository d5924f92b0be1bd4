#include "oracle/nn/nn.h"

namespace conform::oracle {

void register_nn(Registry& registry) { register_grid_sampling(registry); }

}  // namespace conform::oracle
