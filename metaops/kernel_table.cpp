#include "metaops/kernel_table.h"

#include "core/catalog.h"
#include "core/text.h"
#include "metaops/kernels/families.h"

namespace conform::metaops {

const KernelTable& KernelTable::standard() {
  static const KernelTable kTable = [] {
    KernelTable table;
    for (const auto add_family : kFamilies) add_family(table);
    return table;
  }();
  return kTable;
}

void KernelTable::set(std::string_view overload, const Kernel& kernel) {
  std::string name = contains(overload, "::") ? "" : "aten::";
  name.append(overload).append(contains(overload, ".") ? "" : ".default");
  kernels_.insert_or_assign(Catalog::bundled().at(name)->name, kernel);
}

void KernelTable::set(std::initializer_list<const char*> overloads, const Kernel& kernel) {
  for (const char* overload : overloads) set(overload, kernel);
}

const Kernel* KernelTable::find(std::string_view overload) const {
  const auto found = kernels_.find(overload);
  return found == kernels_.end() ? nullptr : &found->second;
}

}  // namespace conform::metaops
