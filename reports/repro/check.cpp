#include "reports/repro/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/text.h"
#include "reports/escape.h"
#include "reports/outcome_table.h"

namespace conform::repro {
namespace {

constexpr const char* kUnequal = "actual != expected";

std::string both_return_and(std::string_view condition) {
  return fmt::format(R"(if returned(expected) and not returned(actual):
    raise actual  # which is another bug
bug = returned(expected) and {})",
                     condition);
}

std::string sizes_literal(const TensorResult& tensor) {
  std::vector<std::string> sizes;
  for (const std::int64_t size : tensor.sizes) sizes.push_back(std::to_string(size));
  for (const OpenSize& open : tensor.open_sizes) {
    sizes.at(open.dim) = fmt::format("range({}, {} + 1)", open.min, open.max);
  }
  return "[" + join(sizes, ", ") + "]";
}

std::string plain_literal(const Result& result) {
  if (const auto* number = std::get_if<NumberResult>(&result)) {
    return number->value ? to_python(*number->value) : "\"a number\"";
  }
  if (const auto* text = std::get_if<std::string>(&result)) return python_string(*text);
  return std::holds_alternative<None>(result) ? "None" : "\"a tensor\"";
}

std::string results_literal(const Outcome& outcome) {
  std::vector<std::string> items;
  for (const Result& result : outcome.results) {
    const auto* tensor = std::get_if<TensorResult>(&result);
    items.push_back(tensor == nullptr ? plain_literal(result)
                                      : fmt::format("({}, {})", python_string(name(tensor->dtype)),
                                                    sizes_literal(*tensor)));
  }
  return "[" + join(items, ", ") + "]";
}

/// The oracle does not round, yet where its value overflows the dtype, infinity is right.
Scalar overflowed(DType dtype, const Scalar& exact) {
  if (!is_inexact(dtype)) return exact;
  const Scalar rounded = nearest_element(dtype, exact);
  return std::isinf(std::abs(rounded.to_complex())) ? rounded : exact;
}

class CheckWriter {
 public:
  CheckWriter(const Evidence& evidence, const CallSource& call, Sizes sizes, Source& source)
      : evidence_(evidence),
        place_(evidence.mismatch.place),
        call_(call),
        sizes_(sizes),
        source_(source),
        subject_(seen_in(evidence.subject)),
        reference_(seen_in(evidence.reference)) {}

  Check write() {
    switch (evidence_.mismatch.kind) {
      case Kind::Crash:
        return whole_outcome("");
      case Kind::Specializes:
        return pin();
      case Kind::Alias:
        return alias();
      case Kind::Mutation:
        return mutation();
      default:
        break;
    }
    if (!evidence_.subject.returned()) {
      return whole_outcome("bug = returned(expected) and not returned(actual)");
    }
    if (!evidence_.reference.returned()) {
      return whole_outcome("bug = returned(actual) and not returned(expected)");
    }
    if (!subject_ || !reference_) return count();
    const auto* ours = std::get_if<TensorResult>(&*subject_);
    const auto* theirs = std::get_if<TensorResult>(&*reference_);
    return ours != nullptr && theirs != nullptr ? tensors(*ours, *theirs) : plain();
  }

 private:
  using Tensor = const TensorResult&;

  /// An outcome lists an argument only if it may have changed.
  std::optional<Result> seen_in(const Outcome& outcome) const {
    if (auto result = result_at(outcome, place_); result || place_.result) return result;
    for (const auto& slot : evidence_.call.tensors()) {
      if (slot.name != place_.argument) continue;
      const TensorSpec& spec = *slot.spec;
      return TensorResult{spec.dtype,  spec.sizes,  spec.strides,
                          spec.offset, spec.device, slot.name};
    }
    return std::nullopt;
  }

  std::string variable_literal(const std::string& slot) const {
    return slot.empty() ? "None" : python_string(call_.variable(slot));
  }

  std::string place_expression() const {
    if (place_.result) return fmt::format("results[{}]", *place_.result);
    return fmt::format("arguments[{}]", variable_literal(place_.argument));
  }

  std::string numbers(std::string_view expression) {
    if (sizes_ != Sizes::Hinted) return fmt::format("list({})", expression);
    source_.use("hints");
    return fmt::format("hints({})", expression);
  }

