#pragma once

#include "oracle/registry.h"

namespace conform::oracle {

/// Every family in this folder.
void register_nn(Registry& registry);

void register_grid_sampling(Registry& registry);

}  // namespace conform::oracle
