#pragma once

#include <string_view>
#include <vector>

namespace conform {

/// A file of the source tree that the build put into the program (cmake/Embed.cmake).
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// The text of the file with that name, or nothing.
inline std::string_view embedded_text(const std::vector<EmbeddedFile>& files,
                                      std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.text;
  }
  return {};
}

}  // namespace conform
