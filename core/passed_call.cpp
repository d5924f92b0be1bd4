#include "core/passed_call.h"

#include <algorithm>

#include "core/error.h"
#include "core/json.h"
#include "core/program.h"

namespace conform {

std::string arguments_text(const Call& call) {
  if (call.schema->program)
    return dump_json({{kProgramKey, Json::parse(to_text(case_file_of(call)))}});
  return dump_json(arguments_to_json(named_arguments(call)));
}

std::optional<Call> call_from(const Catalog& catalog, const std::string& op,
                              std::string_view arguments) {
  if (!catalog.find(op)) return std::nullopt;
  try {
    const Json json = Json::parse(arguments);
    Call call = json.contains(kProgramKey)
                    ? bind_case(parse_case_file(dump_json(json[kProgramKey])), catalog)
                    : bind_arguments(catalog.at(op), arguments_from_json(json));
    if (!reason_never_called(*call.schema) && !names_a_file(call)) return call;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::optional<Call> rebound(const Call& call, const Catalog& catalog) {
  const SchemaPtr schema = catalog.find(call.op());
  if (schema && call.schema->text == schema->text) return Call{schema, call.arguments};
  return call_from(catalog, call.op(), arguments_text(call));
}

void add_passed(std::vector<PassedCall>& calls, const std::vector<PassedCall>& later) {
  constexpr std::size_t kMost = 64;
  constexpr std::size_t kAlwaysTaken = 16;
  std::vector<PassedCall> fresh = later;
  std::erase_if(fresh, [&](const PassedCall& one) {
    return std::ranges::count(calls, one.arguments, &PassedCall::arguments) > 0;
  });
  // The user's own may be more.
  const std::size_t most = std::max({kMost, calls.size(), later.size()});
  calls.resize(std::min(calls.size(), most - std::min(fresh.size(), kAlwaysTaken)));
  fresh.resize(std::min(fresh.size(), most - calls.size()));
  calls.insert(calls.end(), fresh.begin(), fresh.end());
}

}  // namespace conform
