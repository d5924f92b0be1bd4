#pragma once

#include <string>
#include <vector>

namespace conform {

/// A place in source code. For C++, the function is a dispatch entry: "aten::cat [Meta]".
struct Site {
  std::string file;
  int line = 0;
  std::string function;
};

/// The code that is most likely at fault for a finding.
struct CodeOrigin {
  Site site;
  std::string op;               ///< of the call that went wrong, which may be part of the case's
  std::string stage;            ///< for a compiler: the first that shows the fault
  std::vector<Site> traceback;  ///< for an error: its kernels' frames, the innermost last
  /// A digest of the source at the site, with the helpers that it names. Empty if there is none.
  std::string code;
};

}  // namespace conform
