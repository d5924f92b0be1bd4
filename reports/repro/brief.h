#pragma once

#include <string>
#include <vector>

#include "core/finding.h"
#include "reports/repro/call_source.h"

namespace conform::repro {

/// Whether both sides are PyTorch's own, and the call alone shows it.
bool has_brief_script(const Finding& finding);

/// Defines `inputs()` and `program(*inputs)`, for the case as it was shrunk.
std::string source_of_case(Finding finding);

/// A script of at most 30 lines on a finding's ordinary case, for people who will not read a longer
/// one. Its snippets are in reports/assets/brief.py.in.
class Brief {
 public:
  Brief(const Finding& finding, const std::vector<std::string>& imports, bool symints);

  /// Defines `inputs()`, and for a finding at other sizes `other_inputs()`.
  void write_inputs();
  /// Has the program call `op`, to which the script may then give another value.
  void name_operator();
  /// Defines `program`, which returns the result at fault, or this expression of `result`.
  void write_program(const std::string& use);
  /// Empty if it is too long.
  std::string text() const;

  std::string operator_expression() const { return call_.operator_expression(); }
  bool is_about_an_argument() const;
  bool is_about_a_gradient() const;
  /// Of a slot's variable among the inputs, or -1.
  std::ptrdiff_t index_of(const std::string& slot) const;

  const Evidence& evidence;
  Source source;

 private:
  std::string one_result(const std::string& results, std::size_t index);

  CallSource call_;
  std::string function_;
  bool is_plain_program_ = false;  ///< its constants stand in its calls
};

}  // namespace conform::repro
