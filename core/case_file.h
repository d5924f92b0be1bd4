#pragma once

#include <optional>
#include <string>

#include "core/call.h"
#include "core/finding.h"

namespace conform {

inline constexpr std::size_t kMostEarlierCalls = 4;

/// A case as it is stored: not yet checked against any schema (docs/case-files.md).
struct CaseFile {
  struct Step {
    std::string op;
    NamedArguments arguments;
  };

  std::string op;
  NamedArguments arguments;  ///< of a program, its inputs
  std::optional<std::string> subject;
  std::optional<std::string> reference;
  std::optional<Kind> kind;
  std::optional<std::string> source;
  std::optional<std::string> note;
  /// Calls of the same overload to make first, in the same process.
  std::vector<NamedArguments> earlier;
  std::vector<Step> calls;  ///< empty unless it is a program
  std::optional<std::vector<std::string>> outputs;
};

/// Throws an InputError that names the place.
CaseFile parse_case_file(std::string_view text);
/// JSON with one argument a line.
std::string to_text(const CaseFile& file);

/// The call alone, as it is.
CaseFile case_file_of(const Call& call);
/// With its pair and kind, and the values of its small tensors spelled out.
CaseFile case_file_of(const Finding& finding);

/// The same call, with the values of every tensor of up to kMaxSpelledOut elements listed.
Call spell_out_values(Call call);

}  // namespace conform
