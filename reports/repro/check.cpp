#include "reports/repro/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/json.h"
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

bool strides_differ(const TensorResult& a, const TensorResult& b) {
  for (std::size_t dim = 0; dim < a.strides.size(); ++dim) {
    if (b.sizes.at(dim) > 1 && a.strides[dim] != b.strides.at(dim)) return true;
  }
  return false;
}

bool sizes_differ(const TensorResult& claim, const TensorResult& truth) {
  Dims nearest = claim.sizes;
  if (nearest.size() != truth.sizes.size()) return true;
  for (const OpenSize& open : claim.open_sizes) {
    nearest.at(open.dim) = std::clamp(truth.sizes[open.dim], open.min, open.max);
  }
  return nearest != truth.sizes;
}

/// A wrong expression, and a change to an argument, can show in any aspect of a tensor.
Kind aspect_of(Kind kind, const TensorResult& subject, const TensorResult& reference) {
  if (kind != Kind::Symbolic && kind != Kind::Mutation) return kind;
  if (subject.dtype != reference.dtype) return Kind::DType;
  if (subject.device != reference.device && kind == Kind::Symbolic) return Kind::Device;
  if (subject.layout != reference.layout) return Kind::Stride;
  if (sizes_differ(subject, reference)) return Kind::Size;
  return subject.shares != reference.shares ? Kind::Alias : Kind::Stride;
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
    const Kind kind = evidence_.mismatch.kind;
    if (kind == Kind::Crash) return whole_outcome("");
    if (kind == Kind::Specializes) return pin();
    if (place_.culprit) return kind == Kind::Mutation ? undeclared_write() : undeclared_alias();
    if (!evidence_.subject.returned()) {
      return whole_outcome("bug = returned(expected) and not returned(actual)");
    }
    if (!evidence_.reference.returned()) {
      return whole_outcome("bug = returned(actual) and not returned(expected)");
    }
    if (place_.is_about_all_sizes) {
      Check check = whole_outcome(both_return_and("has_two_values(actual, expected)"));
      source_.use("has_two_values");
      return check;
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
    const Call& call = evidence_.resized ? *evidence_.resized : evidence_.call;
    for (const auto& slot : call.tensors()) {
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
  Check recorded_as(const std::function<std::string(const Result&)>& literal, std::string verdict) {
    const auto text = [&](const std::optional<Result>& seen) {
      return seen ? "dict(" + literal(*seen) + ")" : "None";
    };
    return {[subject = &evidence_.subject, ours = text(subject_), theirs = text(reference_)](
                const Outcome& outcome) { return &outcome == subject ? ours : theirs; },
            std::move(verdict)};
  }

  Check fields(const std::string& live, const std::function<std::string(Tensor)>& literal,
               std::string_view differ = kUnequal) {
    source_.use("look", {{"place", place_expression()}, {"fields", live}});
    return recorded_as([&](const Result& seen) { return literal(std::get<TensorResult>(seen)); },
                       both_return_and(differ));
  }

  Check whole_outcome(std::string verdict) {
    const auto has_nested = [](const Outcome& outcome) {
      return std::any_of(outcome.results.begin(), outcome.results.end(), [](const Result& result) {
        const auto* tensor = std::get_if<TensorResult>(&result);
        return tensor != nullptr && tensor->layout == "nested";
      });
    };
    const bool nested = has_nested(evidence_.subject) || has_nested(evidence_.reference);
    source_.use("look_at_all", {{"sizes", nested ? "x.layout" : "list(x.shape)"}});
    return {results_literal, std::move(verdict)};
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
    const Kind kind = aspect_of(evidence_.mismatch.kind, ours, theirs);
    if (place_.element) return element(theirs);
    if (kind == Kind::Alias) return storage(both_return_and(kUnequal));
    if (kind == Kind::Device) {
      return fields("device=str(x.device)",
                    [](Tensor t) { return "device=" + python_string(name(t.device)); });
    }
    if (ours.flags != theirs.flags && ours.dtype == theirs.dtype &&
        (kind == Kind::DType || evidence_.mismatch.kind == Kind::Symbolic)) {
      source_.quote(*PythonModule::find("results"), "flags_of");
      return fields("flags=flags_of(x)", [](Tensor t) { return "flags=" + dump_json(t.flags); });
    }
    if (kind == Kind::DType) {
      return fields("dtype=str(x.dtype)",
                    [](Tensor t) { return fmt::format("dtype=\"torch.{}\"", name(t.dtype)); });
    }
    const bool open = !ours.open_sizes.empty() || !theirs.open_sizes.empty();
    if (kind == Kind::Size) return sizes(open);
    if (ours.layout != theirs.layout) return layout();
    return open || strides_differ(ours, theirs) ? strides(open) : offset();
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

  Check strides(bool open) {
    const auto read = [&](std::string_view field) {
      return open ? fmt::format("stand_ins({})", field) : numbers(field);
    };
    const auto literal = [](Tensor t) {
      return fmt::format("sizes={}, strides={}", to_string(t.sizes), to_string(t.strides));
    };
    if (open) source_.use("stand_ins");
    const std::string differ = open ? "stride_orders_differ" : "strides_differ";
    Check check = fields(fmt::format("sizes={}, strides={}", read("x.shape"), read("x.stride()")),
                         literal, differ + "(actual, expected)");
    source_.use(differ);
    return check;
  }

  std::string values_differ(DType dtype = DType::Float64) {
    Source::Blanks blanks{{"tolerance", to_python(place_.tolerance)}};
    if (place_.truth) blanks["truth"] = to_python(overflowed(dtype, *place_.truth));
    source_.use(place_.truth ? "judged_values_differ" : "values_differ", blanks);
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
                  values_differ(theirs.dtype));
  }

  std::string storage_literal(const Result& seen) const {
    const auto* tensor = std::get_if<TensorResult>(&seen);
    return "shares_storage_with=" + variable_literal(tensor != nullptr ? tensor->shares : "");
  }

  Check storage(std::string verdict) {
    const std::size_t earlier = place_.result.value_or(0);
    const std::string with_results =
        fmt::format("(arguments | {{f\"result {{i}}\": results[i] for i in range({})}})", earlier);
    source_.use("look_at_storage", {{"place", place_expression()},
                                    {"candidates", earlier == 0 ? "arguments" : with_results}});
    return recorded_as([&](const Result& seen) { return storage_literal(seen); },
                       std::move(verdict));
  }

  std::string culprit() const { return place_.culprit == Side::Subject ? "actual" : "expected"; }

  /// The culprit still shows `seen`, and the schema still has no `annotation` for it.
  std::string against_schema(std::string_view seen, std::string_view annotation) {
    source_.use("declares");
    std::vector<std::string> names;
    for (const Parameter* parameter : evidence_.call.parameters_of(place_.argument)) {
      if (annotation == "is_write" || parameter->alias_set.empty()) {
        names.push_back(python_string(parameter->name));
      }
    }
    return fmt::format("bug = {} == dict({}) and not declares(\"{}\", [{}])", culprit(), seen,
                       annotation, join(names, ", "));
  }

  Check undeclared_alias() {
    if (outcome_of(evidence_, *place_.culprit).returned()) {
      return storage(
          against_schema("shares_storage_with=" + variable_literal(place_.argument), "before_set"));
    }
    // torch.library.custom_op looks for such aliases itself, and raises.
    return whole_outcome(fmt::format("bug = \"must not also be an input\" in str({})", culprit()));
  }

  Check undeclared_write() {
    const std::string name = variable_literal(place_.argument);
    source_.use("look_at_writes", {{"name", name}});
    const auto recorded = [name, slot = place_.argument](const Outcome& outcome) {
      const bool wrote = std::count(outcome.written.begin(), outcome.written.end(), slot) > 0;
      return fmt::format("dict(changes={})", wrote ? name : "None");
    };
    return {recorded, against_schema("changes=" + name, "is_write")};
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
