#pragma once

#include "metaops/kernel_table.h"

namespace conform::metaops {

// Each is defined in the file of its name.
void add_arithmetic(KernelTable& table);
void add_comparison(KernelTable& table);
void add_constructors(KernelTable& table);
void add_convolution(KernelTable& table);
void add_copies(KernelTable& table);
void add_embedding(KernelTable& table);
void add_fft(KernelTable& table);
void add_indexing(KernelTable& table);
void add_matmul(KernelTable& table);
void add_norms(KernelTable& table);
void add_padding(KernelTable& table);
void add_pooling(KernelTable& table);
void add_rearranging(KernelTable& table);
void add_reductions(KernelTable& table);
void add_sampling(KernelTable& table);
void add_unary(KernelTable& table);
void add_views(KernelTable& table);

inline constexpr void (*kFamilies[])(KernelTable&) = {
    add_arithmetic,  add_comparison, add_constructors, add_convolution, add_copies,  add_embedding,
    add_fft,         add_indexing,   add_matmul,       add_norms,       add_padding, add_pooling,
    add_rearranging, add_reductions, add_sampling,     add_unary,       add_views};

}  // namespace conform::metaops
