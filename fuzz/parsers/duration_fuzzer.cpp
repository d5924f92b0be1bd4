#include "fuzz/parsers/target.h"
#include "harness/run/duration.h"

void conform::fuzz::parse(const std::string& text) { require(parse_duration(text).count() > 0); }
