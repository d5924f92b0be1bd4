#include <utility>

#include "harness/generate/families/parts.h"

namespace conform {
namespace {

/// Where a scalar of a higher category than the tensor's is an error, it is seldom drawn.
Scalar scalar_beside(Draw& draw, DType dtype, bool must_fit) {
  const Scalar scalar = draw.scalar(dtype);
  const bool is_higher = scalar.category() > category(dtype);
  return must_fit && is_higher && !draw.chance(25) ? draw.element(dtype) : scalar;
}

bool has_several_tensors(const Schema& schema) {
  return std::ranges::count(schema.arguments, BaseType::Tensor,
                            [](const Parameter& one) { return one.type.base; }) > 1;
}

Dims small_cube(Draw& draw) {
  Dims sizes(draw.between(3, 5));
  for (std::int64_t& size : sizes) size = draw.pick({2, 2, 3});
  return sizes;
}

TensorSpec crossed_operand(Draw& draw, DType dtype, Dims sizes, bool is_whole) {
  for (std::int64_t& size : sizes) size = !is_whole && draw.chance(40) ? 1 : size;
  return draw.laid_out_anew(draw.tensor(dtype, sizes));
}

/// Operands that broadcast to one shape, and scalars that suit their dtypes.
Family pointwise(DTypes set) {
  return [set](Draw& draw, Call& call) {
    // Where operands disagree on the order of dimensions, and each is silent on some, the rules for
    // a result's layout have ties to break.
    const bool are_crossed = has_several_tensors(*call.schema) && draw.chance(20);
    const Dims shape = are_crossed ? small_cube(draw) : draw.shape();
    const DType first = draw.dtype(set);
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Parameter& parameter = call.schema->arguments[i];
      if (parameter.default_value && !draw.chance(60)) continue;
      if (parameter.type.base == BaseType::Scalar) {
        call.arguments[i] =
            scalar_beside(draw, first, call.schema->is_in_place() || set == DTypes::Integral);
      }
      if (parameter.type.base != BaseType::Tensor) continue;
      DType dtype = i == 0 ? first : draw.dtype_beside(first, set);
      // What is written can neither grow nor take a result of a higher category.
      if (call.schema->is_in_place() && category(dtype) > category(first) && !draw.chance(15)) {
        dtype = first;
      }
      if (are_crossed) {
        call.arguments[i] = crossed_operand(draw, dtype, shape, parameter.written);
        continue;
      }
      const bool is_whole = parameter.written || (i == 0 && !draw.chance(50));
      call.arguments[i] = draw.tensor(dtype, is_whole ? shape : draw.broadcastable_to(shape));
    }
  };
}

/// For results that are floating whatever the operands are, which only such a tensor can take.
Family floating(DTypes set) {
  const DTypes in_place = set == DTypes::Any ? DTypes::Inexact : DTypes::Floating;
  return [=](Draw& draw, Call& call) {
    pointwise(call.schema->is_in_place() ? in_place : set)(draw, call);
  };
}

/// Draws the values of a real tensor anew, from `low` to `high`.
void confine(Draw& draw, Value& operand, double low, double high) {
  if (!operand.is<TensorSpec>()) return;
  const TensorSpec& tensor = operand.as<TensorSpec>();
  if (is_complex(tensor.dtype)) return;
  operand = draw.tensor_between(tensor.dtype, tensor.sizes, low, high);
}

/// Half of the time the operand lies where the function is defined.
Family with_domain(double low, double high) {
  return [=](Draw& draw, Call& call) {
    floating(DTypes::Any)(draw, call);
    if (draw.chance(50)) confine(draw, call["self"], low, high);
  };
}

/// Traced graphs hold calls such as add.Tensor(x, 2), with a number in the place of a tensor.
Family arithmetic(const Family& operands) {
  return [operands](Draw& draw, Call& call) {
    operands(draw, call);
    if (call["other"].is<TensorSpec>() && draw.chance(6)) {
      call["other"] = draw.scalar(call["self"].as<TensorSpec>().dtype);
    }
  };
}

void add_relu(Draw& draw, Call& call) {
  pointwise(draw.chance(35) ? DTypes::Real : DTypes::Wide)(draw, call);
}

/// A division that keeps integers refuses a zero among them, so they mostly have none.
void whole_division(Draw& draw, Call& call) {
  pointwise(DTypes::Real)(draw, call);
  if (!call["other"].is<TensorSpec>() || !draw.chance(92)) return;
  auto& divisor = call["other"].as<TensorSpec>();
  auto* values = std::get_if<TensorSpec::Values>(&divisor.data);
  if (values == nullptr || is_inexact(divisor.dtype)) return;
  for (Scalar& value : *values) {
    if (!value.to_bool()) value = nearest_element(divisor.dtype, 1);
  }
}

void division(Draw& draw, Call& call) {
  if (!has(call, "rounding_mode") || !draw.chance(80)) return floating(DTypes::Any)(draw, call);
  whole_division(draw, call);
  call["rounding_mode"] = draw.pick({"floor", "trunc"});
}

void power(Draw& draw, Call& call) {
  pointwise(DTypes::Numeric)(draw, call);
  if (draw.chance(40)) confine(draw, call["self"], 0, 4);
  if (!call["exponent"].is<Scalar>() || !draw.chance(60)) return;
  // Kernels have a path of their own for each of these.
  const bool takes_any = is_inexact(call["self"].as<TensorSpec>().dtype);
  call["exponent"] = takes_any ? draw.pick<Scalar>({2, 3, 0, 1, -1, -2, 0.5, -0.5, 2.0})
                               : draw.pick<Scalar>({2, 3, 0, 1, 5});
}

void rounding(Draw& draw, Call& call) {
  pointwise(has(call, "decimals") ? DTypes::Floating : DTypes::Real)(draw, call);
  set_if_present(call, "decimals", draw.chance(10) ? draw.between(-8, 12) : draw.between(-2, 4));
}

/// Truth shows only where some elements are zero.
void logical(Draw& draw, Call& call) {
  pointwise(DTypes::Any)(draw, call);
  for (const auto& slot : call.tensors()) {
    if (draw.chance(70)) *slot.spec = tensor_with_zeros(draw, slot.spec->dtype, slot.spec->sizes);
  }
}

/// With a scalar, often one that an element equals.
Family comparison(DTypes set) {
  return [set](Draw& draw, Call& call) {
    pointwise(set)(draw, call);
    const auto& self = call["self"].as<TensorSpec>();
    if (call["other"].is<Scalar>() && self.numel() > 0 && draw.chance(35)) {
      call["other"] = draw.pick(self.elements());
    }
  };
}

void clamping(Draw& draw, Call& call) {
  do {
    pointwise(DTypes::Real)(draw, call);
  } while (call["min"].is<None>() && call["max"].is<None>() && draw.chance(85));
}

void hard_tanh(Draw& draw, Call& call) {
  pointwise(DTypes::Real)(draw, call);
  auto& low = call["min_val"].as<Scalar>();
  auto& high = call["max_val"].as<Scalar>();
  if (low.to_double() > high.to_double() && draw.chance(85)) std::swap(low, high);
}

void gelu(Draw& draw, Call& call) {
  pointwise(DTypes::Floating)(draw, call);
  call["approximate"] = draw.pick({"none", "tanh"});
}

/// A gradient and what the forward pass saved are alike, and its parameters are any that it takes.
Family activation_gradient(DTypes set) {
  return [set](Draw& draw, Call& call) {
    const Operands operands{draw, call, draw.dtype(set)};
    const Dims shape = draw.shape();
    operands.set({"grad_output", "grad_out", "grad", "self", "self_or_result"}, shape);
    operands.set_between({"output"}, shape, 0, 1);
    if (has(call, "mask")) call["mask"] = tensor_with_zeros(draw, DType::Bool, shape);
    const auto positive = [&] { return draw.pick<Scalar>({1, 0.5, 2, 0.7, 0.1, 1.3, 6.0, 20}); };
    for (const char* name : {"alpha", "beta", "input_scale", "lambd", "max_val", "negative_slope"})
      if (has(call, name)) call[name] = positive();
    if (has(call, "scale")) call["scale"] = positive().to_double();
    if (has(call, "min_val")) call["min_val"] = draw.chance(25) ? 0 : -positive().to_double();
    if (has(call, "threshold")) call["threshold"] = draw.chance(25) ? Scalar(0) : positive();
    if (has(call, "eps")) call["eps"] = draw.chance(30) ? Value() : draw.pick({1e-6, 0.1, 0.3});
    draw_flags(draw, call, {"is_result", "self_is_result"});
  };
}

void selection(Draw& draw, Call& call) {
  pointwise(DTypes::Any)(draw, call);
  const DType dtype = draw.chance(5) ? DType::UInt8 : DType::Bool;
  call["condition"] = tensor_with_zeros(draw, dtype, call["condition"].as<TensorSpec>().sizes);
}

void dropout(Draw& draw, Call& call) {
  pointwise(DTypes::Floating)(draw, call);
  call["p"] = draw.pick({0.5, 0.0, 1.0, 0.1, 0.9});
  draw_flags(draw, call, {"train"});
}

}  // namespace

