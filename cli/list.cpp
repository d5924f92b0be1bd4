

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/setup.h"
#include "core/json.h"
#include "core/text.h"

namespace conform {

namespace {

std::string list_operators(const Options& options, const Workbench& workbench) {
  const std::vector<std::string> everything{"*::*"};
  Sides sides(workbench);
  std::vector<std::string> lines;
  for (const SchemaPtr& schema :
       select_overloads(options.ops.empty() ? everything : options.ops, workbench.catalog())) {
    std::vector<std::string> having = workbench.names();
    std::erase_if(having, [&](const std::string& name) { return !sides[name].covers(*schema); });
    if (having.empty() && options.ops.empty()) continue;
    lines.push_back(options.json ? dump_json({{"op", schema->name},
                                              {"schema", schema->text},
                                              {"core", schema->has_tag("core")},
                                              {"implementations", having}})
                                 : fmt::format("{:<48} {}", schema->name, join(having, " ")));
  }
  if (!options.json) return join(lines, "\n") + "\n";
  return fmt::format("{{\"format\": 1, \"ops\": [\n{}\n]}}\n", join(lines, ",\n"));
}

}  // namespace

int run_list(const Options& options, Workbench& workbench) {
  set_up_torch(options, {}, workbench);
  if (!options.no_torch && !workbench.torch_version()) {
    print_error("left out PyTorch's implementations: " + workbench.why_no_torch());
  }
  print_output(list_operators(options, workbench));
  return kClean;
}

}  // namespace conform
