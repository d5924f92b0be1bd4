#include "fuzz/parsers/target.h"
#include "harness/campaign/plan.h"

void conform::fuzz::parse(const std::string& text) {
  static const Catalog kCatalog("aten::add.Tensor(Tensor self) -> Tensor\tcore\nmy::op() -> ()");
  listed_overloads(text, "list", kCatalog);
}
