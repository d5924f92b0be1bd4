#pragma once

#include "metaops/kernel_table.h"

namespace conform::metaops {

// Each is defined in the file of its name.
void add_arithmetic(KernelTable& table);
void add_comparison(KernelTable& table);
void add_constructors(KernelTable& table);
void add_copies(KernelTable& table);
void add_sampling(KernelTable& table);
void add_unary(KernelTable& table);
void add_views(KernelTable& table);

inline constexpr void (*kFamilies[])(KernelTable&) = {
    add_arithmetic, add_comparison, add_constructors, add_copies,
    add_sampling,   add_unary,      add_views};

}  // namespace conform::metaops
