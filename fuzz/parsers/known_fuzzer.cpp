#include "fuzz/parsers/target.h"
#include "harness/triage/known_list.h"

void conform::fuzz::parse(const std::string& text) { KnownList::parse(text); }
