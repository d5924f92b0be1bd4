#include "core/device.h"

#include <charconv>

#include "core/error.h"

namespace conform {

std::string name(Device device) {
  if (device.type == Device::Type::Cuda) return fmt::format("cuda:{}", device.index);
  return device.is_cpu() ? "cpu" : "meta";
}

Device parse_device(std::string_view text) {
  constexpr std::string_view kCuda = "cuda:";
  constexpr int kLastIndex = 127;
  if (text == "cpu") return {};
  if (text == "meta") return Device::meta();
  if (text == "cuda") return Device::cuda(0);
  if (text.starts_with(kCuda)) {
    int index = -1;
    const char* end = text.data() + text.size();
    const bool whole = std::from_chars(text.data() + kCuda.size(), end, index).ptr == end;
    if (whole && index >= 0 && index <= kLastIndex) return Device::cuda(index);
  }
  throw InputError("unknown device '{}': use cpu, cuda:N or meta", text);
}

}  // namespace conform
