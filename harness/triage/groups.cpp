#include "harness/triage/groups.h"

#include <algorithm>

#include "core/text.h"
#include "harness/triage/traits.h"

namespace conform {
namespace {

/// The kind of input that a kernel gets wrong, in words that hold for each of its callers.
std::vector<std::string> inputs_at_fault(const Finding& finding, const Json& answer) {
  static const Traits kOfTheFormOnly{"sized-out", "strided-out",      "same-tensor",
                                     "expanded",  "number-as-tensor", std::string(kUnitStrides)};
  const Traits of_ordinary = traits_of(finding.ordinary().call);
  const std::vector<std::string> arguments = answer.at("arguments");
  std::vector<std::string> traits;
  for (const std::string& trait : traits_of(finding.evidence.call)) {
    const std::string_view argument = without_prefix(trait, "arg:");
    const bool is_the_callers = argument != trait && std::ranges::count(arguments, argument) == 0;
    if (of_ordinary.contains(trait) && !kOfTheFormOnly.contains(trait) && !is_the_callers)
      traits.push_back(trait);
  }
  // Which dtypes the shrinker ends on is chance where they are mixed, or a cast changes a layout.
  const bool is_about_layout = answer.at("fault").get<std::string>().starts_with("stride");
  if (is_about_layout || std::ranges::count(traits, "mixed-dtypes") > 0)
    std::erase_if(traits, [](const std::string& trait) { return trait.starts_with("dtype:"); });
  return traits;
}

/// "aten::add" for "aten::add_.Tensor".
std::string operator_of(const std::string& overload) {
  const std::string base = overload.substr(0, overload.find('.'));
  return base.ends_with('_') && !base.ends_with("__") ? base.substr(0, base.size() - 1) : base;
}

}  // namespace

std::string group_of(const Finding& finding, const Json& answer) {
  const std::string fault = answer.at("fault");
  const Json check = answer.value("check", Json());
  const Json site = answer.value("helper", answer.at("site"));
  std::string code =
      site.at("file").get<std::string>() + " " + site.at("function").get<std::string>();
  if (answer.contains("is_entry")) code = operator_of(answer.at("op"));
  std::vector<std::string> key{check.is_null() ? code : dump_json(check), fault};
  const bool is_about_a_refusal = fault == "error" || severity(finding.kind()) == Severity::Low;
  if (is_about_a_refusal && check.is_null()) {
    key.push_back(finding.evidence.mismatch.symptom);
  } else if (!answer.at("shared") && fault != "missing" && finding.kind() != Kind::Crash) {
    key.push_back(join(inputs_at_fault(finding, answer), " "));
  }
  return digest_of(join(key, "\n"));
}

}  // namespace conform
