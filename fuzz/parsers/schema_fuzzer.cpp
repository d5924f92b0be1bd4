#include "core/call.h"
#include "fuzz/parsers/target.h"

void conform::fuzz::parse(const std::string& text) {
  Call::with_defaults(std::make_shared<const Schema>(parse_schema(text)));
}
