#include "harness/compare/schema_claims.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace conform {
namespace {

constexpr std::string_view kUndeclaredAlias = "a result shares storage against the schema";

std::string_view who(Side side) { return side == Side::Subject ? "subject" : "reference"; }

bool may_share(const Call& call, const TensorResult& result) {
  const auto is_annotated = [](const Parameter* parameter) {
    return !parameter->alias_set.empty();
  };
  const std::vector<Parameter>& results = call.schema->results;
  const bool any_result_may =
      std::ranges::any_of(results, [&](const Parameter& one) { return is_annotated(&one); });
  if (result.shares.starts_with("result ")) return any_result_may;
  return any_result_may && std::ranges::any_of(call.parameters_of(result.shares), is_annotated);
}

std::optional<Mismatch> undeclared_alias(const Call& call, const Outcome& outcome, Side side) {
  // Compilers see the operators that it calls, and never its own schema.
  if (call.schema->is_custom() && call.schema->has_tag("composite")) return std::nullopt;
  // torch.library.custom_op makes this check itself, and raises.
  if (contains(outcome.message, "must not also be an input to this custom operator")) {
    return Mismatch{Kind::Alias,
                    std::string(kUndeclaredAlias),
                    fmt::format("the {} returns an alias that the schema does not declare: {}",
                                who(side), outcome.message),
                    {.culprit = side}};
  }
  for (std::size_t i = 0; i < outcome.results.size(); ++i) {
    const auto* result = std::get_if<TensorResult>(&outcome.results[i]);
    if (result == nullptr || result->shares.empty() || element_count(result->sizes) == 0 ||
        may_share(call, *result)) {
      continue;
    }
    return Mismatch{Kind::Alias,
                    std::string(kUndeclaredAlias),
                    fmt::format("result {} of the {} shares storage with {}, which the schema does "
                                "not declare",
                                i, who(side), result->shares),
                    {.result = i, .argument = result->shares, .culprit = side}};
  }
  return std::nullopt;
}

std::optional<Mismatch> undeclared_write(const Call& call, const Outcome& outcome, Side side) {
  for (const std::string& argument : outcome.written) {
    if (std::ranges::any_of(call.parameters_of(argument), &Parameter::written)) continue;
    return Mismatch{
        Kind::Mutation,
        "an argument is written against the schema",
        fmt::format("the {} writes to {}, which the schema does not declare", who(side), argument),
        {.argument = argument, .culprit = side}};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Mismatch> broken_schema_claims(const Call& call, const Outcome& outcome, Side side) {
  std::vector<Mismatch> broken;
  if (call.schema->program) return broken;
  if (auto alias = undeclared_alias(call, outcome, side)) broken.push_back(*std::move(alias));
  if (auto write = undeclared_write(call, outcome, side)) broken.push_back(*std::move(write));
  return broken;
}

}  // namespace conform
