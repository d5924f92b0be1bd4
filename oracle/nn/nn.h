#pragma once

#include "oracle/registry.h"

namespace conform::oracle {

/// Every family in this folder.
void register_nn(Registry& registry);

void register_adaptive_pooling(Registry& registry);
void register_batch_norm(Registry& registry);
void register_convolution(Registry& registry);
void register_distances(Registry& registry);
void register_embedding(Registry& registry);
void register_folding(Registry& registry);
void register_fourier(Registry& registry);
void register_grid_sampling(Registry& registry);
void register_indexing(Registry& registry);
void register_matmul(Registry& registry);
void register_padding(Registry& registry);
void register_pooling(Registry& registry);
void register_row_norms(Registry& registry);
void register_scatter_gather(Registry& registry);
void register_softmax(Registry& registry);
void register_sorting(Registry& registry);
void register_upsampling(Registry& registry);

}  // namespace conform::oracle
