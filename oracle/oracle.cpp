#include "oracle/oracle.h"

#include "oracle/nn/nn.h"
#include "oracle/ops/ops.h"
#include "oracle/results.h"

namespace conform::oracle {
namespace {

Registry make_registry() {
  Registry registry;
  register_activations(registry);
  register_arithmetic(registry);
  register_comparisons(registry);
  register_constructors(registry);
  register_copies(registry);
  register_division(registry);
  register_elementary(registry);
  register_logic(registry);
  register_powers(registry);
  register_queries(registry);
  register_random(registry);
  register_rearranging(registry);
  register_reductions(registry);
  register_rounding(registry);
  register_views(registry);
  register_nn(registry);
  return registry;
}

void copy_to_out(const Output& output, Tensor& out) {
  const auto* result = std::get_if<Tensor>(&output);
  require(result != nullptr, "there is no result to copy to an out= tensor");
  require(result->dtype == out.dtype, "an out= tensor has another dtype than the result");
  require(result->device == out.device, "an out= tensor is on another device than the result");
  if (out.sizes != result->sizes) out.resize(Layout::packed(result->sizes));
  require(!out.is_expanded(), "elements of the written tensor overlap");
  out.copy_from(*result);
}

Outcome run_kernel(const Kernel& kernel, const Request& request) {
  Arguments arguments(request.call, request.wants_values);
  Outputs outputs = kernel(arguments);
  if (!arguments.is_used_up()) {
    throw std::logic_error("the oracle kernel of " + request.call.op() + " lacks a parameter");
  }
  const std::vector<Tensor*> outs = arguments.unwritten_outs();
  for (std::size_t i = 0; i < outs.size(); ++i) copy_to_out(outputs.at(i), *outs[i]);
  // Only now, since one tensor may be given for two results.
  for (std::size_t i = 0; i < outs.size(); ++i) outputs[i] = *outs[i];
  return describe(request, arguments, outputs);
}

class Oracle final : public Implementation {
 public:
  std::string name() const override { return "oracle"; }

  const Capabilities& capabilities() const override {
    // It runs in the program itself, with no cap on its time or memory, and is slow by design.
    static const Capabilities kCapabilities{
        .holds_data = true, .gives_bounds = true, .most_elements = 1 << 18};
    return kCapabilities;
  }

  bool covers(const Schema& schema) const override {
    return registry().find(schema.name) != nullptr;
  }

  Outcome run(const Request& request) override {
    const Kernel* kernel = registry().find(request.call.op());
    if (kernel == nullptr) return Outcome::failure(Status::Missing, "the oracle has no kernel");
    try {
      return run_kernel(*kernel, request);
    } catch (const Refusal& refusal) {
      return Outcome::failure(refusal.status, refusal.what());
    }
  }

 private:
  static const Registry& registry() {
    static const Registry kRegistry = make_registry();
    return kRegistry;
  }
};

}  // namespace
}  // namespace conform::oracle

namespace conform {

std::unique_ptr<Implementation> make_oracle() { return std::make_unique<oracle::Oracle>(); }

}  // namespace conform
