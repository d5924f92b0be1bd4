#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "metaops/kernel.h"

namespace conform::metaops {

/// Kernels by overload. To try another kernel for one, copy the standard table and `set` it.
class KernelTable {
 public:
  static const KernelTable& standard();

  /// "aten::" and ".default" may be left out. An unknown overload is an InputError.
  void set(std::string_view overload, const Kernel& kernel);
  void set(std::initializer_list<const char*> overloads, const Kernel& kernel);

  /// By full name ("aten::round.default"); null if there is none.
  const Kernel* find(std::string_view overload) const;

 private:
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace conform::metaops
