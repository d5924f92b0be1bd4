#pragma once

#include "oracle/registry.h"

// One function for each file in this folder.

namespace conform::oracle {

void register_arithmetic(Registry& registry);
void register_constructors(Registry& registry);
void register_copies(Registry& registry);
void register_rounding(Registry& registry);
void register_views(Registry& registry);

}  // namespace conform::oracle
