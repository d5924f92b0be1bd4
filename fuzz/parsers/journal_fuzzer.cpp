#include "fuzz/parsers/target.h"
#include "reports/journal.h"

void conform::fuzz::parse(const std::string& text) {
  const RunResults run = parse_journal(text);
  without_refusal([&] { return parse_journal(journal_text(run)); });
}
