#include "metaops/rules/forms.h"

#include <algorithm>

#include "metaops/rules/broadcast.h"
#include "metaops/rules/checks.h"
#include "metaops/rules/layout.h"

namespace conform::metaops {
namespace {

/// Gives the written tensor as the result leaves it.
using Store = TensorMeta (*)(Context&, const Arguments&, const TensorMeta& result,
                             const TensorMeta& target);

Kernel storing(const Kernel& functional, Store store) {
  return [functional, store](Context& context, Arguments& arguments) {
    const Outputs outputs = functional(context, arguments);
    std::vector<TensorMeta> targets = arguments.written();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const auto* result = std::get_if<TensorMeta>(&outputs[i]);
      context.require(result != nullptr, "a result that is None cannot be written to a tensor");
      const TensorMeta stored = store(context, arguments, *result, targets.at(i));
      // A tensor that is given for two results ends up as the last one leaves it.
      for (TensorMeta& target : targets) {
        if (target.shares_storage(stored)) target = stored;
      }
    }
    return Outputs(targets.begin(), targets.end());
  };
}

TensorMeta write(Context& context, const Arguments& arguments, const TensorMeta& result,
                 const TensorMeta& target) {
  context.require(can_cast(result.dtype, target.dtype),
                  "the result cannot be cast to the dtype of the written tensor");
  context.require(pointwise_device(context, {result, target}) == target.device,
                  "the written tensor lies on another device");
  require_no_overlap(context, target);
  if (arguments.was_read(target)) {
    require_sizes(context, target, result.sizes);
    return target;
  }
  if (context.guard(equal(target.sizes, result.sizes))) return target;
  return view_of(target, result.sizes, result.strides);
}

TensorMeta write_uncast(Context& context, const Arguments& arguments, const TensorMeta& result,
                        const TensorMeta& target) {
  require_alike(context, {result, target});
  return write(context, arguments, result, target);
}

TensorMeta copy(Context& context, const Arguments& /*arguments*/, const TensorMeta& result,
                const TensorMeta& target) {
  require_alike(context, {result, target});
  TensorMeta out = resized(context, target, result.sizes);
  require_no_overlap(context, out);
  return out;
}

TensorMeta fill(Context& context, const Arguments& /*arguments*/, const TensorMeta& result,
                const TensorMeta& target) {
  return resized(context, target, result.sizes);
}

}  // namespace

Kernel writing(const Kernel& functional) { return storing(functional, write); }
Kernel writing_uncast(const Kernel& functional) { return storing(functional, write_uncast); }
Kernel copying(const Kernel& functional) { return storing(functional, copy); }
Kernel filling(const Kernel& functional) { return storing(functional, fill); }

TensorMeta resized(Context& context, const TensorMeta& tensor, const Sizes& sizes) {
  if (context.guard(equal(tensor.sizes, sizes))) return tensor;
  return view_of(tensor, sizes, allocate_as(context, tensor, sizes).strides);
}

}  // namespace conform::metaops
