#pragma once

#include <algorithm>
#include <string>

#include "core/embedded.h"

namespace conform {

/// The files of reports/assets/.
std::vector<EmbeddedFile> report_assets();
/// The Python worker, which the program sends to an interpreter and repro scripts quote.
std::vector<EmbeddedFile> worker_sources();
/// Its subjects: torch_fake.py is that of torch-fake.
std::vector<EmbeddedFile> subject_sources();

inline std::vector<std::string> bundled_subjects() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : subject_sources()) {
    std::ranges::replace(names.emplace_back(file.name.substr(0, file.name.find('.'))), '_', '-');
  }
  return names;
}

}  // namespace conform
