#pragma once

// What a runtime's author includes, as <conform/conform.h> (docs/runtimes.md).

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/implementation.h"

namespace conform {

/// A kernel throws it for a call that it is not meant to take, which is then counted and not
/// compared. Any other exception says that the call is invalid.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A set of kernels under one name, which `--subject` and `--reference` take.
struct Backend {
  using Kernel = std::function<std::vector<Result>(const Call&)>;

  std::string name;
  /// Its results have values, which are held to the reference's. If not, it is of meta kernels.
  bool computes_values = false;
  /// If not, it gets row-major tensors only, and strides, aliasing and mutation are not compared.
  bool has_strides = true;
  /// By overload: "aten::add.Tensor", "aten::relu.default".
  std::map<std::string, Kernel> kernels;
};

/// Throws Unsupported if the argument is a number or None.
const TensorSpec& tensor_argument(const Call& call, std::string_view name);

/// A row-major CPU tensor with a storage of its own.
TensorResult tensor_result(DType dtype, const Dims& sizes);
/// The same with its values, in row-major order. They are rounded to the dtype.
TensorResult tensor_result(DType dtype, const Dims& sizes, const std::vector<Scalar>& values);

/// The whole program. Back ends are its default subjects, and their kernels its default operators.
int run(int argc, const char* const* argv, const std::vector<Backend>& backends = {});

}  // namespace conform
