#include "harness/generate/families/parts.h"

namespace conform {
namespace {

Value memory_format(Draw& draw, std::int64_t rank, bool can_preserve) {
  if (rank == 4 && draw.chance(40)) return "channels_last";
  if (rank == 5 && draw.chance(40)) return "channels_last_3d";
  if (!draw.chance(45)) return None{};
  return can_preserve && draw.chance(50) ? "preserve_format" : "contiguous_format";
}

/// The arguments that say what tensor to make: its dtype, layout and device. Returns the dtype
/// that it asks for, or else `usual`.
DType tensor_options(Draw& draw, Call& call, DType usual, DTypes set) {
  DType dtype = usual;
  if (has(call, "dtype") && (!type_of(call, "dtype").optional || draw.chance(55))) {
    call["dtype"] = dtype = draw.chance(25) ? usual : draw.dtype(set);
  }
  if (draw.chance(15)) set_if_present(call, "layout", "strided");
  if (draw.chance(30)) set_if_present(call, "device", Device{});
  if (draw.chance(10)) set_if_present(call, "pin_memory", false);
  return dtype;
}

/// A new tensor like `self`, or of the given size.
Family construction(DTypes set) {
  return [set](Draw& draw, Call& call) {
    const DType dtype = draw.dtype(set);
    const Dims shape = draw.shape();
    set_if_present(call, "size", shape);
    if (has(call, "self")) {
      call["self"] = draw.tensor(dtype, has(call, "size") ? draw.shape() : shape);
    }
    if (has(call, "other")) {
      const DType other = draw.dtype_beside(dtype);
      call["other"] = draw.tensor(other, draw.shape(0, 2));
    }
    if (has(call, "stride")) {
      call["stride"] = draw.laid_out_anew(TensorSpec::contiguous(dtype, shape)).strides;
    }
    const DType made = tensor_options(draw, call, dtype, set);
    set_if_present(call, "non_blocking", draw.chance(15));
    set_if_present(call, "copy", draw.chance(30));
    set_if_present(call, "memory_format",
                   memory_format(draw, std::ssize(shape), !has(call, "size")));
    for (const auto* name : {"fill_value", "s"}) set_if_present(call, name, draw.scalar(made));
  };
}

void range(Draw& draw, Call& call) {
  const DType dtype = tensor_options(draw, call, draw.dtype(DTypes::Real), DTypes::Real);
  const bool is_whole = !draw.chance(is_inexact(dtype) ? 55 : 12);
  const auto number = [&](double value) {
    return is_whole ? Scalar(static_cast<std::int64_t>(value)) : Scalar(value);
  };
  double step = 1;
  if (has(call, "step")) {
    step = is_whole ? draw.pick({1, 2, 3, -1, -2, 7}) : draw.pick({0.5, 0.1, 1.5, -0.25, -1.3});
    call["step"] = number(step);
  }
  const double start = has(call, "start") ? draw.pick({0.0, 1.0, -3.0, 2.5, 0.1, -0.7, 100.0}) : 0;
  set_if_present(call, "start", number(start));
  // Whether the end is the next element decides the count, and rounding decides that.
  const auto count = static_cast<double>(inner_size(draw));
  const double end = start + step * (count + draw.pick({0.0, 0.0, 0.5}));
  call["end"] = draw.chance(8) ? Scalar(end) : number(end);
  if (!is_whole || !has(call, "start") || !draw.chance(8)) return;
  // Where doubles no longer hold every integer, the count shows which type it was worked out in.
  for (const std::string_view bound : {"start", "end"}) {
    call[bound] = call[bound].as<Scalar>().to_int() + (std::int64_t{1} << 55);
  }
}

void random_permutation(Draw& draw, Call& call) {
  call["n"] = draw.chance(10) ? draw.boundary_size() : draw.size();
  const DType dtype = tensor_options(draw, call, DType::Int64, DTypes::Real);
  if (byte_size(dtype) > 2 || is_complex(dtype) || !draw.chance(20)) return;
  // Around the count of indices that a narrow dtype can tell apart.
  const std::int64_t most = is_floating(dtype) ? std::int64_t{1} << float_format(dtype).precision
                                               : integer_range(dtype).max;
  call["n"] = most + draw.between(0, 3);
}

void copying(Draw& draw, Call& call) {
  const Dims shape = draw.shape();
  const DType dtype = draw.dtype();
  call["self"] = draw.tensor(dtype, shape);
  const DType source = draw.dtype_beside(dtype);
  call["src"] = draw.tensor(source, draw.broadcastable_to(shape));
  call["non_blocking"] = draw.chance(15);
}

void filling(Draw& draw, Call& call) {
  const DType dtype = draw.dtype();
  call["self"] = draw.tensor(dtype, draw.shape());
  if (type_of(call, "value").base == BaseType::Tensor) {
    call["value"] = draw.tensor(draw.dtype_beside(dtype), {});
  } else {
    call["value"] = draw.scalar(dtype);
  }
}

}  // namespace

void add_conversion_families(Families& families) {
  families.add({"empty", "zeros", "ones", "full", "empty_like", "zeros_like", "ones_like",
                "full_like", "new_empty", "new_zeros", "new_ones", "new_full", "empty_strided",
                "new_empty_strided", "scalar_tensor", "to", "_to_copy", "clone", "resize"},
               construction(DTypes::Any));
  families.add({"rand", "randn", "rand_like", "randn_like"}, construction(DTypes::Inexact));
  families.add({"arange"}, range);
  families.add({"randperm"}, random_permutation);
  families.add({"copy"}, copying);
  families.add({"fill"}, filling);
}

}  // namespace conform
