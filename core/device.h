#pragma once

#include <string>
#include <string_view>

namespace conform {

/// A label: nothing is ever allocated on the device that it names.
struct Device {
  enum class Type { Cpu, Cuda, Meta };

  Type type = Type::Cpu;
  int index = 0;  ///< of a CUDA device

  static Device cuda(int index) { return {Type::Cuda, index}; }
  static Device meta() { return {Type::Meta}; }
  bool is_cpu() const { return type == Type::Cpu; }
  bool operator==(const Device&) const = default;
};

/// "cpu", "cuda:N" or "meta".
std::string name(Device device);
/// Bare "cuda" is "cuda:0". An unknown name is an InputError.
Device parse_device(std::string_view text);

}  // namespace conform
