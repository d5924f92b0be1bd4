#include "harness/generate/seeds.h"

#include <map>

#include "core/case_file.h"
#include "core/embedded.h"
#include "core/error.h"
#include "core/text.h"

namespace conform {

std::vector<EmbeddedFile> seed_files();

namespace {

using LinesByOp = std::multimap<std::string_view, std::string_view>;

/// Finds each line's operator without parsing it: a run needs few of them.
LinesByOp index_seeds() {
  constexpr std::string_view kKey = R"("op":")";
  LinesByOp lines;
  for (const EmbeddedFile& file : seed_files()) {
    for (const std::string_view line : split(file.text, '\n')) {
      const std::size_t start = line.find(kKey) + kKey.size();
      lines.emplace(line.substr(start, line.find('"', start) - start), line);
    }
  }
  return lines;
}

}  // namespace

std::vector<Call> bundled_seeds(const SchemaPtr& schema) {
  static const LinesByOp kLines = index_seeds();
  std::vector<Call> seeds;
  const auto [first, last] = kLines.equal_range(schema->name);
  for (auto line = first; line != last; ++line) {
    const CaseFile file = parse_case_file(line->second);
    try {
      seeds.push_back(bind_arguments(schema, file.arguments));
    } catch (const InputError&) {
      continue;  // recorded on a PyTorch whose arguments differ; the search goes on without it
    }
  }
  return seeds;
}

}  // namespace conform
