#include "harness/compare/device_rule.h"

#include <algorithm>

namespace conform {
namespace {

std::optional<Device> device_of_results(const Call& call) {
  std::optional<Device> inputs;
  for (const auto& slot : call.tensors()) {
    const TensorSpec& tensor = *slot.spec;
    if (tensor.rank() == 0 && tensor.device.is_cpu() && call.schema->has_tag("pointwise")) continue;
    if (inputs && *inputs != tensor.device) return std::nullopt;
    inputs = tensor.device;
  }
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.schema->arguments[i].type.base == BaseType::Device &&
        call.arguments[i].is<std::string>()) {
      return parse_device(call.arguments[i].as<std::string>());
    }
  }
  return inputs.value_or(Device{});
}

}  // namespace

Outcome with_devices_by_rule(const Call& call, Outcome on_cpu) {
  if (!on_cpu.returned()) return on_cpu;
  const std::optional<Device> device = device_of_results(call);
  if (!device) return Outcome::declined(Gap::OtherDevice, "no rule for tensors on several devices");
  const auto slots = call.tensors();
  for (Result& result : on_cpu.results) {
    auto* tensor = std::get_if<TensorResult>(&result);
    if (tensor == nullptr) continue;
    const auto owner =
        std::ranges::find(slots, tensor->shares, &TensorSlot<const TensorSpec>::name);
    const bool is_written = owner != slots.end() && owner->parameter->written;
    tensor->device = is_written ? owner->spec->device : *device;
  }
  for (ArgumentAfter& argument : on_cpu.arguments_after) {
    const auto slot = std::ranges::find(slots, argument.name, &TensorSlot<const TensorSpec>::name);
    if (slot != slots.end()) argument.tensor.device = slot->spec->device;
  }
  return on_cpu;
}

}  // namespace conform
