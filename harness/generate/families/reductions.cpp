#include <algorithm>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

enum class OfNothing { Defined, Undefined };

/// Sets `dim` in the form that the overload takes. Returns the dimensions; none stands for all.
Dims draw_reduced_dims(Draw& draw, Call& call, std::int64_t rank) {
  if (!has(call, "dim")) return {};
  const Type& type = type_of(call, "dim");
  if (type.optional && !draw.chance(82)) {
    call["dim"] = None{};
    return {};
  }
  if (!type.list) {
    const std::int64_t dim = draw.dim(rank);
    call["dim"] = dim;
    return {dim};
  }
  const std::int64_t count = draw.chance(45) ? draw.between(0, rank) : 1;
  Dims dims = draw.dims(rank, count);
  call["dim"] = dims;
  return dims;
}

/// Sets the dimensions and flags, and returns sizes for the operand that suit them.
Dims draw_reduction(Draw& draw, Call& call, OfNothing of_nothing) {
  Dims shape = shape_to_reduce(draw);
  const Dims dims = draw_reduced_dims(draw, call, std::ssize(shape));
  draw_flags(draw, call, {"keepdim", "unbiased", "descending", "stable", "largest", "sorted"});
  if (of_nothing == OfNothing::Defined || draw.chance(20)) return shape;
  if (dims.empty()) std::ranges::replace(shape, 0, 1);
  for (const std::int64_t dim : dims) {
    if (size_at(shape, dim) == 0) shape = with_size_at(shape, dim, 1);
  }
  return shape;
}

Family reduction(DTypes set, OfNothing of_nothing = OfNothing::Defined) {
  return [=](Draw& draw, Call& call) {
    const Dims shape = draw_reduction(draw, call, of_nothing);
    DType dtype = draw.dtype(set);
    if (has(call, "dtype") && draw.chance(35)) {
      call["dtype"] = dtype;
      // The operand is converted first, so it may be of any dtype.
      if (!call.schema->is_in_place() && draw.chance(75)) dtype = draw.dtype();
    }
    Operands{draw, call, dtype}.set({"self"}, shape);
    if (has(call, "correction")) {
      call["correction"] = draw.pick<Value>({None{}, 0, 1, 2, 0.5, 1.0, -1, 7});
    }
  };
}

/// Only whether an element is zero counts.
void truth(Draw& draw, Call& call) {
  const Dims shape = draw_reduction(draw, call, OfNothing::Defined);
  call["self"] = tensor_with_zeros(draw, draw.dtype(), shape);
}

/// The `k` largest or smallest, or the k-th, where k is at least `least`.
Family ranking(std::int64_t least) {
  return [least](Draw& draw, Call& call) {
    reduction(DTypes::Real, least == 0 ? OfNothing::Defined : OfNothing::Undefined)(draw, call);
    const std::int64_t size =
        size_at(call["self"].as<TensorSpec>().sizes, call["dim"].as<Scalar>().to_int());
    // A few out of many are found by another algorithm.
    const std::int64_t most = draw.chance(50) ? std::min<std::int64_t>(size, 4) : size;
    call["k"] = draw.between(draw.chance(12) ? least : std::min<std::int64_t>(size, 1), most);
  };
}

void softmax(Draw& draw, Call& call) {
  reduction(DTypes::Floating)(draw, call);
  // Only CUDA has kernels that widen.
  const bool is_half = call["self"].as<TensorSpec>().dtype == DType::Float16;
  set_if_present(call, "half_to_float", draw.chance(is_half ? 10 : 1));
}

/// `output` is a result of the forward pass, and so lies from `low` to `high`.
Family softmax_backward(double low, double high) {
  return [=](Draw& draw, Call& call) {
    const Dims shape = draw_reduction(draw, call, OfNothing::Defined);
    const Operands operands{draw, call, draw.dtype(DTypes::Floating)};
    operands.set({"grad_output"}, shape);
    operands.set_between({"output"}, shape, low, high);
    call["input_dtype"] = draw.chance(6) ? DType::Float16 : operands.dtype;
  };
}

}  // namespace

void add_reduction_families(Families& families) {
  families.add({"sum", "prod", "cumsum", "cumprod"}, reduction(DTypes::Any));
  families.add({"mean", "var", "std", "var_mean", "std_mean"}, reduction(DTypes::Inexact));
  families.add({"amax", "amin", "max", "min", "aminmax"},
               reduction(DTypes::Ordered, OfNothing::Undefined));
  families.add({"argmax", "argmin"}, reduction(DTypes::Real, OfNothing::Undefined));
  families.add({"sort", "argsort"}, reduction(DTypes::Ordered));
  families.add({"any", "all", "nonzero"}, truth);
  families.add({"topk"}, ranking(0));
  families.add({"kthvalue"}, ranking(1));
  families.add({"_softmax", "_log_softmax", "softmax", "log_softmax", "_safe_softmax"}, softmax);
  families.add({"_softmax_backward_data"}, softmax_backward(0, 1));
  families.add({"_log_softmax_backward_data"}, softmax_backward(-6, 0));
}

}  // namespace conform