void add_pointwise_families(Families& families) {
  families.add({"isinf", "isnan"}, pointwise(DTypes::Any));
  families.add({"abs", "neg", "rsub"}, pointwise(DTypes::Numeric));
  families.add({"ceil", "floor", "trunc", "relu", "clamp_min", "clamp_max"},
               pointwise(DTypes::Real));
  families.add({"sign", "maximum", "minimum", "max.other", "min.other"},
               pointwise(DTypes::Ordered));
  families.add({"bitwise_not", "bitwise_and", "bitwise_or", "bitwise_xor"},
               pointwise(DTypes::Integral));
  families.add({"elu", "leaky_relu", "frac"}, pointwise(DTypes::Floating));
  families.add({"asinh", "atan", "cos", "cosh", "exp", "expm1", "reciprocal", "sigmoid", "sin",
                "sinh", "tan", "tanh"},
               floating(DTypes::Any));
  families.add({"erf", "atan2"}, floating(DTypes::Ordered));
  families.add({"acos", "asin", "atanh"}, with_domain(-1, 1));
  families.add({"acosh"}, with_domain(1, 9));
  families.add({"log", "log2", "log10", "sqrt", "rsqrt"}, with_domain(0, 9));
  families.add({"log1p"}, with_domain(-1, 2));
  families.add({"add", "mul"}, arithmetic(pointwise(DTypes::Any)));
  families.add({"sub"}, arithmetic(pointwise(DTypes::Numeric)));
  families.add({"_add_relu"}, add_relu);
  families.add({"div"}, arithmetic(division));
  families.add({"fmod", "remainder"}, whole_division);
  families.add({"pow"}, power);
  families.add({"round"}, rounding);
  families.add({"logical_not", "logical_and", "logical_or", "logical_xor"}, logical);
  families.add({"eq", "ne"}, comparison(DTypes::Any));
  families.add({"lt", "le", "gt", "ge"}, comparison(DTypes::Ordered));
  families.add({"clamp", "clip"}, clamping);
  families.add({"hardtanh"}, hard_tanh);
  families.add({"gelu", "gelu_backward"}, gelu);
  families.add({"elu_backward", "hardshrink_backward", "hardsigmoid_backward", "hardswish_backward",
                "hardtanh_backward", "infinitely_differentiable_gelu_backward",
                "leaky_relu_backward", "logit_backward", "mish_backward", "native_dropout_backward",
                "softplus_backward", "softshrink_backward", "threshold_backward"},
               activation_gradient(DTypes::Floating));
  families.add({"sigmoid_backward", "silu_backward", "tanh_backward"},
               activation_gradient(DTypes::Inexact));
  families.add({"where"}, selection);
  families.add({"native_dropout"}, dropout);
}

}  // namespace conform
