#include "oracle/registry.h"

#include "core/catalog.h"

namespace conform::oracle {

void Registry::insert(Names names, const Kernel& kernel) {
  for (const char* name : names) {
    const std::string overload = Catalog::bundled().at(std::string("aten::") + name)->name;
    if (!kernels_.emplace(overload, kernel).second) {
      throw std::logic_error(overload + " has two oracle kernels");
    }
  }
}

const Kernel* Registry::find(const std::string& overload) const {
  const auto found = kernels_.find(overload);
  return found == kernels_.end() ? nullptr : &found->second;
}

}  // namespace conform::oracle