  /// `literal` gives the same fields for a recorded result.
  Check recorded_as(const std::function<std::string(const Result&)>& literal, std::string bug) {
    const auto text = [&](const std::optional<Result>& seen) {
      return seen ? "dict(" + literal(*seen) + ")" : "None";
    };
    return {[subject = &evidence_.subject, ours = text(subject_), theirs = text(reference_)](
                const Outcome& outcome) { return &outcome == subject ? ours : theirs; },
            std::move(bug)};
  }

  Check fields(const std::string& live, const std::function<std::string(Tensor)>& literal,
               std::string_view differ = kUnequal) {
    source_.use("look", {{"place", place_expression()}, {"fields", live}});
    return recorded_as([&](const Result& seen) { return literal(std::get<TensorResult>(seen)); },
                       both_return_and(differ));
  }

  Check whole_outcome(std::string bug) {
    const auto has_nested = [](const Outcome& outcome) {
      return std::any_of(outcome.results.begin(), outcome.results.end(), [](const Result& result) {
        const auto* tensor = std::get_if<TensorResult>(&result);
        return tensor != nullptr && tensor->layout == "nested";
      });
    };
    const bool nested = has_nested(evidence_.subject) || has_nested(evidence_.reference);
    source_.use("look_at_all", {{"sizes", nested ? "x.layout" : "list(x.shape)"}});
    return {results_literal, std::move(bug)};
  }

  Check pin() {
    Check check = whole_outcome(both_return_and("actual[\"pinned\"]"));
    check.recorded = [subject = &evidence_.subject](const Outcome& outcome) {
      return &outcome == subject ? "dict(pinned=True)" : results_literal(outcome);
    };
    return check;
  }

  Check count() {
    source_.use("look_at_count");
    return {[](const Outcome& o) { return fmt::format("dict(results={})", o.results.size()); },
            both_return_and(kUnequal)};
  }

  /// A number, None or a string on at least one side.
  Check plain() {
    source_.use("plain",
                {{"symbol", sizes_ == Sizes::Traced
                                ? "x"
                                : "x if x.node.hint is None else x.node.pytype(x.node.hint)"}});
    source_.use("look", {{"place", place_expression()}, {"fields", "value=plain(x)"}});
    const bool inexact = evidence_.mismatch.kind == Kind::Value && place_.tolerance > 0;
    return recorded_as(
        [](const Result& seen) { return "value=" + plain_literal(seen); },
        both_return_and(inexact ? values_differ() : "repr(actual) != repr(expected)"));
  }

  Check tensors(Tensor ours, Tensor theirs) {
    const Kind kind = evidence_.mismatch.kind;

    if (kind == Kind::Value) return element(theirs);
    if (kind == Kind::Device) {
      return fields("device=str(x.device)",
                    [](Tensor t) { return "device=" + python_string(name(t.device)); });
    }
    if (kind == Kind::DType) {
      return fields("dtype=str(x.dtype)",
                    [](Tensor t) { return fmt::format("dtype=\"torch.{}\"", name(t.dtype)); });
    }
    const bool open = !ours.open_sizes.empty() || !theirs.open_sizes.empty();
    if (kind == Kind::Size || (kind == Kind::Symbolic && (open || ours.sizes != theirs.sizes))) {
      return sizes(open);
    }
    if (ours.layout != theirs.layout) return layout();
    if (ours.strides == theirs.strides && ours.offset != theirs.offset) return offset();
    return strides(open);
  }

  Check sizes(bool open) {
    const bool exact = sizes_ == Sizes::Concrete && !open;
    Check check = fields(
        "sizes=" + numbers("x.shape"), [](Tensor t) { return "sizes=" + sizes_literal(t); },
        exact ? kUnequal : "sizes_differ(actual, expected)");
    if (!exact) source_.use("sizes_differ");
    return check;
  }

  Check layout() {
    return fields("layout=\"nested\" if x.is_nested else str(x.layout).removeprefix(\"torch.\")",
                  [](Tensor t) { return "layout=" + python_string(t.layout); });
  }

  Check offset() {
    return fields("offset=" + numbers("[x.storage_offset()]"),
                  [](Tensor t) { return fmt::format("offset=[{}]", t.offset); });
  }

  static std::string geometry_literal(Tensor tensor) {
    return fmt::format("sizes={}, strides={}", to_string(tensor.sizes), to_string(tensor.strides));
  }

  std::string geometry() {
    return fmt::format("sizes={}, strides={}", numbers("x.shape"), numbers("x.stride()"));
  }

