#include "harness/run/duration.h"

#include <charconv>

#include "core/error.h"

namespace conform {

Seconds parse_duration(const std::string& text) {
  constexpr double kLongest = 1e9;
  double total = 0;
  const char* next = text.data();
  for (const char* end = next + text.size(); next != end && total >= 0;) {
    double amount = 0;
    const auto [unit, error] = std::from_chars(next, end, amount, std::chars_format::fixed);
    const std::size_t which =
        unit == end && next == text.data() ? 0 : std::string_view("smhd").find(*unit);
    constexpr double kUnits[] = {1, 60, 3600, 86400};
    total = error == std::errc() && amount >= 0 && which < std::size(kUnits)
                ? total + amount * kUnits[which]
                : -1;
    next = unit == end ? end : unit + 1;
  }
  if (!(total > 0 && total < kLongest))
    throw InputError("'{}' is not a duration such as 90s, 10m or 8h", text);
  return Seconds(total);
}

}  // namespace conform
