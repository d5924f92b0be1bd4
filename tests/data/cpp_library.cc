// An operator made with TORCH_LIBRARY, whose meta kernel rounds the other way.

#include <ATen/core/Tensor.h>
#include <torch/library.h>

TORCH_LIBRARY(cpp, library) {
  library.def("first_half(Tensor x) -> Tensor");
  library.impl("first_half", c10::DispatchKey::CPU,
               [](const at::Tensor& x) { return x.new_zeros({(x.size(0) + 1) / 2}); });
  library.impl("first_half", c10::DispatchKey::Meta,
               [](const at::Tensor& x) { return x.new_empty_symint({x.sym_size(0) / 2}); });
}
