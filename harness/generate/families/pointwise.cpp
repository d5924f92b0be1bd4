#include "harness/generate/families/families.h"

namespace conform {
namespace {

/// Operands that broadcast to one shape, and scalars that suit their dtypes.
Family pointwise(DTypes set) {
  return [set](Draw& draw, Call& call) {
    const Dims shape = draw.shape();
    const DType first = draw.dtype(set);
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Parameter& parameter = call.schema->arguments[i];
      if (parameter.default_value && !draw.chance(60)) continue;
      if (parameter.type.base == BaseType::Scalar) call.arguments[i] = draw.scalar(first);
      if (parameter.type.base != BaseType::Tensor) continue;
      DType dtype = i == 0 ? first : draw.dtype_beside(first, set);
      // What is written can neither grow nor take a result of a higher category.
      if (call.schema->is_in_place() && category(dtype) > category(first) && !draw.chance(15)) {
        dtype = first;
      }
      const bool is_whole = parameter.written || (i == 0 && !draw.chance(50));
      call.arguments[i] = draw.tensor(dtype, is_whole ? shape : draw.broadcastable_to(shape));
    }
  };
}

/// Traced graphs hold calls such as add.Tensor(x, 2), with a number in the place of a tensor.
Family arithmetic(DTypes set) {
  return [operands = pointwise(set)](Draw& draw, Call& call) {
    operands(draw, call);
    if (call["other"].is<TensorSpec>() && draw.chance(6)) {
      call["other"] = draw.scalar(call["self"].as<TensorSpec>().dtype);
    }
  };
}

void rounding(Draw& draw, Call& call) {
  pointwise(has(call, "decimals") ? DTypes::Floating : DTypes::Real)(draw, call);
  set_if_present(call, "decimals", draw.chance(10) ? draw.between(-8, 12) : draw.between(-2, 4));
}

}  // namespace

void add_pointwise_families(Families& families) {
  families.add({"add"}, arithmetic(DTypes::Any));
  families.add({"sub"}, arithmetic(DTypes::Numeric));
  families.add({"rsub"}, pointwise(DTypes::Numeric));
  families.add({"_add_relu"}, pointwise(DTypes::Real));
  families.add({"round"}, rounding);
}

}  // namespace conform
