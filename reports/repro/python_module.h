#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace conform::repro {

/// The top-level names of one of the worker's files, so that a script can quote what it needs.
struct PythonModule {
  struct Name {
    std::string code;  ///< its definition, or an import statement for it alone
    bool is_import = false;
    const PythonModule* home = nullptr;  ///< if it is imported from another of the worker's files
  };

  /// "devices" or "subjects.torch_fake". Null if there is no such file.
  static const PythonModule* find(const std::string& module);

  std::map<std::string, Name, std::less<>> names;
  std::string subject;  ///< the name that is marked as one
  bool subject_holds_data = true;
};

/// The names that the code reads, less attributes and the words of strings and comments.
std::vector<std::string_view> names_used_in(std::string_view code);

}  // namespace conform::repro
