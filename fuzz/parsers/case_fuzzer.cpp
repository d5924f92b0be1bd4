#include "core/case_file.h"
#include "core/catalog.h"
#include "fuzz/parsers/target.h"

void conform::fuzz::parse(const std::string& text) {
  const CaseFile file = parse_case_file(text);
  const CaseFile again = without_refusal([&] { return parse_case_file(to_text(file)); });
  require(to_text(again) == to_text(file));
  const Catalog& catalog = Catalog::bundled();
  bind_arguments(catalog.at(qualified_name(file.op, catalog)), file.arguments);
}