  Check strides(bool open) {
    if (open) source_.use("stand_ins");
    const std::string differ = open ? "stride_orders_differ" : "strides_differ";
    Check check =
        fields(open ? "sizes=stand_ins(x.shape), strides=stand_ins(x.stride())" : geometry(),
               geometry_literal, differ + "(actual, expected)");
    source_.use(differ);
    return check;
  }

  std::string values_differ() {
    source_.use("values_differ", {{"tolerance", to_python(place_.tolerance)}});
    return "values_differ(actual, expected)";
  }

  Check element(Tensor theirs) {
    const std::int64_t element = place_.element.value_or(0);
    const Dims index = index_of_element(theirs.sizes, element);
    const auto literal = [&](Tensor tensor) {
      const std::optional<Scalar> value = element_of(tensor, element);
      return "value=" + (value ? to_python(overflowed(tensor.dtype, *value)) : "None");
    };
    return fields(fmt::format("value=x{}.item()", index.empty() ? "" : to_string(index)), literal,
                  values_differ());
  }

  /// The bug of a side that goes against the schema. To declare what it does is a fix too.
  std::string against_schema(std::string_view condition, const std::string& slot,
                             std::string_view undeclared) const {
    const char* side = place_.culprit == Side::Subject ? "actual" : "expected";
    std::string bug = fmt::format("bug = returned({0}) and {0} {1}", side, condition);
    for (const Parameter* parameter : evidence_.call.parameters_of(slot)) {
      if (parameter->written || (undeclared.ends_with("None") && !parameter->alias_set.empty())) {
        continue;
      }
      const std::string claim = fmt::format("op._schema.arguments[{}].alias_info",
                                            *evidence_.call.schema->find(parameter->name));
      bug += "\nbug = bug and " + fmt::format(fmt::runtime(undeclared), claim);
    }
    return bug;
  }

  const TensorResult& seen_by_culprit() const {
    return std::get<TensorResult>(place_.culprit == Side::Subject ? *subject_ : *reference_);
  }

  Check alias() {
    const std::size_t earlier = place_.result.value_or(0);
    const std::string with_results =
        fmt::format("(arguments | {{f\"result {{i}}\": results[i] for i in range({})}})", earlier);
    source_.use("look_at_storage", {{"place", place_expression()},
                                    {"candidates", earlier == 0 ? "arguments" : with_results}});
    const auto literal = [&](const Result& seen) {
      const auto* tensor = std::get_if<TensorResult>(&seen);
      return "shares_storage_with=" + variable_literal(tensor != nullptr ? tensor->shares : "");
    };
    if (!place_.culprit) return recorded_as(literal, both_return_and(kUnequal));
    return recorded_as(literal, against_schema("== dict(" + literal(seen_by_culprit()) + ")",
                                               seen_by_culprit().shares, "{} is None"));
  }

  Check mutation() {
    constexpr std::string_view kUndeclared = "not getattr({}, \"is_write\", False)";
    const std::string name = variable_literal(place_.argument);
    const auto recorded = [name, slot = place_.argument](const Outcome& outcome) {
      const bool wrote = std::count(outcome.written.begin(), outcome.written.end(), slot) > 0;
      return fmt::format("dict(changes={})", wrote ? name : "None");
    };
    const std::string untouched = recorded(Outcome{});
    if (recorded(evidence_.subject) != untouched || recorded(evidence_.reference) != untouched) {
      source_.use("look_at_writes", {{"name", name}});
      return {recorded, place_.culprit
                            ? against_schema("!= " + untouched, place_.argument, kUndeclared)
                            : both_return_and(kUnequal)};
    }
    Check check = fields(geometry(), geometry_literal);
    if (place_.culprit) {
      check.verdict = against_schema("== dict(" + geometry_literal(seen_by_culprit()) + ")",
                                     place_.argument, kUndeclared);
    }
    return check;
  }

  const Evidence& evidence_;
  const Place& place_;
  const CallSource& call_;
  Sizes sizes_;
  Source& source_;
  std::optional<Result> subject_;  ///< what each side has at the place
  std::optional<Result> reference_;
};

}  // namespace

Check write_check(const Evidence& evidence, const CallSource& call, Sizes sizes, Source& source) {
  return CheckWriter(evidence, call, sizes, source).write();
}

}  // namespace conform::repro
