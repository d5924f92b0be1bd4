#include "oracle/nn/nn.h"

namespace conform::oracle {

void register_nn(Registry& registry) {
  register_adaptive_pooling(registry);
  register_batch_norm(registry);
  register_convolution(registry);
  register_distances(registry);
  register_embedding(registry);
  register_folding(registry);
  register_fourier(registry);
  register_grid_sampling(registry);
  register_indexing(registry);
  register_matmul(registry);
  register_padding(registry);
  register_pooling(registry);
  register_row_norms(registry);
  register_scatter_gather(registry);
  register_softmax(registry);
  register_sorting(registry);
  register_upsampling(registry);
}

}  // namespace conform::oracle
