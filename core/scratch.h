#pragma once

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "core/error.h"

namespace conform {

/// A new folder, which is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "conform-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw InputError("cannot make {}: {}", name, std::strerror(errno));
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace conform
