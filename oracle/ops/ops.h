#pragma once

#include "oracle/registry.h"

// One function for each file in this folder.

namespace conform::oracle {

void register_activations(Registry& registry);
void register_arithmetic(Registry& registry);
void register_comparisons(Registry& registry);
void register_constructors(Registry& registry);
void register_copies(Registry& registry);
void register_division(Registry& registry);
void register_elementary(Registry& registry);
void register_logic(Registry& registry);
void register_powers(Registry& registry);
void register_queries(Registry& registry);
void register_random(Registry& registry);
void register_rearranging(Registry& registry);
void register_reductions(Registry& registry);
void register_rounding(Registry& registry);
void register_views(Registry& registry);

}  // namespace conform::oracle
