#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace conform {

/// When each of some files was last written.
using FileStamps = std::map<std::string, std::int64_t>;

inline std::int64_t stamp_of(const std::string& path) {
  std::error_code missing;
  return std::filesystem::last_write_time(path, missing).time_since_epoch().count();
}

}  // namespace conform
