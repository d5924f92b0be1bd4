#include "metaops/metaops.h"

#include <algorithm>

#include "core/text.h"
#include "metaops/kernel_table.h"
#include "metaops/refusal.h"
#include "metaops/symbolic/trace.h"

namespace conform::metaops {
namespace {

Dims evaluate(const Sizes& sizes, const Valuation& value_of) {
  Dims values(sizes.size());
  std::ranges::transform(sizes, values.begin(), [&](Size size) { return value_of(size.term()); });
  return values;
}

TensorResult evaluate(const TensorMeta& tensor, const Valuation& value_of) {
  TensorResult result{.dtype = tensor.dtype,
                      .sizes = evaluate(tensor.sizes, value_of),
                      .strides = evaluate(tensor.strides, value_of),
                      .offset = value_of(tensor.offset.term()),
                      .device = tensor.device,
                      .shares = tensor.storage};
  for (const auto& [dim, min, max] : tensor.open_dims) {
    result.open_sizes.push_back({dim, value_of(min.term()), value_of(max.term())});
  }
  return result;
}

Result evaluate(const Output& output, const Valuation& value_of) {
  if (const auto* tensor = std::get_if<TensorMeta>(&output)) return evaluate(*tensor, value_of);
  if (const auto* size = std::get_if<Size>(&output)) return NumberResult{value_of(size->term())};
  if (const auto* condition = std::get_if<Condition>(&output)) {
    return NumberResult{value_of(condition->term()) != 0};
  }
  if (std::holds_alternative<UnknownNumber>(output)) return NumberResult{};
  return None{};
}

std::string describe(const Output& output) {
  if (const auto* tensor = std::get_if<TensorMeta>(&output)) {
    std::vector<std::string> sizes;
    for (const Size size : tensor->sizes) sizes.push_back(to_text(size.term()));
    for (const OpenDim& open : tensor->open_dims) {
      sizes[open.dim] = to_text(open.min.term()) + " to " + to_text(open.max.term());
    }
    return "[" + join(sizes, ", ") + "]";
  }
  if (const auto* size = std::get_if<Size>(&output)) return to_text(size->term());
  if (const auto* condition = std::get_if<Condition>(&output)) return to_text(condition->term());
  return std::holds_alternative<None>(output) ? "None" : "a number";
}

/// What one run of a kernel gave, at any sizes.
struct Run {
  Outputs outputs;
  std::vector<TensorMeta> written;

  bool returns(const TensorMeta& argument) const {
    return std::ranges::any_of(outputs, [&](const Output& output) {
      const auto* tensor = std::get_if<TensorMeta>(&output);
      return tensor != nullptr && tensor->shares_storage(argument);
    });
  }

  Outcome outcome(const Valuation& value_of) const {
    Outcome outcome;
    for (const Output& output : outputs) outcome.results.push_back(evaluate(output, value_of));
    for (const TensorMeta& argument : written) {
      auto& after = outcome.arguments_after;
      if (returns(argument) || std::ranges::count(after, argument.storage, &ArgumentAfter::name)) {
        continue;
      }
      after.push_back({argument.storage, evaluate(argument, value_of)});
    }
    return outcome;
  }
};

Run run_kernel(const Kernel& kernel, const Call& call, Trace* trace) {
  Context context(trace);
  Arguments arguments(call, trace);
  return {kernel(context, arguments), arguments.written()};
}

Outcome run_symbolic(const Kernel& kernel, const Request& request) {
  Trace trace;
  const Run run = run_kernel(kernel, request.call, &trace);
  Outcome outcome = run.outcome({});

  std::vector<std::string> results;
  for (const Output& output : run.outputs) results.push_back(describe(output));
  std::vector<std::string> lines = trace.describe();
  lines.insert(lines.begin(), join(results, ", "));
  outcome.expressions = join(lines, "\n");
  outcome.pinned = trace.pinned();

  for (const Call& resized : request.resized) {
    try {
      const auto there = trace.evaluate(resized);
      const auto* values = std::get_if<Valuation>(&there);
      outcome.at_other_sizes.push_back(values != nullptr ? run.outcome(*values)
                                                         : std::get<Outcome>(there));
    } catch (const Refusal& refusal) {
      outcome.at_other_sizes.push_back(refusal.outcome());
    }
  }
  return outcome;
}

class MetaOps final : public Implementation {
 public:
  explicit MetaOps(KernelTable kernels) : kernels_(std::move(kernels)) {}

  std::string name() const override { return "metaops"; }
  const Capabilities& capabilities() const override { return capabilities_; }
  bool covers(const Schema& schema) const override { return kernels_.find(schema.name) != nullptr; }

  Outcome run(const Request& request) override {
    const Kernel* kernel = kernels_.find(request.call.op());
    if (kernel == nullptr) return Outcome::failure(Status::Missing, "metaops has no such kernel");
    try {
      if (request.mode.symbolic) return run_symbolic(*kernel, request);
      return run_kernel(*kernel, request.call, nullptr).outcome({});
    } catch (const Refusal& refusal) {
      return refusal.outcome();
    }
  }

 private:
  KernelTable kernels_;
  Capabilities capabilities_{.modes = {Mode{}, Mode{"symbolic", true}},
                             .modes_share_kernels = true};
};

}  // namespace
}  // namespace conform::metaops

namespace conform {

std::unique_ptr<Implementation> make_metaops() {
  return make_metaops(metaops::KernelTable::standard());
}

std::unique_ptr<Implementation> make_metaops(const metaops::KernelTable& kernels) {
  return std::make_unique<metaops::MetaOps>(kernels);
}

}  // namespace conform
